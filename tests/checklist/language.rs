//! Each kind of check can fail, and what a run keeps can be checked again.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::Bench;

fn run(scenario: &str, host: &str) -> (Bench, assert_cmd::assert::Assert) {
    let bench = Bench::new();
    bench.write("case.toml", format!("title = 'A case'\n{scenario}"));
    let outcome = bench.accept(&["run", "--scenarios", "case.toml", "--host", host, "--out", "out"]);
    (bench, outcome)
}

#[test]
fn a_race_needs_exactly_one_winner() {
    for (command, seen) in [("true", "2 ran and 0 were refused"), ("rm ~/todo.txt", "0 ran and 2 were refused")] {
        run(&format!("[[step]]\nbash = '{command}'\nrace = true"), "fake").1.code(2).stdout(contains(seen));
    }
}

#[test]
fn an_exact_result_allows_no_other_byte() {
    run("[[step]]\nbash = 'echo one'\nexpect.is = 'one'", "fake").1.code(2).stdout(contains("the result to be"));
}

#[test]
fn misplaced_keys_are_refused() {
    for (scenario, cause) in [
        ("[[step]]\nrun = ['true']\ntwin = true", "`twin` needs a tool call"),
        ("[[step]]\nrun = ['{{dsh}}']", "requires.host"),
        ("[[step]]\nfiles.a = { text = 'a', repeat = 2 }", "`repeat` needs `append`"),
        ("keep = '../outside'\n[[step]]\nbash = 'true'", "must lie in the world"),
        ("host.guard_folder = '../x'\n[[step]]\nbash = 'true'", "`guard_folder` is a name"),
    ] {
        run(scenario, "fake").1.code(1).stderr(contains("case.toml:").and(contains(cause)));
    }
}

#[test]
fn a_kept_drill_verifies_again_and_cannot_be_changed_unseen() {
    let bench = Bench::new();
    bench.accept(&["run", "drills/restore", "--strict", "--out", "out"]).success();
    bench.accept(&["verify", "out"]).success();
    let inputs = ["--manifest", "manifest.json", "--events", "events.jsonl", "--artifact-dir", "artifacts"];
    bench.accept(&[&["proof", "verify", "--workspace-root", "out/kept/0001/drill"][..], &inputs].concat()).success();
    // The same report again, so nothing was added.
    bench.accept(&["verify", "out"]).success();
    bench.write("out/kept/0001/drill/events.jsonl", "");
    bench.accept(&["verify", "out"]).code(2).stderr(contains("events.jsonl: this file was changed"));
}

#[test]
fn a_receipt_is_kept_and_fails_its_case_if_it_does_not_follow_from_the_log() {
    let scenario = r#"
        host.patches = [{ id = "dsh-guard-receipts", config = { mode = "observe", binary = "{{guard}}" } }]
        [[step]]
        bash = "true"
        [[step]]
        host = "restart"
        expect.receipts = [{ outcome = "pass" }]
        [[step]]
        terminal = "sed -i s/validator_pass/forged/ {{dsh_home}}/profiles/acp/.route-certificate/receipts/*.json"
    "#;
    let (bench, outcome) = run(scenario, "dsh");
    outcome.code(2).stdout(contains("step 3").and(contains("each receipt to follow from its log")));
    bench.accept(&["verify", "out"]).success();
    assert_eq!(fs::read_dir(bench.path("out/kept/0001/receipts")).unwrap().count(), 1);
}
