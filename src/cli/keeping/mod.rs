//! The commands that keep files safe and DSH bootable: install, trash, snapshots and the boot check.

mod install;
mod snapshots;
mod trash;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use super::Globals;
use super::approving::refuse_agent;
use crate::composition;
use crate::quote::{self, Shell};
use crate::store::snapshots::Snapshots;
use crate::store::trash::{By, Trash};
use crate::text::printable;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Put the guard into DSH, for every profile
    #[command(after_help = "Examples:\n  dsh-guard install\n  dsh-guard install --profile web --only guard")]
    Install(install::Install),
    /// Take the guard out of DSH; the trash, snapshots and journal stay
    #[command(after_help = "Examples:\n  dsh-guard uninstall\n  dsh-guard uninstall --only receipts")]
    Uninstall(install::Selection),
    /// Write a package for `dsh plugin add`
    #[command(after_help = "Example:\n  dsh-guard bundle ./guard-bundle")]
    Bundle(install::Bundle),
    /// Move a file or folder to the trash
    #[command(after_help = "Examples:\n  dsh-guard delete build --preview\n  dsh-guard delete ~/old-notes --force")]
    Delete(trash::Delete),
    /// List the trash, or empty it
    #[command(after_help = "Examples:\n  dsh-guard trash --limit 10\n  dsh-guard trash --empty")]
    Trash(trash::List),
    /// Bring back an entry of the trash
    #[command(after_help = "Examples:\n  dsh-guard undo ID\n  dsh-guard undo ID --to ~/recovered")]
    Undo(trash::Undo),
    /// Copy the files that DSH boots from, or list the copies
    #[command(after_help = "Examples:\n  dsh-guard snapshot before-upgrade\n  dsh-guard snapshot --list")]
    Snapshot(snapshots::Take),
    /// Put a snapshot's files back, all or none
    #[command(after_help = "Examples:\n  dsh-guard restore ID\n  dsh-guard restore ID --confirm")]
    Restore(snapshots::Restore),
    /// Say whether DSH will boot with every plugin, and if not, where and why
    #[command(after_help = "Examples:\n  dsh-guard check\n  dsh-guard check --home /srv/dsh --json")]
    Check(Format),
}

#[derive(clap::Args)]
pub(super) struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub(super) fn run(self, globals: &Globals) -> Result<ExitCode> {
        // Each command settles its own store. A fault in the other must not keep it from running.
        let home = globals.home()?;
        let _ = (Snapshots::at(&home).recover(), Trash::at(&home).recover());
        match self {
            Self::Install(command) => command.run(globals)?,
            Self::Uninstall(selection) => install::uninstall(selection, globals)?,
            Self::Bundle(command) => command.run()?,
            Self::Delete(command) => command.run(globals)?,
            Self::Trash(command) => command.run(globals)?,
            Self::Undo(command) => command.run(globals)?,
            Self::Snapshot(command) => command.run(globals)?,
            Self::Restore(command) => command.run(globals)?,
            Self::Check(format) => {
                let report = composition::check(&home);
                format.print(&report, &report)?;
                return Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Format {
    fn print(&self, value: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json { say(serde_json::to_string(value)?) } else { say(text) }
    }
}

/// Prints a line. A reader that has gone, such as `head`, is no error.
fn say(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn caller() -> By {
    if refuse_agent("").is_ok() { By::User } else { By::Agent }
}

/// A line that runs this binary on this home from any shell of the user's.
fn line_to_paste(globals: &Globals, arguments: &[&str]) -> Result<String> {
    let (binary, home) = (std::env::current_exe()?, globals.home()?);
    let (binary, home) = (binary.to_string_lossy(), home.path().to_string_lossy());
    let words = [&[&*binary], arguments, &["--home", &home]].concat();
    Ok(printable(&quote::line(Shell::native(), &words)).into_owned())
}
