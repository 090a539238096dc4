//! `accept init` and `accept schema`

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dsh_accept::quote::{self, Shell};

use super::{Exit, print};
use crate::scenario::Scenario;

const EXAMPLES: &str = "No file is ever replaced.

Examples:
  accept init
  accept init ~/my-guard";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The root of your project [default: the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let root = self.folder.unwrap_or_default();
        let workflow = include_str!("starter/workflow.yml").replace("@VERSION@", env!("CARGO_PKG_VERSION"));
        let files = [
            ("checks/example.toml", include_str!("starter/scenario.toml").to_owned()),
            ("accept.schema.json", schema()),
            (".github/workflows/accept.yml", workflow),
        ];
        for (name, text) in files {
            let file = root.join(name);
            let is_new = create(&file, &text).with_context(|| format!("cannot write {}", file.display()))?;
            let (verb, note) = if is_new { ("created", "") } else { ("kept   ", " (it exists already)") };
            print(&format!("{verb} {}{note}\n", file.display()))?;
        }
        let checks = root.join("checks").display().to_string();
        print(&format!("\nNext: {}\n", quote::line(Shell::native(), &["accept", "run", "--scenarios", &checks])))
    }
}

pub fn schema() -> String {
    format!("{:#}\n", schemars::schema_for!(Scenario).as_value())
}

/// Returns whether the file was written, which it is not if anything has its name.
fn create(file: &Path, text: &str) -> io::Result<bool> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    match File::create_new(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        created => created?.write_all(text.as_bytes()).map(|()| true),
    }
}
