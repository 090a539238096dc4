use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub const ACCEPT: &str = env!("CARGO_BIN_EXE_accept");
pub const GUARD: &str = env!("CARGO_BIN_EXE_dsh-guard");

pub fn accept() -> Command {
    Command::new(ACCEPT)
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The cases in a folder of `fixtures`.
pub fn vectors(name: &str) -> Vec<PathBuf> {
    let cases: Vec<_> =
        fs::read_dir(project("fixtures").join(name)).unwrap().map(|case| case.unwrap().path()).collect();
    assert!(!cases.is_empty());
    cases
}

pub fn copy_of(folder: &Path) -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in files(folder) {
        fs::create_dir_all(copy.path().join(&file).parent().unwrap()).unwrap();
        fs::copy(folder.join(&file), copy.path().join(&file)).unwrap();
    }
    copy
}

/// All but the folders beneath `folder`, relative to it.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .filter(|entry| !entry.file_type().is_dir())
        .map(|file| file.path().strip_prefix(folder).unwrap().into())
        .collect()
}

pub fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Replaces the first `old` in a file.
pub fn edit(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(old), "{} has no {old}", path.display());
    fs::write(path, text.replacen(old, new, 1)).unwrap();
}

/// The exit status, and the JSON on standard output or, if that is empty, on standard error.
pub fn answer(Output { status, stdout, stderr }: Output) -> (i32, Value) {
    let text = String::from_utf8(if stdout.is_empty() { stderr } else { stdout }).unwrap();
    (status.code().unwrap(), serde_json::from_str(&text).expect(&text))
}
