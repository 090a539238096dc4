name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  RUSTUP_TOOLCHAIN: "1.95"
  DSH_VERSION: 0.2.1rc2

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/prepare
      - name: Every check, Wine included
        if: runner.os == 'Linux'
        run: scripts/test
      - name: Lints and tests
        if: runner.os == 'Windows'
        run: |
          cargo clippy --locked --all-targets -- -D warnings
          cargo test --locked --no-fail-fast

  macos:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/prepare
      - run: cargo clippy --locked -- -D warnings

  checklist:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest]
        host: [fake, dsh]
        include:
          - { os: ubuntu-24.04, flags: --strict }
          # Nothing confines a run on Windows, and this machine is thrown away. Some cases are still only judged.
          - { os: windows-latest, flags: --unconfined }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      HOST: ${{ matrix.host }}
      FLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/prepare
      - run: cargo build --locked --bins
      - name: Run the checklist
        run: |
          arguments=(--host "$HOST" "$FLAGS" --out "evidence/$HOST-$RUNNER_OS")
          [ "$HOST" = fake ] || arguments+=(--dsh-version "$DSH_VERSION")
          target/debug/accept run "${arguments[@]}"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: evidence-${{ matrix.host }}-${{ runner.os }}
          path: evidence
          include-hidden-files: true
          if-no-files-found: error

  report:
    needs: checklist
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v5
        with:
          pattern: evidence-*
          path: evidence
          merge-multiple: true
      - name: Verify the evidence and merge it
        run: |
          cargo run --locked --bin accept -- report evidence/* --out report
          cat report/SUMMARY.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
