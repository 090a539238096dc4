//! Starting a program, and what comes back.

use super::Truth;
use crate::path::{Location, Platform};
use crate::{Environment, hole};

/// A program's start as the operating system sees it. Any of its text may hold holes.
#[derive(Clone, Copy)]
pub(crate) struct Invocation<'a> {
    /// The program, then its arguments. Never empty.
    pub argv: &'a [String],
    pub cwd: &'a Location,
    pub env: &'a Environment,
    pub stdin: &'a str,
}

impl<'a> Invocation<'a> {
    pub fn arguments(&self) -> &'a [String] {
        self.argv.get(1..).unwrap_or_default()
    }

    /// The program's name without its folder; on Windows in lower case and without its extension.
    pub fn name(&self) -> std::borrow::Cow<'a, str> {
        let platform = self.cwd.platform();
        let program = self.argv.first().map_or("", String::as_str);
        let name = program.rsplit(|c| platform.is_separator(c)).next().unwrap_or(program);
        if platform != Platform::Windows {
            return name.strip_suffix(".exe").unwrap_or(name).into();
        }
        let name = name.to_lowercase();
        [".exe", ".com", ".cmd"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name).to_owned().into()
    }
}

/// What a program tells its caller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Outcome {
    /// `Maybe` for anything that changes files: it can fail for reasons that the guard does not see.
    pub success: Truth,
    pub stdout: String,
}

impl Outcome {
    pub fn unknown() -> Self {
        Self { success: Truth::Maybe, stdout: hole::UNKNOWN.into() }
    }

    /// No output.
    pub fn silent(success: Truth) -> Self {
        Self { success, stdout: String::new() }
    }

    /// Certain success, with this output.
    pub fn printing(stdout: impl Into<String>) -> Self {
        Self { success: Truth::Yes, stdout: stdout.into() }
    }
}
