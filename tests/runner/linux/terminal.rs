//! What a run prints on a real terminal.

use super::support::{ACCEPT, Bench};

fn on_a_terminal(variable: Option<(&str, &str)>) -> String {
    let bench = Bench::with(&[("a", "[[step]]\nbash = 'sleep 0.2'")]);
    let mut command = bench.command(ACCEPT);
    command
        .args(["run", "--scenarios", "s"])
        .env_remove("NO_COLOR")
        .env_remove("CI")
        .env("TERM", "xterm")
        .envs(variable);
    rexpect::session::spawn_command(command, Some(120_000)).unwrap().exp_eof().unwrap()
}

#[test]
fn colour_and_progress_are_for_a_person_who_wants_them() {
    let (green, progress) = ("\x1b[32m", "/1 ");
    let shows = |variable| {
        let printed = on_a_terminal(variable);
        assert!(printed.contains("Evidence:"), "{printed}");
        [green, progress].map(|piece| printed.contains(piece))
    };
    assert_eq!(shows(None), [true, true]);
    assert!(!shows(Some(("NO_COLOR", "1")))[0]);
    assert!(!shows(Some(("CI", "true")))[1]);
}
