//! Bash and the other POSIX shells.

use super::{Invocation, Machine, Outcome};
use crate::Environment;
use crate::path::Location;

/// Evaluates `code` in a new shell. `argv` gives `$0` and the positional parameters.
pub(super) fn run(machine: &mut Machine<'_>, _invocation: &Invocation<'_>, _code: &str) -> Outcome {
    machine.unknown_code()
}

/// The programs `bash`, `sh` and their kin, with their command line.
pub(super) fn program(machine: &mut Machine<'_>, _invocation: &Invocation<'_>) -> Outcome {
    machine.unknown_code()
}

#[derive(Clone, Debug)]
pub(super) struct State;

impl State {
    pub fn new(_cwd: &Location, _env: &Environment) -> Self {
        Self
    }
}

pub(super) struct Resumed {
    pub state: Option<State>,
    pub consumed: usize,
}

pub(super) fn resume(_machine: &mut Machine<'_>, state: State, code: &str, _more_may_follow: bool) -> Resumed {
    Resumed { state: Some(state), consumed: code.len() }
}
