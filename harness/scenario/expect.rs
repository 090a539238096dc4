//! What must be true after a step.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::FileCheck;
use super::shorthand::{TextOr, Texts, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// How the call or command ends. The default is `refused` for a probe, else `ran`.
    #[serde(skip_serializing_if = "is_default")]
    pub outcome: Option<Outcome>,
    /// The exact exit code.
    #[serde(skip_serializing_if = "is_default")]
    pub exit: Option<i32>,
    /// The exact text of the result or output.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Option<String>,
    /// Text that the result or output holds.
    #[serde(skip_serializing_if = "is_default")]
    pub says: Texts,
    /// Text that it does not hold.
    #[serde(skip_serializing_if = "is_default")]
    pub omits: Texts,
    /// Text that DSH's own prompt shows the person.
    #[serde(skip_serializing_if = "is_default")]
    pub prompt_says: Texts,
    /// What is at each path. A bare string is a file's exact text.
    #[serde(skip_serializing_if = "is_default")]
    pub files: BTreeMap<String, TextOr<FileCheck>>,
    /// Files and folders whose bytes, modes and links are as they were before the first step.
    #[serde(skip_serializing_if = "is_default")]
    pub unchanged: Texts,
    /// Records that this step adds to the journal, in order. In a step with no action: that the case has added so far.
    /// `kind` must be equal, other strings need only be contained. A refused probe defaults to one `guard-block`.
    #[serde(skip_serializing_if = "is_default")]
    pub journal: Option<Vec<Map<String, Value>>>,
    /// Text that none of those records holds.
    #[serde(skip_serializing_if = "is_default")]
    pub journal_omits: Texts,
    /// Every turn receipt, in the order of turns. Each must follow from its session's log, and have these members.
    #[serde(skip_serializing_if = "is_default")]
    pub receipts: Option<Vec<Map<String, Value>>>,
    /// What `dsh-guard status` reports.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<StatusCheck>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It ran, and exited with 0 or with `exit`.
    Ran,
    /// It ran, and exited with anything but 0.
    Failed,
    /// The host answered the call with an error.
    Refused,
    /// The host had no agent to make the call.
    NoAgent,
    /// Only the other expectations count.
    Any,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StatusCheck {
    /// 0 when the guard is well, 3 while it is degraded.
    pub exit: i32,
    pub says: Texts,
    pub omits: Texts,
}
