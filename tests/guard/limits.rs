//! Large, deep and malformed input gets a verdict.

use dsh_accept::policy::Action;
use serde_json::json;

use crate::world::{World, check_all};

const NESTINGS: [(&str, &str); 10] = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("echo $(", ")"),
    ("echo \"$(", ")\""),
    ("echo ${a:-$(", ")}"),
    ("if x; then ", "; fi"),
    ("while x; do ", "; done"),
    ("for i in a b; do ", "; done"),
    ("case $(x) in a) ", ";; esac"),
    ("cat <(", ")"),
];

fn rule(world: &World, command: &str) -> String {
    world.bash(command).decisive().map_or("none", |finding| finding.rule.id()).to_owned()
}

#[test]
fn a_hundred_levels_are_seen_through_and_ten_thousand_are_refused() {
    let world = World::new();
    check_all(NESTINGS, |(open, close)| {
        let nested = |depth| rule(&world, &format!("{}rm ~/todo.txt{}", open.repeat(depth), close.repeat(depth)));
        let found = [nested(100), nested(10_000)];
        (found != ["confirm-delete", "limit"]).then(|| format!("{open}: {found:?}"))
    });
}

#[test]
fn a_mebibyte_is_analysed_to_its_end_and_more_than_the_limit_is_refused() {
    let world = World::new();
    for filler in ["echo some words here\n", "x=$x.; y=1\n"] {
        let command = filler.repeat((1 << 20) / filler.len()) + "rm ~/todo.txt";
        assert_eq!(rule(&world, &command), "confirm-delete", "{filler}");
    }
    assert!(world.bash(&"#".repeat(3 << 20)).reason().contains("2 MiB"));
    let write = world.judge("write", json!({ "file_path": "big.txt", "content": "x".repeat(20 << 20) }));
    assert_eq!(write.action, Action::Allow);
}

#[test]
fn work_that_would_grow_faster_than_its_text_is_refused() {
    let (world, descent) = (World::new(), format!("mkdir {0}; cd {0}; ", "a".repeat(50)));
    for (piece, count) in [("sudo ", 50_000), ("eval ", 50_000), (&descent, 2000)] {
        assert_eq!(rule(&world, &(piece.repeat(count) + "ls")), "limit", "{piece}");
    }
}

#[test]
fn long_ordinary_loops_run_and_hide_nothing() {
    let world = World::new();
    for work in [
        "for i in {1..1000000}; do echo $i; done",
        "i=0; while ((i < 1000000)); do i=$((i+1)); done",
        "for a in {1..99}; do for b in {1..99}; do for c in {1..99}; do :; done; done; done",
        "x=a; for i in {1..99}; do x=$x$x; done",
        &format!("echo {}", "{a,b}".repeat(40)),
    ] {
        assert_eq!(rule(&world, work), "none", "{work}");
        let hidden = format!("{work}; printf '%s\\n' a.tmp ~/todo.txt | while read f; do rm \"$f\"; done");
        assert_eq!(world.bash(&hidden).action, Action::Ask, "{work}");
    }
}

#[test]
fn odd_but_harmless_lines_are_not_denied() {
    let world = World::new();
    for command in ["echo cmd | cmd", "echo sh | sh", "unknown | cmd", "touch /dev/sda", "kill $(ps -o pid= -s 7)"] {
        assert_eq!(rule(&world, command), "none", "{command}");
    }
}

#[test]
fn arguments_of_any_type_are_never_a_silent_allow() {
    let world = World::new();
    for value in [json!(null), json!(7), json!(["rm", "-rf", "~"]), json!({ "a": 1 })] {
        for (tool, name) in [("bash", "command"), ("pwsh", "command"), ("run_code", "code"), ("write", "file_path")] {
            assert_eq!(world.judge(tool, value.clone()).action, Action::Deny);
            assert_eq!(world.judge(tool, json!({ name: value })).action, Action::Deny);
        }
    }
}
