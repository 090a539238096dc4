//! Runs the cmd cases on Wine's throw-away drive, and compares what changed there with the effects that they state.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::Stdio;

use dsh_accept::path::glob::Pattern;

use crate::paths::{CMD_CASES, cases};
use crate::wine;

const FOLDERS: &str = r"C:\work\app\src C:\work\other C:\home\sam\docs";
const FILES: [&str; 9] = [
    r"C:\work\app\a.txt",
    r"C:\work\app\b.log",
    r"C:\work\app\my notes.txt",
    r"C:\work\app\工作.txt",
    r"C:\work\app\src\main.c",
    r"C:\work\app\src\deep.log",
    r"C:\work\other\c.txt",
    r"C:\home\sam\todo.txt",
    r"C:\home\sam\docs\tax.pdf",
];

/// Builds the world afresh. Each file has a size of its own, so that any overwrite shows.
fn reset() -> String {
    let files = FILES.iter().enumerate().map(|(index, file)| format!("echo {}>\"{file}\"", "x".repeat(20 + index)));
    let folders = FOLDERS.split(' ').map(|folder| format!("md {folder}"));
    let steps = [r"cd \", r"rd /s /q C:\work", r"rd /s /q C:\home"].map(str::to_owned).into_iter();
    steps.chain(folders).chain(files).collect::<Vec<_>>().join(" & ")
}

/// Each file's size, after each line.
fn snapshots(stdout: &str) -> Vec<BTreeMap<&str, &str>> {
    let files = |block| str::lines(block).filter_map(|line| line.strip_prefix("file ")?.split_once(' '));
    stdout.split("snapshot").skip(1).map(|block| files(block).map(|(size, path)| (path, size)).collect()).collect()
}

fn covers(effect: &str, file: &str, is_deep: bool) -> bool {
    let (kind, path) = effect.split_once(' ').unwrap();
    let ((folder, name), (own_folder, own_name)) = (path.rsplit_once('\\').unwrap(), file.rsplit_once('\\').unwrap());
    let in_reach = own_folder == folder || is_deep && own_folder.starts_with(folder);
    in_reach && Pattern::new(name).matches(own_name) || kind == "delete-tree" && file.starts_with(path)
}

#[test]
fn cmd_changes_exactly_the_files_that_the_cases_state() {
    let mut wine = wine::command();
    let folder = tempfile::tempdir().unwrap();
    let script: String = cases(CMD_CASES).map(|(line, _)| format!("{}\n{line}\n", reset())).collect();
    wine.arg(wine::typist(folder.path())).args([r"C:\work\app", r"C:\work", r"C:\home"]);
    let mut child = wine.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(script.as_bytes()));
    let stdout = String::from_utf8_lossy(&child.wait_with_output().unwrap().stdout).into_owned();
    let snapshots = snapshots(&stdout);
    assert_eq!(snapshots.len(), 2 * cases(CMD_CASES).count());

    let mut wrong = Vec::new();
    for ((line, effects), pair) in cases(CMD_CASES).zip(snapshots.chunks(2)) {
        let (before, after) = (&pair[0], &pair[1]);
        assert_eq!(before.len(), FILES.len(), "before {line}");
        let changed: BTreeSet<_> =
            before.keys().chain(after.keys()).filter(|file| before.get(*file) != after.get(*file)).collect();
        let is_deep = line.starts_with("del /s");
        let all_foreseen = changed.iter().all(|file| effects.iter().any(|effect| covers(effect, file, is_deep)));
        let all_happened = effects.iter().all(|effect| changed.iter().any(|file| covers(effect, file, is_deep)));
        if !all_foreseen || !all_happened {
            wrong.push(format!("{line}\n    changed {changed:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
