//! Running Windows programs in the confined, throw-away Wine of `scripts/wine-run`.

use std::path::{Path, PathBuf};
use std::process::Command;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Without `scripts/wine-setup` it only says so, and the test fails.
pub fn command() -> Command {
    Command::new(format!("{PROJECT}/scripts/wine-run"))
}

/// Builds, in `folder`, a program that hands each line of its input to cmd.
pub fn typist(folder: &Path) -> PathBuf {
    let program = folder.join("typist.exe");
    let source = format!("{PROJECT}/fixtures/run-cmd-lines.c");
    assert!(
        Command::new("x86_64-w64-mingw32-gcc")
            .args(["-municode", &source, "-o"])
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    program
}
