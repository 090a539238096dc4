//! `run.json`: what a reader wants first. All of it follows from the events, so it can be made again and compared.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{CaseResult, Event, Observation, Record, Sighting, Start, Status};
use crate::scenario::{Case, Scope};

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub start: Option<Start>,
    pub started: String,
    pub ended: Option<String>,
    pub duration_ms: u64,
    /// Whether every case was taken to its end.
    pub complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    pub counts: BTreeMap<Status, usize>,
    pub cases: BTreeMap<String, Entry>,
    pub events: usize,
    /// The hash of the last event.
    pub head: String,
    /// The SHA-256 of every other file in the folder.
    pub files: BTreeMap<String, String>,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub title: String,
    pub item: String,
    pub family: Option<String>,
    pub scope: Scope,
    pub source: String,
    pub digest: String,
    /// The worst of its rounds.
    pub status: Option<Status>,
    /// Whether its rounds disagree.
    pub flaky: bool,
    pub rounds: Vec<CaseResult>,
}

impl Summary {
    pub fn add(&mut self, record: &Record, head: &str) {
        self.events += 1;
        head.clone_into(&mut self.head);
        match &record.event {
            Event::Started(start) => (self.start, self.started) = (Some((**start).clone()), record.at.clone()),
            Event::Planned { case, .. } => drop(self.cases.insert(case.id.clone(), Entry::new(case))),
            Event::Observed(Sighting { saw: Observation::SessionLog { file, sha256, .. }, .. }) => {
                self.files.insert(file.clone(), sha256.clone());
            }
            Event::Observed(Sighting { saw: Observation::Kept { files }, .. }) => self.files.extend(files.clone()),
            Event::Observed(_) => {}
            Event::Judged(result) => self.cases.get_mut(&result.case).into_iter().for_each(|entry| entry.add(result)),
            Event::Ended { incomplete } => {
                (self.ended, self.duration_ms) = (Some(record.at.clone()), record.ms);
                (self.complete, self.incomplete) = (incomplete.is_none(), incomplete.clone());
                for status in self.cases.values().filter_map(|entry| entry.status) {
                    *self.counts.entry(status).or_default() += 1;
                }
            }
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a summary is plain data") + "\n"
    }

    /// The one value that pins the whole folder: the SHA-256 of `run.json`.
    pub fn digest(&self) -> String {
        dsh_accept::digest::of_bytes(self.text().as_bytes())
    }

    pub fn count(&self, status: Status) -> usize {
        self.counts.get(&status).copied().unwrap_or_default()
    }
}

impl Entry {
    fn new(case: &Case) -> Self {
        Self {
            title: case.title.clone(),
            item: case.item().to_owned(),
            family: case.family.clone(),
            scope: case.scope,
            source: case.source.clone(),
            digest: case.digest.clone(),
            status: None,
            flaky: false,
            rounds: Vec::new(),
        }
    }

    fn add(&mut self, result: &CaseResult) {
        let status = Some(result.judgement.status);
        self.flaky |= self.status.is_some() && self.status != status;
        self.status = self.status.max(status);
        self.rounds.push(result.clone());
    }
}
