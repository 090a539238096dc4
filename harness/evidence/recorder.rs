//! Writes a run's folder as the run goes, so that whatever stops it, the evidence so far is there.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use dsh_accept::digest;

use super::chain::Chain;
use super::{EVENTS, Event, Observation, Record, SESSIONS, SUMMARY, Summary};
use crate::host::SessionLog;

pub struct Recorder {
    folder: PathBuf,
    events: File,
    chain: Chain,
    summary: Summary,
    started: Instant,
}

impl Recorder {
    /// `started` is when the run began, which is before its workers were ready.
    pub fn create(folder: &Path, started: Instant) -> Result<Self> {
        let events = fs::create_dir_all(folder).and_then(|()| File::create_new(folder.join(EVENTS)));
        let events = events.with_context(|| format!("cannot write evidence to {}", folder.display()))?;
        Ok(Self { folder: folder.to_owned(), events, chain: Chain::default(), summary: Summary::default(), started })
    }

    pub fn record(&mut self, event: Event) -> Result<Record> {
        let ms = self.started.elapsed().as_millis().try_into()?;
        let record = Record { at: format!("{:.3}", jiff::Timestamp::now()), ms, event };
        self.events.write_all(self.chain.append(&record)?.as_bytes()).context("cannot write the evidence")?;
        self.summary.add(&record, &self.chain.head);
        // The first `run.json` says that the run is not complete, and stays if the runner is killed.
        if matches!(record.event, Event::Started(_) | Event::Ended { .. }) {
            fs::write(self.folder.join(SUMMARY), self.summary.text()).context("cannot write the evidence")?;
        }
        Ok(record)
    }

    /// Stores a log, and returns the observation that cites it.
    pub fn keep(&mut self, log: SessionLog) -> Result<Observation> {
        let file = format!("{SESSIONS}/{:04}.jsonl", self.summary.files.len() + 1);
        let text: String = log.lines.iter().map(|line| format!("{line}\n")).collect();
        fs::create_dir_all(self.folder.join(SESSIONS))?;
        fs::write(self.folder.join(&file), &text).context("cannot write the evidence")?;
        Ok(Observation::SessionLog { file, sha256: digest::of_bytes(text.as_bytes()), errors: log.errors })
    }

    pub fn finish(self) -> Result<Summary> {
        self.events.sync_all()?;
        Ok(self.summary)
    }
}
