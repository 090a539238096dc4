//! cmd and batch files.

use super::{Invocation, Machine, Outcome};

/// The program `cmd`, with its command line.
pub(super) fn program(machine: &mut Machine<'_>, _invocation: &Invocation<'_>) -> Outcome {
    machine.unknown_code()
}

/// Evaluates one command line, as `cmd /c` does.
pub(super) fn run(machine: &mut Machine<'_>, _invocation: &Invocation<'_>, _line: &str) -> Outcome {
    machine.unknown_code()
}
