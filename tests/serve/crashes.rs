//! Grant and spend, with the real process killed or starved of space at each file-system step, by strace.

use std::process::Command;

use dsh_accept::serve::protocol::{Reply, Request};
use dsh_accept::store::trash::Trash;
use serde_json::{Value, json};

use crate::commands::at_terminal;
use crate::world::{BINARY, World, put, request_in};

/// Every call that changes the disk or orders those changes. A `?` marks one that some processors lack.
const STEPS: [&str; 9] =
    ["openat", "write", "fsync", "fdatasync", "flock", "?rename", "?renameat", "renameat2", "linkat"];

/// A call that needs an approval, and a copy of the file before it runs.
fn overwrite() -> (&'static str, Value) {
    ("write", json!({ "file_path": "../.dsh/settings.yaml", "content": "new: 1" }))
}

/// `dsh-guard`, with `fault` injected on entering the `count`th call of `step`.
fn failing(world: &World, step: &str, fault: &str, count: usize) -> Command {
    let mut command = world.command("strace");
    command.args(["-e", &format!("trace={step}"), "-e", &format!("inject={step}:{fault}:when={count}"), "-o"]);
    command.arg(world.temp.join("trace")).arg(BINARY);
    command
}

/// Runs `attempt` in a new world for each call of each step, until the fault no longer strikes. Returns how many did.
fn at_every_step(steps: &[&str], fault: &str, attempt: impl Fn(&World, Command)) -> usize {
    let strikes = |step: &str, count| {
        let world = World::new();
        put(world.dsh.path().join("settings.yaml"), "old: 1");
        attempt(&world, failing(&world, step, fault, count));
        let trace = std::fs::read_to_string(world.temp.join("trace")).expect("strace on PATH");
        trace.contains("killed by SIGKILL") || trace.contains("(INJECTED)")
    };
    steps.iter().map(|step| (1..).take_while(|&count| strikes(step, count)).count()).sum()
}

/// How many of two tries a sound guard allows, after which the journal must show one grant and one spend, or neither.
fn allowed_afterwards(world: &World) -> usize {
    let mut host = world.host();
    let allowed = (0..2).filter(|_| matches!(host.judge(overwrite(), None), Reply::Allow { .. })).count();
    assert_eq!(world.journal("approval-grant").len(), world.journal("approval-consume").len());
    assert_eq!(world.run(&["status"]).0, 0);
    allowed
}

fn spend(world: &World, mut serve: Command) {
    world.grant(&world.host().refused(overwrite()));
    let mut host = world.host_of(serve.arg("serve"));
    let (tool, arguments) = overwrite();
    let reply = host.ask(Request::Judge { call: host.call(tool, arguments), prompt: None });
    drop(host);
    let ran = usize::from(matches!(reply, Some(Reply::Allow { .. })));
    assert!(ran + allowed_afterwards(world) <= 1);
    assert_eq!(world.journal("approval-consume").len(), 1);
    if ran == 1 {
        assert_eq!(Trash::at(&world.dsh).count().unwrap(), 1, "allowed without a copy");
    }
}

#[test]
fn a_kill_during_a_grant_leaves_it_wholly_made_or_wholly_unmade() {
    let kills = at_every_step(&STEPS, "signal=KILL", |world, mut allow| {
        allow.args(["allow", request_in(&world.host().refused(overwrite()))]);
        let said_so = at_terminal(allow, "y").contains("approved ");
        let allowed = allowed_afterwards(world);
        assert_eq!(world.journal("approval-grant").len(), allowed);
        assert!(allowed == 1 || !said_so);
    });
    assert!(kills >= 20, "only {kills} kills");
}

#[test]
fn a_kill_during_a_spend_never_lets_it_be_spent_twice() {
    let kills = at_every_step(&STEPS, "signal=KILL", spend);
    assert!(kills >= 20, "only {kills} kills");
}

#[test]
fn a_full_disk_during_a_spend_never_lets_it_be_spent_twice() {
    let failures = at_every_step(&STEPS[1..], "error=ENOSPC", spend);
    assert!(failures >= 10, "only {failures} failures");
}

/// Several kills in a row on one grant, so that recovery is killed too. `KILLS` sets how many in all.
#[test]
fn random_kills_never_let_a_grant_be_spent_twice() {
    let wanted: usize = std::env::var("KILLS").map_or(20, |count| count.parse().unwrap());
    let (mut random, mut kills) = (fastrand::Rng::with_seed(1), 0);
    while kills < wanted {
        let (world, mut ran) = (World::new(), 0);
        put(world.dsh.path().join("settings.yaml"), "old: 1");
        world.grant(&world.host().refused(overwrite()));
        for _ in 0..5 {
            let (step, most) = random.choice([("openat", 50), ("write", 8), ("fsync", 6), ("flock", 4)]).unwrap();
            let mut host = world.host_of(failing(&world, step, "signal=KILL", random.usize(1..=most)).arg("serve"));
            let (tool, arguments) = overwrite();
            let reply = host.ask(Request::Judge { call: host.call(tool, arguments), prompt: None });
            ran += usize::from(matches!(reply, Some(Reply::Allow { .. })));
            kills += usize::from(reply.is_none());
        }
        assert!(ran + allowed_afterwards(&world) <= 1);
        assert_eq!(world.journal("approval-consume").len(), 1);
    }
}
