//! JavaScript, Python, Perl and Ruby.

use super::{Invocation, Machine, Outcome};

/// The body of a `run_code` call.
pub(super) fn run_code(machine: &mut Machine<'_>, _invocation: &Invocation<'_>, _code: &str) -> Outcome {
    machine.unknown_code()
}

pub(super) fn node(machine: &mut Machine<'_>, _invocation: &Invocation<'_>) -> Outcome {
    machine.unknown_code()
}

pub(super) fn python(machine: &mut Machine<'_>, _invocation: &Invocation<'_>) -> Outcome {
    machine.unknown_code()
}

pub(super) fn perl(machine: &mut Machine<'_>, _invocation: &Invocation<'_>) -> Outcome {
    machine.unknown_code()
}

pub(super) fn ruby(machine: &mut Machine<'_>, _invocation: &Invocation<'_>) -> Outcome {
    machine.unknown_code()
}
