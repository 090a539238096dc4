//! `accept receipt list` and `accept receipt verify`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::observer::{Observer, SESSION, receipt_files, turns};
use crate::support::{accept, answer, edit, project};

/// A DSH home with a session of three turns, and their receipts.
struct Home {
    root: TempDir,
    log: PathBuf,
    receipts: Vec<PathBuf>,
}

impl Home {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let mut events = turns(&[json!({"said": "one"}), json!({"artifact": "relative"}), json!({"said": "three"})]);
        events[4]["sourceEventSeqs"] = json!([0, 1, 2]);
        let output_dir = root.path().join("profiles/web/.route-certificate");
        Observer::start(&output_dir, json!({})).observe(&events);

        events[4]["sourceEventSeqs"] = json!([[0, 2]]);
        let header = json!({"type": "session", "version": 4, "id": SESSION});
        let lines = [&header].into_iter().chain(events.as_array().unwrap()).map(|line| format!("{line}\n"));
        let log = root.path().join("sessions/--work--/session-1/session.v4.jsonl");
        fs::create_dir_all(log.parent().unwrap()).unwrap();
        fs::write(&log, lines.collect::<String>()).unwrap();
        Self { receipts: receipt_files(&output_dir), root, log }
    }

    fn run(&self, args: &[&str]) -> std::process::Output {
        accept().arg("receipt").args(args).env("DSH_HOME", self.root.path()).output().unwrap()
    }

    #[track_caller]
    fn assert_standings(&self, expected: &[&str]) {
        let (status, result) = answer(self.run(&["verify", "--json"]));
        let standings: Vec<&Value> =
            result["receipts"].as_array().unwrap().iter().map(|one| &one["standing"]).collect();
        assert_eq!(standings, expected, "{result}");
        assert_eq!(status, if expected.iter().all(|standing| *standing == "verified") { 0 } else { 2 });
    }
}

#[test]
fn untouched_receipts_are_listed_and_verify() {
    let home = Home::new();
    home.assert_standings(&["verified"; 3]);
    let listing = String::from_utf8(home.run(&["list"]).stdout).unwrap();
    let rows: Vec<_> = listing.lines().map(|line| line.split_once("Z  ").unwrap().1).collect();
    assert_eq!(
        rows[..2],
        ["pass           session-1 turn 1  validator_pass", "indeterminate  session-1 turn 2  validator_indeterminate"]
    );
    assert_eq!(answer(home.run(&["list", "--json"])).1[2]["subject"]["turn"], 3);
}

#[test]
fn a_changed_log_is_noticed() {
    let home = Home::new();
    edit(&home.log, "three", "four");
    home.assert_standings(&["verified", "verified", "mismatch"]);
    let log = fs::read_to_string(&home.log).unwrap();
    fs::write(&home.log, log.split_inclusive('\n').take(3).collect::<String>()).unwrap();
    home.assert_standings(&["verified", "mismatch", "mismatch"]);
    fs::remove_file(&home.log).unwrap();
    home.assert_standings(&["no-log"; 3]);
}

#[test]
fn a_changed_receipt_is_noticed() {
    for (old, new) in [
        (r#""indeterminate","policyDigest""#, r#""pass","policyDigest""#),
        (r#""eventCount":4"#, r#""eventCount":5"#),
        (r#""packageVersion":null"#, r#""packageVersion":"9""#),
        (r#""turn":2"#, r#""turn":1"#),
        (r#""checks""#, r#""notes""#),
        (r#""checks""#, r#""signedBy":"nobody","checks""#),
    ] {
        let home = Home::new();
        edit(&home.receipts[1], old, new);
        home.assert_standings(&["verified", "mismatch", "verified"]);
    }
}

#[test]
fn a_receipt_that_was_spoilt_or_removed_is_noticed() {
    let home = Home::new();
    fs::write(&home.receipts[1], "{").unwrap();
    home.assert_standings(&["unreadable", "verified", "no-receipt", "verified"]);
    fs::remove_file(&home.receipts[1]).unwrap();
    home.assert_standings(&["verified", "no-receipt", "verified"]);
    home.receipts.iter().for_each(|receipt| drop(fs::remove_file(receipt)));
    assert_eq!(home.run(&["verify"]).status.code(), Some(1));
}

#[test]
fn a_stored_receipt_of_this_version_verifies() {
    let mut verify = accept();
    verify.current_dir(project("fixtures")).args(["receipt", "verify", "receipts", "--sessions"]);
    verify.arg("session-logs/headless-completed.v4.jsonl").assert().success().stdout("1 verified, 0 failed\n");
}
