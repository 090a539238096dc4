//! A folder to run `accept` in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const ACCEPT: &str = env!("CARGO_BIN_EXE_accept");

pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("tmp")).unwrap();
        Self(folder)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    /// A program that runs in this folder, and has its temporary files there too.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).env("TMPDIR", self.path("tmp")).env("NO_COLOR", "1");
        command
    }

    pub fn accept(&self, arguments: &[&str]) -> assert_cmd::assert::Assert {
        assert_cmd::Command::from(self.command(ACCEPT)).args(arguments).assert()
    }
}
