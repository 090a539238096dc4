//! The `console` blocks of the guides are run, and must print what they show.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{ACCEPT, copy_of, project};

/// Runs each `$` line in a folder with a copy of `inputs`. In the output shown, `...` stands for any text.
fn follow(guide: &str, inputs: &str) {
    let (copy, folder) = (copy_of(&project(inputs)), tempfile::tempdir().unwrap());
    fs::create_dir_all(folder.path().join(inputs)).unwrap();
    fs::rename(copy.path(), folder.path().join(inputs)).unwrap();
    let path = format!("{}:{}", Path::new(ACCEPT).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let text = fs::read_to_string(project(guide)).unwrap();
    let blocks = text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.trim_start_matches("$ ").split("\n$ ")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(&folder).env("PATH", &path).env("DSH_HOME", folder.path().join("dsh"));
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{command}: {output:?}");
        let pattern = format!("(?s)^{}$", regex::escape(shown.trim_end()).replace(r"\.\.\.", ".*"));
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(regex::Regex::new(&pattern).unwrap().is_match(printed.trim_end()), "{command} printed:\n{printed}");
    }
}

#[test]
fn the_proofs_guide_runs() {
    follow("docs/proofs.md", "examples");
}

#[test]
fn the_receipts_guide_runs() {
    follow("docs/receipts.md", "fixtures");
}

#[test]
fn the_replay_guide_runs() {
    follow("docs/replay.md", "fixtures/session-logs");
}
