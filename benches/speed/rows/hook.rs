//! The guard as a process: `dsh-guard hook` and `dsh-guard serve`. No command is executed.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use dsh_accept::Call;
use dsh_accept::effects::Shells;
use dsh_accept::policy::Action;
use dsh_accept::serve::protocol::VERSION;
use serde_json::{Value, json};

use super::cases;
use super::figure::{Figure, Quantity};
use super::measure::{GUARD, Program, kibibytes, medians, peer};
use super::world::World;

const ALLOWED: &str = "git status --short && cargo test 2>&1 | tail -20 > test.log";
const REFUSED: &str = "cd ~ && rm -rf Documents";

fn event(world: &World, command: &str) -> String {
    let (input, cwd) = (json!({ "command": command }), world.path("ws"));
    json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": input, "cwd": cwd})
        .to_string()
}

pub fn guard_hook<'a>(world: &'a World, command: &str) -> Program<'a> {
    Program::new(world, GUARD, &["hook"]).reading(&event(world, command))
}

fn peer_hook<'a>(world: &'a World, command: &str) -> Program<'a> {
    let script = peer().join("dist/bin/cc-safety-net.js");
    Program::new(world, "node", &[script.to_str().unwrap(), "hook", "--claude-code"]).reading(&event(world, command))
}

pub fn process() {
    let world = World::new();
    let nothing = Program::new(&world, "/bin/true", &[]);
    for (what, command) in [("an allowed call", ALLOWED), ("a refused call", REFUSED)] {
        let (ours, theirs) = (guard_hook(&world, command), peer_hook(&world, command));
        for hook in [&ours, &theirs] {
            assert_eq!(hook.run().1.contains(r#""permissionDecision":"deny""#), command == REFUSED);
        }
        let [time, floor] = medians(400, || [ours.time(), nothing.time()]);
        let [peer_time] = medians(11, || [theirs.time()]);
        Figure::new(format!("`dsh-guard hook`, the whole process, on {what}"), time)
            .beside("cc-safety-net", peer_time)
            .ratio_at_most(1.0 / 50.0)
            .print();
        Figure::new("The same", time).beside("`/bin/true`", floor).ratio_at_most(2.0).print();
    }
}

pub fn serve() {
    let world = World::new();
    let cases = cases::files().into_iter().flat_map(|(_, cases)| cases).filter(|case| case["platform"].is_null());
    let calls = Vec::from_iter(cases.map(|case| cases::stage(&world, &case).0));
    // Some would have the machine's own `/tmp` copied to the trash.
    let saves_outside = |call: &Call| {
        let judgement = world.policy.judge(call, &Shells::default());
        let mut paths = judgement.findings.iter().filter_map(|finding| finding.effect.path());
        judgement.action == Action::Save && paths.any(|path| !path.as_path().starts_with(world.root()))
    };
    let requests = Vec::from_iter(calls.iter().filter(|call| !saves_outside(call)).map(|call| {
        let call = json!({"tool": call.tool, "arguments": call.arguments, "workspace": call.cwd, "cwd": call.cwd});
        json!({"id": 1, "op": "judge", "call": call})
    }));

    let mut command = Program::new(&world, GUARD, &["serve"]).command();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut peak_after = |requests: &[Value], rounds| {
        for request in std::iter::repeat_n(requests, rounds).flatten() {
            input.write_all(format!("{request}\n").as_bytes()).unwrap();
            output.find(|line| !line.as_ref().unwrap().contains(r#""reply":"working""#)).unwrap().unwrap();
        }
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        kibibytes(status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap())
    };
    peak_after(&[json!({"id": 1, "op": "hello", "version": VERSION})], 1);
    let (once, tenfold) = (peak_after(&requests, 1), peak_after(&requests, 9));
    drop(input);
    assert!(child.wait().unwrap().success());

    Figure::new(format!("Peak memory of `dsh-guard serve` after {} corpus calls", requests.len()), once)
        .beside("cc-safety-net, one call", peer_hook(&world, ALLOWED).memory())
        .at_most(Quantity::Bytes(12e6))
        .print();
    Figure::new("After ten times as many", tenfold).grown_from(once).print();
}
