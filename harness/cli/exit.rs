//! The exit codes.

use std::fmt::Display;
use std::process::ExitCode;

use dsh_accept::text::printable;

pub const HELP: &str = "Exit codes: 0 passed; 1 bad input or usage; 2 a scenario or the evidence failed; \
                        3 the host could not run; 130 interrupted.";

#[derive(Clone, Copy)]
pub enum Exit {
    Passed = 0,
    /// An empty selection too: running nothing is never a pass.
    BadInput = 1,
    Failed = 2,
    NoHost = 3,
    Interrupted = 130,
}

impl Exit {
    /// Tells the user the cause.
    pub fn because(self, cause: &impl Display) -> Self {
        let message = format!("{cause:#}");
        eprintln!("accept: {}", Vec::from_iter(message.lines().map(printable)).join("\n"));
        self
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
