//! The two plugin rows under Node, with a stand-in for DSH's context and the real `dsh-guard`.

use assert_cmd::Command;

use crate::support::{GUARD, project};

#[test]
fn the_rows_pass_their_tests_under_node() {
    Command::new("node")
        .arg("--test")
        .arg(project("tests/proofs/rows/rows.test.mjs"))
        .env("DSH_GUARD", GUARD)
        .assert()
        .success();
}
