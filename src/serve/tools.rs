//! The tools that the guard offers to the model.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::guard::Guard;
use super::protocol::{TOOLS, ToolResult};
use super::{Roots, Status, requests};
use crate::Call;
use crate::policy::Judgement;
use crate::store::approvals::Kind;

/// A longer listing would only fill the model's context.
const LONGEST_LISTING: usize = 1000;

pub(super) fn is_own(tool: &str) -> bool {
    TOOLS.contains(&tool)
}

/// Whether `tool` is one of the guard's that changes nothing.
pub(super) fn only_reads(tool: &str) -> bool {
    matches!(tool, "safety_trash" | "safety_journal" | "safety_check" | "safety_status")
}

pub(super) fn result_of(outcome: Result<String>) -> ToolResult {
    match outcome {
        Ok(text) => ToolResult { ok: true, text: Some(text.trim_end().to_owned()), error: None },
        Err(error) => ToolResult { ok: false, text: None, error: Some(format!("{error:#}")) },
    }
}

/// DSH does not check a plugin tool's arguments. An unknown one is an error, since `dry_run` ignored would be a delete.
#[derive(Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case", deny_unknown_fields)]
enum Tool {
    SafetyAsk { path: String },
    SafetyJournal { n: Option<usize> },
    SafetyStatus {},
}

impl Guard {
    pub fn judge_tool(&self, call: &Call) -> Result<Judgement> {
        Ok(self.settings.policy.judge_safe_delete(call))
    }
    pub fn run_tool(&mut self, call: &Call, _: &Judgement) -> Result<String> {
        anyhow::bail!("this build has no trash")
    }
}
