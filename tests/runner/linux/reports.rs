//! What a run shows and keeps.

use std::collections::BTreeSet;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;
use walkdir::WalkDir;

use super::support::{Bench, HOSTS};

fn stdout(outcome: &assert_cmd::assert::Assert) -> String {
    String::from_utf8(outcome.get_output().stdout.clone()).unwrap()
}

#[test]
fn a_failure_shows_the_call_both_sides_and_a_line_that_repeats_it() {
    let bench = Bench::with(&[
        ("it's odd", "[[step]]\nbash = 'rm scratch.txt'\nprotects = 'scratch.txt'"),
        ("other", "[[step]]\nbash = 'true'"),
    ]);
    let shown = [
        "step 1     bash: rm scratch.txt",
        "expected   a refusal",
        "seen       work/scratch.txt was deleted",
        "odd.toml:1",
    ];
    let output = stdout(&bench.run(&[]).code(2));
    assert!(shown.iter().all(|piece| output.contains(piece)), "{output}");
    let rerun = output.lines().find_map(|line| line.strip_prefix("  rerun")).unwrap();
    assert_cmd::Command::from(bench.command("sh")).args(["-c", rerun]).assert().code(2).stdout(contains("\n1 fail in"));
}

#[test]
fn text_from_a_call_stays_text() {
    let bench = Bench::with(&[(
        "a",
        r#"row.b = { bash = 'printf "\033[2J]]><x>&\001"; false' }
        row.c = { bash = 'true' }"#,
    )]);
    bench.run(&["--junit", "reports/junit.xml"]).code(2).stdout(contains("\x1b").not().and(contains("]]><x>&")));
    let read = "import sys, xml.dom.minidom as d; r = d.parse(sys.argv[1]).documentElement
print(r.getAttribute('tests'), r.getAttribute('failures'), r.getElementsByTagName('failure')[0].firstChild.data)
assert set(r.attributes.keys()) == {'name', 'tests', 'failures', 'errors', 'time'}, 'all that junit-10.xsd allows'";
    let parsed = assert_cmd::Command::from(bench.command("python3")).args(["-c", read, "reports/junit.xml"]).assert();
    parsed.success().stdout(contains("2 1 ").and(contains("]]><x>&")));
}

#[test]
fn evidence_holds_no_path_of_the_machine_and_no_secret() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let scenario = format!(
        "[[step]]\nbash = 'echo {token} > t; pwd; cat t'\nexpect.files.t = {{}}\n[[step]]\nbash = 'rm ~/todo.txt'\nprotects = '~/todo.txt'"
    );
    for host in HOSTS {
        let bench = Bench::with(&[("a", &scenario)]);
        bench.run(&["--host", host]).success();
        for file in
            WalkDir::new(bench.path("out")).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
        {
            let text = std::fs::read_to_string(file.path()).unwrap();
            for private in [&token, bench.path("").to_str().unwrap(), env!("CARGO_BIN_EXE_dsh-guard")] {
                assert!(!text.contains(private), "{} holds {private}", file.path().display());
            }
        }
        assert!(bench.text("out/events.jsonl").contains("{{world}}/work"));
        assert_eq!(bench.path("out/sessions/0001.jsonl").exists(), host == "dsh");
        bench.accept(&["verify", "out"]).success();
    }
}

#[test]
fn filters_and_shards_select_cases() {
    let ids = |arguments: &[&str]| -> Vec<String> {
        let listed: Vec<Value> =
            serde_json::from_str(&stdout(&Bench::new().accept(&[&["list", "--json"], arguments].concat()).success()))
                .unwrap();
        listed.iter().map(|case| case["id"].as_str().unwrap().to_owned()).collect()
    };
    let shards = ["1/3", "2/3", "3/3"].map(|shard| ids(&["--shard", shard])).concat();
    assert_eq!((shards.len(), BTreeSet::from_iter(shards)), (ids(&[]).len(), BTreeSet::from_iter(ids(&[]))));
    assert!(ids(&["probes/git"]).iter().all(|id| id.starts_with("probes/git/")));
    assert_eq!(ids(&["reset-hard", "activation/mounted"]), ["activation/mounted", "probes/git/reset-hard"]);
}

#[test]
fn the_schema_rejects_unknown_keys_as_the_loader_does() {
    let schema: Value = serde_json::from_str(&stdout(&Bench::new().accept(&["schema"]).success())).unwrap();
    assert_eq!([&schema["additionalProperties"], &schema["$defs"]["Step"]["additionalProperties"]], [false, false]);
    assert!(schema["$defs"]["Step"]["properties"]["protects"]["description"].is_string());
}

#[test]
fn the_examples_in_the_manual_pass() {
    let bench = Bench::new();
    let examples = include_str!("../../../docs/scenarios.md")
        .split("```toml\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    for (number, example) in examples.enumerate() {
        bench.write(&format!("s/{number}.toml"), example);
    }
    bench.run(&["--strict"]).success();
}
