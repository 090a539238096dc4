//! The JSON lines between a host and `dsh-guard serve`.
//!
//! The host writes one [`Request`] a line and reads one [`Reply`] a line, in order and with the same `id`. It starts
//! with [`Request::Hello`]. Anything else from the guard, or silence past the deadline, is a fault: the host ends the
//! process, reports the outage, and refuses every call but those that [`only_reads`] until a new process answers.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The release that this build speaks for. A shim talks only to the binary that it was shipped in.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The tools that the guard offers to the model. The host has them judged like any other, then sends [`Request::Run`].
pub const TOOLS: [&str; 9] = [
    "safe_delete",
    "safety_ask",
    "safety_trash",
    "safety_undo",
    "safety_snapshot",
    "safety_restore",
    "safety_journal",
    "safety_check",
    "safety_status",
];

/// One line in either direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line<T> {
    pub id: u64,
    #[serde(flatten)]
    pub body: T,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "kebab-case")]
pub enum Request {
    /// Answered by [`Reply::Ready`].
    Hello {
        version: String,
        /// The guard row's `config`, which overlays `config.toml`.
        #[serde(default)]
        config: Map<String, Value>,
    },
    /// May this call run? Answered by [`Reply::Allow`], [`Reply::Refuse`] or, if `prompt` is offered, [`Reply::Prompt`].
    Judge {
        call: ToolCall,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        prompt: Option<Prompt>,
    },
    /// Carries out one of [`TOOLS`]. Answered by [`Reply::Result`].
    Run { call: ToolCall },
    /// This `terminal_open` call produced that terminal. Answered by [`Reply::Noted`].
    Opened { call: ToolCall, terminal: String },
    /// The session has ended, or a call failed and left its shells in an unknown state. Answered by [`Reply::Noted`].
    Closed { session: String },
}

/// A tool call, with what the host knows of the place where it will run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: String,
    /// As the model wrote them, so any JSON value.
    #[serde(default)]
    pub arguments: Value,
    #[serde(default)]
    pub session: String,
    /// The folder that the session was started in.
    pub workspace: String,
    /// The session's current directory.
    pub cwd: String,
    /// The variables that a shell started by this call gets. Absent means the same as in the last call that had them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env: Option<BTreeMap<String, String>>,
    /// Present when the tool is a shell that lives on between calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub persistent: Option<Persistent>,
}

/// Whether a persistent shell has run anything yet. A guard that was restarted cannot know where a used one stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Persistent {
    Fresh,
    Used,
}

/// The host's own approval prompt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Prompt {
    /// The host can show a person the guard's verdict and take an answer.
    Offered,
    /// The person allowed the request that [`Reply::Prompt`] named.
    Allowed { request: String },
    /// The person rejected it.
    Rejected { request: String },
    /// The prompt was cancelled, or reached nobody.
    Unanswered { request: String },
}

impl Prompt {
    /// The request that this answers.
    pub(super) fn request(&self) -> Option<&String> {
        match self {
            Self::Offered => None,
            Self::Allowed { request } | Self::Rejected { request } | Self::Unanswered { request } => Some(request),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "reply", rename_all = "kebab-case")]
pub enum Reply {
    Ready {
        version: String,
    },
    /// The call may run.
    Allow {
        /// Text to append to the call's result: it names the undo id.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        /// The real paths that this verdict lets the call write. The host has any other write judged by itself.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        writes: Vec<String>,
    },
    /// The call must not run. `reason` is the whole text for the model.
    Refuse {
        reason: String,
    },
    /// Show a person `verdict`, then send the same call again with the answer.
    Prompt {
        request: String,
        title: String,
        verdict: String,
    },
    /// Not the answer yet: slow work such as a copy to the trash goes on, so the host's deadline starts again.
    Working,
    Result {
        result: ToolResult,
    },
    Noted,
}

/// What one of [`TOOLS`] returns. The model sees `text`, or `error` when `ok` is false.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    pub ok: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// Whether a call can neither change a file nor run code, so that it may go ahead while the guard is out of service.
pub fn only_reads(tool: &str, arguments: &Value) -> bool {
    static READERS: LazyLock<Vec<String>> =
        LazyLock::new(|| serde_json::from_str(include_str!("../plugin/readers.json")).expect("a list of tool names"));
    (tool == "str_replace_editor" && arguments["command"] == "view") || READERS.iter().any(|reader| reader == tool)
}
