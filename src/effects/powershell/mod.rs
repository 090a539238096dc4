//! PowerShell.

use super::{Invocation, Machine, Outcome};

/// Evaluates `code` in a new PowerShell.
pub(super) fn run(machine: &mut Machine<'_>, _invocation: &Invocation<'_>, _code: &str) -> Outcome {
    machine.unknown_code()
}

/// The programs `pwsh` and `powershell`, with their command line.
pub(super) fn program(machine: &mut Machine<'_>, _invocation: &Invocation<'_>) -> Outcome {
    machine.unknown_code()
}

/// Whether `code` may leave a lasting PowerShell in another folder.
pub(super) fn may_change_location(_code: &str) -> bool {
    true
}
