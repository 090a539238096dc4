//! Running Windows programs in the confined, throw-away Wine of `scripts/wine-run`.

use std::path::{Path, PathBuf};
use std::process::Command;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// The exit status with which `scripts/wine-setup` says that this machine cannot run Wine.
const CANNOT: i32 = 3;

/// `scripts/wine-run`, set up if need be. `None`, with the reason on standard error, where Wine cannot run.
pub fn command() -> Option<Command> {
    let setup = Command::new(format!("{PROJECT}/scripts/wine-setup")).stdout(std::process::Stdio::null()).status();
    let status = setup.unwrap();
    assert!(status.success() || status.code() == Some(CANNOT), "scripts/wine-setup failed");
    status.success().then(|| Command::new(format!("{PROJECT}/scripts/wine-run")))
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
