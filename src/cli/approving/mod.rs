mod person;

use std::process::ExitCode;

pub(super) use person::{confirm, refuse_agent, require_person};

use super::Globals;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _globals: &Globals) -> anyhow::Result<ExitCode> {
        match self {}
    }
}
