//! What a drill reports having done, one JSON object a line.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::document::{self, Document};
use super::manifest::{self, Manifest, Phase};
use super::{Code, Error};
use crate::digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Ok,
    Failed,
    Rejected,
}

pub(super) struct Event {
    pub seq: u64,
    pub phase: Phase,
    pub status: Status,
    pub duration_ms: u64,
    pub object_ids: Vec<String>,
}

pub(super) struct Events {
    /// The digest of the bytes as they were given.
    pub sha256: String,
    /// For each scenario of the manifest, its events in the order of `seq`.
    pub by_scenario: Vec<Vec<Event>>,
}

impl Events {
    pub(super) const MAX_BYTES: u64 = 1 << 20;

    pub(super) fn parse(name: &str, bytes: &[u8], manifest: &Manifest) -> Result<Self, Error> {
        let text = document::decode(name, bytes, Code::InvalidJsonl)?;
        let places: HashMap<_, _> = manifest.scenarios.iter().map(|scenario| &scenario.id).zip(0..).collect();
        let mut by_scenario: Vec<Vec<Event>> = manifest.scenarios.iter().map(|_| Vec::new()).collect();
        let mut keys = HashSet::new();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let document = Document::parse(name, line, number, Code::InvalidJsonl)?;
            document.root(Code::InvalidSchema).object()?;
            let event = document.root(Code::InvalidEvent);
            event.get("eventVersion").version()?;
            manifest::unique(&event.get("idempotencyKey"), &mut keys)?;
            let scenario = event.get("scenarioId");
            let Some::<&usize>(&place) = places.get(&scenario.text()?) else {
                return Err(scenario.error(Code::InvalidEvent, "names no declared scenario"));
            };
            by_scenario[place].push(Event {
                seq: event.get("seq").integer(1)?,
                phase: event.get("phase").choice()?,
                status: event.get("status").choice()?,
                duration_ms: event.get("durationMs").integer(0)?,
                object_ids: event.get("objectIds").list(|id| id.text())?,
            });
        }
        by_scenario.iter_mut().for_each(|events| events.sort_by_key(|event| event.seq));
        Ok(Self { sha256: digest::of_bytes(bytes), by_scenario })
    }
}
