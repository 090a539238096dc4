//! cmd and batch files, and how Windows programs read their command lines.

mod batch;
mod builtins;
mod command_line;
mod expansion;
mod files;
mod loops;
mod session;
mod syntax;

pub(super) use command_line::{split_arguments, split_program};
pub(super) use expansion::expand;
pub(super) use files::{matches_name, matching, search, searched_blindly};
use session::{Session, State};

use super::{Invocation, Machine, Outcome};
use crate::quote;

/// The program `cmd`, started by something that quotes arguments for the C runtime, as cmd does not expect.
pub(super) fn program(machine: &mut Machine<'_>, invocation: &Invocation<'_>) -> Outcome {
    let quoted = |word: &String| match word.strip_prefix("//") {
        // Git Bash needs `//c` for `/c`.
        Some(switch) if !switch.contains('/') => format!("/{switch}"),
        _ if word.is_empty() || word.contains([' ', '\t', '"']) => quote::windows_argument(word),
        _ => word.clone(),
    };
    start(machine, invocation, &invocation.arguments().iter().map(quoted).collect::<Vec<_>>().join(" "))
}

/// Whether the program is cmd or a batch file, which take their command line as it is.
pub(super) fn reads_own_command_line(invocation: &Invocation<'_>) -> bool {
    invocation.name() == "cmd" || batch::is_batch_name(&invocation.argv[0])
}

/// Starts such a program with `arguments` as the rest of its command line.
pub(super) fn start(machine: &mut Machine<'_>, invocation: &Invocation<'_>, arguments: &str) -> Outcome {
    if invocation.name() != "cmd" {
        return run(machine, invocation, &format!("\"{}\" {arguments}", invocation.argv[0]));
    }
    let (line, delayed) = command_line::read(arguments);
    let state = State { delayed, ..State::new(invocation) };
    // Commands that come from standard input do not read it again.
    let (code, stdin) = line.as_deref().map_or((invocation.stdin, ""), |line| (line, invocation.stdin));
    Session::new(machine, stdin).run(code, line.is_some(), state)
}

/// Evaluates one command line, as `cmd /c` does.
pub(super) fn run(machine: &mut Machine<'_>, invocation: &Invocation<'_>, line: &str) -> Outcome {
    Session::new(machine, invocation.stdin).run(line, true, State::new(invocation))
}
