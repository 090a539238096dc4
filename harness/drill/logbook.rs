//! A drill's manifest, events and objects, in the format that `accept proof` reads.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use dsh_accept::digest;
use serde::Serialize;
use serde_json::{Value, json};

use super::Files;

const REVISION: &str = env!("CARGO_PKG_VERSION");
/// The time that a drill may take, with room for a busy disk.
const MAX_RTO_MS: u64 = 30_000;

pub struct Logbook {
    folder: PathBuf,
    scenarios: Vec<Scenario>,
    objects: Vec<Value>,
    events: Vec<Event>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Scenario {
    id: &'static str,
    kind: &'static str,
    expected_phases: &'static [&'static str],
    required_object_ids: Vec<String>,
    max_rto_ms: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    event_version: u32,
    idempotency_key: String,
    scenario_id: &'static str,
    seq: usize,
    phase: &'static str,
    status: Status,
    duration_ms: u128,
    object_ids: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Failed,
    Rejected,
}

impl Logbook {
    pub fn create(folder: &Path) -> Result<Self> {
        fs::create_dir(folder.join("objects"))?;
        Ok(Self { folder: folder.to_owned(), scenarios: Vec::new(), objects: Vec::new(), events: Vec::new() })
    }

    pub fn begin(&mut self, id: &'static str, kind: &'static str, expected_phases: &'static [&'static str]) {
        let required_object_ids = Vec::new();
        self.scenarios.push(Scenario { id, kind, expected_phases, required_object_ids, max_rto_ms: MAX_RTO_MS });
    }

    /// Runs one phase of the drill that began last, and records how it ended and how long it took, rounded up.
    pub fn time<T, E>(&mut self, phase: &'static str, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let started = Instant::now();
        let result = work();
        let duration_ms = started.elapsed().as_micros().div_ceil(1000);
        let scenario_id = self.scenarios.last().expect("a drill has begun").id;
        let seq = 1 + self.events.iter().filter(|event| event.scenario_id == scenario_id).count();
        self.events.push(Event {
            event_version: 1,
            idempotency_key: format!("{scenario_id}/{seq}"),
            scenario_id,
            seq,
            phase,
            status: if result.is_ok() { Status::Ok } else { Status::Failed },
            duration_ms,
            object_ids: Vec::new(),
        });
        result
    }

    /// Gives the last phase another status.
    pub fn amend(&mut self, status: Status) {
        self.events.last_mut().expect("a phase has run").status = status;
    }

    /// Keeps the files that the last phase left in `found`. The manifest gets the digests that they ought to have, so
    /// the verifier fails a phase that left other bytes.
    pub fn cite(&mut self, role: &str, found: &Path, expected: &Files) -> Result<()> {
        let (scenario, event) = self.scenarios.last_mut().zip(self.events.last_mut()).expect("a phase has run");
        for (name, text) in expected {
            let id = format!("{}-{role}-{name}", scenario.id);
            let (path, sha256) = (format!("objects/{id}"), digest::of_bytes(text.as_bytes()));
            fs::copy(found.join(name), self.folder.join(&path)).with_context(|| format!("cannot keep {id}"))?;
            self.objects.push(json!({"id": id, "role": role, "path": path, "sha256": sha256, "revision": REVISION}));
            scenario.required_object_ids.push(id.clone());
            event.object_ids.push(id);
        }
        Ok(())
    }

    pub fn close(self) -> Result<()> {
        let system = json!({"name": "dsh-guard restore", "revision": REVISION});
        let manifest =
            json!({"schemaVersion": 1, "system": system, "objects": self.objects, "scenarios": self.scenarios});
        fs::write(self.folder.join("manifest.json"), format!("{manifest:#}\n"))?;
        let events: String = self.events.iter().map(|event| format!("{}\n", json!(event))).collect();
        Ok(fs::write(self.folder.join("events.jsonl"), events)?)
    }
}
