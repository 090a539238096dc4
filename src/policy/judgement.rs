//! A verdict, with everything that led to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Rule, Zone};
use crate::effects::{Effect, Script, ShellChange};
use crate::path::Location;

/// From mildest to strictest, so a call's verdict is the maximum of its effects'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Allow,
    /// Copy the targets to the trash, then run.
    Save,
    /// Refuse until a person approves.
    Ask,
    Deny,
}

/// The verdict on one effect.
#[derive(Clone, Debug)]
pub struct Finding {
    pub effect: Effect,
    /// The zone of the effect's path, if it has one.
    pub zone: Option<Zone>,
    pub action: Action,
    pub rule: Rule,
}

/// The verdict on a call.
#[derive(Debug)]
pub struct Judgement {
    pub action: Action,
    /// One for each effect, in the call's order.
    pub findings: Vec<Finding>,
    /// The scripts and task files that the call would run.
    pub scripts: Vec<Script>,
    /// To [apply](crate::effects::Shells::apply) if the call runs.
    pub shell: Option<ShellChange>,
    /// The session's workspace, for the wording of a refusal.
    pub(super) workspace: Option<Location>,
}

impl Judgement {
    /// The finding that decides the verdict, unless the call is simply allowed. Among equals it is the first tree.
    pub fn decisive(&self) -> Option<&Finding> {
        let deciding = || self.findings.iter().filter(|f| f.action == self.action && f.action != Action::Allow);
        deciding().find(|finding| finding.effect.kind() == "delete-tree").or_else(|| deciding().next())
    }
}

impl fmt::Display for Action {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Allow => "allow",
            Self::Save => "save",
            Self::Ask => "ask",
            Self::Deny => "deny",
        })
    }
}

/// The form that `dsh-guard judge` prints.
impl Serialize for Finding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Shown<'a> {
            kind: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            path: Option<&'a Location>,
            #[serde(skip_serializing_if = "Option::is_none")]
            to: Option<&'a Location>,
            #[serde(skip_serializing_if = "Option::is_none")]
            zone: Option<Zone>,
            action: Action,
            rule: &'a str,
        }
        let Self { effect, zone, action, rule } = self;
        let to = if let Effect::Move { to, .. } = effect { Some(to) } else { None };
        Shown { kind: effect.kind(), path: effect.path(), to, zone: *zone, action: *action, rule: rule.id() }
            .serialize(serializer)
    }
}
