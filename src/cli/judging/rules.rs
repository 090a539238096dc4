//! `dsh-guard rules`

use std::io::{self, Write};
use std::process::ExitCode;

use super::Globals;
use crate::hazards::{Rule, Rules};
use crate::text::printable;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Print every rule in full, as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(globals: &Globals, arguments: Arguments) -> anyhow::Result<ExitCode> {
    let rules = Rules::new(&globals.config()?.rules);
    let rules: Vec<&Rule> = rules.iter().collect();
    let mut out = io::stdout().lock();
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&rules)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    for rule in rules {
        writeln!(out, "{:width$}  {:5}  {}", printable(&rule.id), rule.verdict, printable(&rule.reason))?;
    }
    Ok(ExitCode::SUCCESS)
}
