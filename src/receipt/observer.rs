//! The process behind the receipts row. `receipts.mjs` sends it each event once, as lines of JSON.
//!
//! The first line is a [`Start`], and each later one a [`Batch`]. Every line gets one answer with the same `id`.
//! Each session has a thread, so its turns are handled in order and a slow validator holds up no other session.

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::config::Config;
use super::issuer::{Ended, Issuer};
use super::record::Source;
use super::shelf::{DEFAULT_FOLDER, Shelf};
use super::transcript::Transcript;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Start {
    id: u64,
    config: Map<String, Value>,
    package_version: Option<String>,
    profile_dir: Option<PathBuf>,
}

/// The next events of a session. A batch without any says that the session is closed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Batch {
    id: u64,
    /// Tells apart two openings of one session, each of which is sent from its first event.
    feed: u64,
    #[serde(default)]
    session: String,
    /// The version in the session's header.
    format: Option<u64>,
    /// Turns that ended before this `seq` are being caught up on.
    #[serde(default)]
    live_from: u64,
    events: Vec<Box<RawValue>>,
}

/// Issues receipts until `input` ends. A validator that is still running then is cut short.
pub fn observe(input: impl BufRead, output: impl Write + Send) -> anyhow::Result<()> {
    let output = Mutex::new(output);
    let answer = |line: Value| {
        let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
        // If DSH has gone there is nobody to tell, and the input ends too.
        let _ = output.write_all(format!("{line}\n").as_bytes()).and_then(|()| output.flush());
    };
    let mut lines = input.lines();
    let Some(first) = lines.next() else { return Ok(()) };
    let start: Start = serde_json::from_str(&first?).context("the first line does not start an observer")?;
    let id = start.id;
    let issuer = match start.into_issuer() {
        Ok((issuer, settings)) => {
            answer(json!({"id": id, "settings": settings}));
            issuer
        }
        Err(error) => {
            answer(json!({"id": id, "error": format!("{error:#}")}));
            return Ok(());
        }
    };
    thread::scope(|scope| {
        let mut sessions: HashMap<u64, mpsc::Sender<Batch>> = HashMap::new();
        let ended = lines.try_for_each(|line| {
            let batch: Batch = serde_json::from_str(&line?).context("a line is not a batch of events")?;
            if batch.events.is_empty() {
                sessions.remove(&batch.feed);
                answer(json!({"id": batch.id, "receipts": []}));
                return Ok(());
            }
            let session = sessions.entry(batch.feed).or_insert_with(|| {
                let (sender, batches) = mpsc::channel();
                scope.spawn(|| follow(&issuer, batches, &answer));
                sender
            });
            session.send(batch).context("a session's thread has failed")
        });
        issuer.stop();
        ended
    })
}

impl Start {
    /// The issuer, and the settings that the plugin acts on, with their defaults filled in.
    fn into_issuer(self) -> anyhow::Result<(Issuer, Value)> {
        let config = Config::parse(self.config).context("the row's config is wrong")?;
        let folder = config.output_dir.clone().or(self.profile_dir.map(|profile| profile.join(DEFAULT_FOLDER)));
        let folder = folder.context("cannot find the profile's folder: set outputDir")?;
        let shelf = Shelf::create(folder.clone()).with_context(|| format!("cannot create {}", folder.display()))?;
        let longest_turn = config.timeout() + config.command.as_ref().map_or(Duration::ZERO, |_| config.claim_wait());
        let settings =
            json!({"disposeTimeoutMs": config.dispose_timeout_ms, "turnTimeoutMs": longest_turn.as_secs_f64() * 1e3});
        Ok((Issuer::new(config, shelf, self.package_version), settings))
    }
}

fn follow(issuer: &Issuer, batches: mpsc::Receiver<Batch>, answer: &impl Fn(Value)) {
    let mut transcript = Transcript::default();
    for batch in batches {
        let mut receipts = Vec::new();
        for event in &batch.events {
            let Some(turn) = transcript.push_text(event.get()) else { continue };
            let source = if turn.end_seq < batch.live_from { Source::CatchUp } else { Source::Live };
            let ended = Ended {
                session_id: &batch.session,
                format: batch.format,
                transcript: &transcript,
                turn: &turn,
                source,
            };
            receipts.push(summary(turn.end_seq, issuer.issue(&ended)));
        }
        answer(json!({"id": batch.id, "receipts": receipts}));
    }
}

fn summary(seq: u64, issued: io::Result<super::Receipt>) -> Value {
    match issued {
        Ok(receipt) => json!({"seq": seq, "outcome": receipt.outcome, "reason": receipt.reason}),
        Err(error) => json!({"seq": seq, "error": error.to_string()}),
    }
}
