//! Runs the `console` blocks of a guide, which must print what they show. Each test binary mounts this with `#[path]`.

use std::fs;
use std::path::Path;
use std::process::Command;

use regex::Regex;
use tempfile::TempDir;
use walkdir::WalkDir;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs each `$` line with `sh`, in a new folder that has a copy of the project's `inputs`, and returns that folder.
///
/// A line must exit with 0, or with N if it ends in `# exits N`. In the output shown, `...` stands for any text.
pub fn follow(guide: &str, inputs: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    inputs.iter().for_each(|input| copy(input, folder.path()));
    let programs = Path::new(env!("CARGO_BIN_EXE_accept")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let text = fs::read_to_string(Path::new(PROJECT).join(guide)).unwrap();
    let blocks = text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.trim_start_matches("$ ").split("\n$ ")).collect();
    assert!(!examples.is_empty(), "{guide} has no console block");
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let exit = command.rsplit_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(&folder).env("PATH", &path).env("DSH_HOME", folder.path().join("dsh"));
        let output = shell.env("NO_COLOR", "1").output().unwrap();
        assert_eq!(output.status.code(), Some(exit), "{command}: {output:?}");
        let pattern = format!("(?s)^{}$", regex::escape(shown.trim_end()).replace(r"\.\.\.", ".*"));
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(Regex::new(&pattern).unwrap().is_match(printed.trim_end()), "{command} printed:\n{printed}");
    }
    folder
}

fn copy(input: &str, folder: &Path) {
    for entry in WalkDir::new(Path::new(PROJECT).join(input)).into_iter().map(Result::unwrap) {
        if !entry.file_type().is_dir() {
            let copy = folder.join(entry.path().strip_prefix(PROJECT).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}
