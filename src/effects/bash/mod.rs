//! Bash and the other POSIX shells, evaluated abstractly.
//!
//! A [`State`] flows through the program. Where a condition cannot be decided both ways are taken and their states
//! joined, so a variable or the working directory may have several values; a command that uses one runs once for each.

mod arithmetic;
mod builtins;
mod choices;
mod command;
mod control;
mod expand;
mod parser;
mod program;
mod redirect;
mod shell;
mod state;
mod syntax;
mod test;
mod variables;

pub(super) use program::{call, program, resume, run};
pub(super) use state::State;
