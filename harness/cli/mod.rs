//! The `accept` command line.

mod exit;
mod list;
mod proof;
mod receipt;
mod replay;
mod run;
mod selection;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use exit::Exit;

/// Proves that a guard for DeepSeek Harness works, by what happens on disk.
#[derive(Parser)]
#[command(name = "accept", version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the checklist in throw-away worlds, and write the evidence
    Run(run::Arguments),
    /// List the cases of the checklist
    List(list::Arguments),
    /// Check a run's evidence offline
    Verify(verify::Arguments),
    /// Check the evidence of a recovery drill
    #[command(subcommand)]
    Proof(proof::Command),
    /// List and check turn receipts
    #[command(subcommand)]
    Receipt(receipt::Command),
    /// Show what the guard would have done to the calls in DSH's session logs
    Replay(replay::Command),
    /// Print the JSON Schema of a scenario file, for editors
    Schema,
    /// A confined worker, which `run` starts
    #[command(hide = true)]
    Worker,
}

pub fn main() -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) => {
            let _ = error.print();
            // The code that clap would use means a failed scenario here.
            return if error.use_stderr() { Exit::BadInput } else { Exit::Passed }.into();
        }
    };
    let result = match command {
        Command::Run(arguments) => arguments.run(),
        Command::List(arguments) => arguments.run(),
        Command::Verify(arguments) => arguments.run(),
        Command::Proof(command) => return command.run(),
        Command::Receipt(command) => return command.run(),
        Command::Replay(command) => return command.run(),
        Command::Schema => print(&format!("{:#}\n", schemars::schema_for!(crate::scenario::Scenario).as_value())),
        Command::Worker => crate::trial::main(),
    };
    result.unwrap_or_else(|error| Exit::BadInput.because(&error)).into()
}

/// Prints a command's whole output. A reader that stops early, as `head` does, is no error.
fn print(text: &str) -> anyhow::Result<Exit> {
    match std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(Exit::Passed),
    }
}
