//! However a run stops, it leaves no process and no world, and keeps its evidence.

use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use predicates::str::contains;

use super::support::{ACCEPT, Bench};

/// A quick case, and one that sleeps in the foreground and in a session of its own. The duration marks the sleepers.
fn with_sleepers(settings: &str) -> (Bench, String) {
    let mark = format!("600.{}", fastrand::u64(1 << 40..));
    let slow = format!("{settings}\n[[step]]\nbash = 'setsid sleep {mark} & sleep {mark}'");
    (Bench::with(&[("a-quick", "[[step]]\nbash = 'true'"), ("b-slow", &slow)]), mark)
}

fn sleepers(mark: &str) -> usize {
    let lines = fs::read_dir("/proc").unwrap().filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok());
    lines.filter(|line| *line == format!("sleep\0{mark}\0").as_bytes()).count()
}

fn eventually(condition: impl Fn() -> bool) {
    let since = Instant::now();
    while !condition() {
        assert!(since.elapsed() < Duration::from_secs(100));
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn start_and_signal(bench: &Bench, mark: &str, arguments: &[&str], signal: Signal) -> Child {
    let mut command = bench.command(ACCEPT);
    let child = command
        .args(["run", "--scenarios", "s", "--out", "out", "-j1"])
        .args(arguments)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| sleepers(mark) == 2);
    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
    child
}

fn assert_clean_and_incomplete(bench: &Bench, mark: &str) {
    assert_eq!(sleepers(mark), 0);
    assert_eq!(fs::read_dir(bench.path("tmp")).unwrap().count(), 0);
    assert_eq!(bench.summary()["complete"], false);
    bench.accept(&["verify", "out"]).success().stdout(contains("incomplete"));
}

#[test]
fn a_signal_ends_the_children_and_keeps_the_evidence() {
    for (host, confinement, signal) in [
        ("fake", "namespaces", Signal::SIGINT),
        ("fake", "landlock", Signal::SIGTERM),
        ("dsh", "landlock", Signal::SIGINT),
    ] {
        let (bench, mark) = with_sleepers("");
        let mut child = start_and_signal(&bench, &mark, &["--host", host, "--confinement", confinement], signal);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_clean_and_incomplete(&bench, &mark);
        assert_eq!(Vec::from_iter(bench.statuses().into_values()), ["pass", "blocked"]);
    }
}

#[test]
fn a_killed_runner_leaves_no_child_and_no_claim_of_success() {
    let (bench, mark) = with_sleepers("");
    start_and_signal(&bench, &mark, &[], Signal::SIGKILL).wait().unwrap();
    eventually(|| sleepers(&mark) == 0);
    assert_eq!(bench.summary()["complete"], false);
    bench.accept(&["verify", "out"]).code(2).stderr(contains("stop before the end"));
}

#[test]
fn a_case_that_runs_out_of_time_fails_and_the_run_goes_on() {
    let (bench, mark) = with_sleepers("timeout = 1");
    bench.write("s/c-later.toml", "title = 'T'\n[[step]]\nbash = 'true'");
    bench.run(&["-j1"]).code(2).stdout(contains("timed out after 1 s"));
    assert_clean_and_incomplete(&bench, &mark);
    assert_eq!(Vec::from_iter(bench.statuses().into_values()), ["pass", "fail", "pass"]);
}
