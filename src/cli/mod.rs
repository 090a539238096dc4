//! The `dsh-guard` command line.

mod approving;
mod evidence;
mod judging;
mod keeping;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::Home;

/// Stops the tool calls of a DeepSeek Harness agent that would destroy files.
#[derive(Parser)]
#[command(name = "dsh-guard", version)]
struct Cli {
    #[command(flatten)]
    globals: Globals,
    #[command(subcommand)]
    command: Command,
}

/// The flags that every command takes.
#[derive(Args)]
struct Globals {
    /// DSH's home [default: $DSH_HOME, else ~/.dsh]
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,
}

impl Globals {
    fn home(&self) -> anyhow::Result<Home> {
        Ok(Home::find(self.home.as_deref())?)
    }
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Keeping(keeping::Command),
    #[command(flatten)]
    Approving(approving::Command),
    #[command(flatten)]
    Judging(judging::Command),
    #[command(flatten)]
    Evidence(evidence::Command),
}

pub fn main() -> ExitCode {
    let Cli { globals, command } = Cli::parse();
    let result = match command {
        Command::Keeping(command) => command.run(&globals),
        Command::Approving(command) => command.run(&globals),
        Command::Judging(command) => command.run(&globals),
        Command::Evidence(command) => command.run(&globals),
    };
    result.unwrap_or_else(|error| {
        eprintln!("dsh-guard: {error:#}");
        ExitCode::FAILURE
    })
}
