name: Prepare
description: Install Rust and, on Linux, all that the tests need.

runs:
  using: composite
  steps:
    - shell: bash
      run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
    # Ubuntu gives an unprivileged user namespace no rights, and the runner would fall back on Landlock.
    - if: runner.os == 'Linux'
      shell: bash
      run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    - if: runner.os == 'Linux'
      uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - if: runner.os == 'Linux'
      shell: bash
      run: scripts/setup >> "$GITHUB_PATH"
