//! The rows that mount the guard, the receipts and the proof tools.

use serde_json::{Value, json};

use super::yaml::{Node, Patch};
use crate::plugin;

/// The row of DSH's that starts agents.
pub(super) const AGENT_LOOP: &str = "agent-loop";

/// What can be installed alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    Guard,
    Receipts,
    Proof,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Guard, Self::Receipts, Self::Proof];

    /// The id of its row.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Guard => "dsh-guard",
            Self::Receipts => "dsh-guard-receipts",
            Self::Proof => "dsh-guard-proof",
        }
    }

    /// The module that its row names, in the folder at `folder`.
    pub(super) fn module(self, folder: &str) -> String {
        let file = match self {
            Self::Guard => plugin::GUARD,
            Self::Receipts => "receipts.mjs",
            Self::Proof => "proof.mjs",
        };
        format!("{folder}/{file}")
    }

    /// The patch entry that inserts its row. With no `binary`, the shim uses the one beside it.
    pub(super) fn entry(self, folder: &str, binary: Option<&str>) -> Value {
        let mut row = json!({"id": self.id(), "name": self.module(folder)});
        if let Some(binary) = binary {
            row["config"]["binary"] = binary.into();
        }
        if self == Self::Receipts {
            row["config"]["mode"] = "disabled".into();
        }
        json!({"insert": [row]})
    }

    /// Its row, if the patch entry inserts that and nothing else.
    pub(super) fn row_in(self, entry: &Node) -> Option<&Node> {
        match entry.get("insert")?.list()? {
            [row] if row.text_at("id") == Some(self.id()) => Some(row),
            _ => None,
        }
    }
}

/// The entry that keeps DSH from starting an agent without the guard. It replaces the list, so it repeats `others`.
pub(super) fn dependency<'a>(others: impl Iterator<Item = &'a str>) -> Value {
    json!({"id": AGENT_LOOP, "inject": others.chain([plugin::SERVICE]).collect::<Vec<_>>()})
}

/// The services that a patch entry makes the agent loop wait for, if it sets them.
pub(super) fn awaited(entry: &Node) -> Option<impl Iterator<Item = &str>> {
    let list = entry.get("inject").filter(|_| entry.text_at("id") == Some(AGENT_LOOP))?.list()?;
    Some(list.iter().filter_map(Node::text))
}

pub(super) fn is_dependency(entry: &Node) -> bool {
    awaited(entry).is_some_and(|mut services| services.any(|service| service == plugin::SERVICE))
}

/// Whether the text of a patch inserts the guard's row.
pub(crate) fn mounts_guard(patch: &str) -> bool {
    Patch::parse(patch).is_ok_and(|patch| patch.entries().iter().any(|entry| Part::Guard.row_in(entry).is_some()))
}
