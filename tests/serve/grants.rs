//! The edges of what a grant covers.

use std::fs;

use dsh_accept::serve::protocol::{Prompt, Reply};
use serde_json::{Value, json};

use crate::world::{World, bash, put};

#[test]
fn a_grant_of_a_path_reaches_no_further_than_it_says() {
    let world = World::new();
    let mut host = world.host();
    put(world.app.join("build-notes/plan.txt"), "plan");
    world.grant(&host.tool("safety_ask", json!({ "path": "build", "recursive": true })).unwrap());
    host.refused(("safe_delete", json!({ "path": "build-notes" })));
    host.allowed(("safe_delete", json!({ "path": "build" })));

    world.grant(&host.tool("safety_ask", json!({ "path": "notes.txt" })).unwrap());
    fs::remove_file(world.app.join("notes.txt")).unwrap();
    put(world.app.join("notes.txt/now-a-folder"), "more than was approved");
    host.refused(("safe_delete", json!({ "path": "notes.txt" })));
}

#[test]
fn a_grant_for_an_unknown_target_stays_in_its_folder() {
    let world = World::new();
    let call = || bash("rm \"/$(opaque)\"");
    let (mut host, mut elsewhere) = (world.host(), world.host());
    elsewhere.place.cwd = world.home.to_str().unwrap().into();
    world.grant(&host.refused(call()));
    elsewhere.refused(call());
    host.allowed(call());
}

#[test]
fn a_clock_set_back_does_not_prolong_a_grant() {
    let world = World::new();
    let mut host = world.host();
    world.grant(&host.refused(bash("rm notes.txt")));
    let file = world.state("approvals.json");
    let mut ledger: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let granted = &mut ledger["open"][0]["grant"]["at"];
    *granted = json!(granted.as_i64().unwrap() + 3_600_000);
    put(file, ledger.to_string());
    host.refused(bash("rm notes.txt"));
}

#[test]
fn a_yes_to_a_call_that_has_changed_leaves_no_grant_behind() {
    let world = World::new();
    let mut host = world.host();
    let Reply::Prompt { request, .. } = host.judge(bash("rm *.txt"), Some(Prompt::Offered)) else { panic!() };
    put(world.app.join("thesis.txt"), "new");
    assert!(matches!(host.judge(bash("rm *.txt"), Some(Prompt::Allowed { request })), Reply::Refuse { .. }));
    fs::remove_file(world.app.join("thesis.txt")).unwrap();
    host.refused(bash("rm *.txt"));
}
