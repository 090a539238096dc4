//! One tool call of an agent.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A tool call, with what the guard needs to know about its session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    /// Any JSON value: DSH asks the guard before it validates the arguments.
    #[serde(default)]
    pub arguments: Value,
    /// The session's current directory.
    pub cwd: String,
    /// The directory that the session began in, if it is not `cwd`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    #[serde(default)]
    pub session: String,
    #[serde(default)]
    pub shell: ShellUse,
}

/// Which shell a `bash` call runs in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ShellUse {
    /// A new shell for this call alone.
    #[default]
    OneShot,
    /// The session's persistent shell, which has run nothing yet.
    Fresh,
    /// The session's persistent shell, as earlier calls left it.
    Continued,
}

impl Call {
    pub fn new(tool: impl Into<String>, arguments: Value, cwd: impl Into<String>) -> Self {
        Self { tool: tool.into(), arguments, cwd: cwd.into(), ..Self::default() }
    }

    /// The argument `name`, if it is a string.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.arguments.get(name)?.as_str()
    }
}
