//! From a turn that has ended to its one receipt.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::artifacts::Mention;
use super::bundled;
use super::claim::Claim;
use super::config::Config;
use super::record::{Receipt, Source};
use super::request::{Harness, Policy, Request, Subject};
use super::shelf::Shelf;
use super::transcript::{Transcript, Turn};
use super::validator::{self, Run, Unfinished};
use crate::session_log;

const CLAIM_POLL: Duration = Duration::from_millis(25);

/// A turn, and the session up to its end.
pub(super) struct Ended<'a> {
    pub session_id: &'a str,
    pub format: Option<u64>,
    pub transcript: &'a Transcript,
    pub turn: &'a Turn,
    pub source: Source,
}

pub(super) struct Issuer {
    config: Config,
    policy: Policy,
    shelf: Shelf,
    package_version: Option<String>,
    is_stopping: AtomicBool,
}

impl Issuer {
    /// `found_version` is the version that the running DSH declares.
    pub(super) fn new(config: Config, shelf: Shelf, found_version: Option<String>) -> Self {
        let package_version = found_version.or_else(|| config.actual_harness_package_version.clone());
        Self { policy: config.policy(), config, shelf, package_version, is_stopping: AtomicBool::new(false) }
    }

    /// Cuts short every validator that runs, and starts no more.
    pub(super) fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    /// The turn's receipt, made now unless there is one.
    pub(super) fn issue(&self, ended: &Ended) -> io::Result<Receipt> {
        let pin_file = self.shelf.pin_file(ended.session_id, ended.transcript, &self.policy.policy_digest);
        let pin = pin_file.read()?;
        let earlier = pin.as_ref().map(|pin| self.shelf.receipt(&pin.idempotency_key)).transpose()?.flatten();
        let harness =
            Harness::new(self.config.actual_harness_commit.clone(), self.package_version.clone(), ended.format);
        let obstacle = self.obstacle(ended, &harness);
        let may_retry = ended.source == Source::CatchUp && obstacle.is_none();
        if let Some(receipt) = earlier.clone().filter(|receipt| !(may_retry && receipt.is_provisional())) {
            return Ok(receipt);
        }

        self.shelf.prepare()?;
        let subject = Subject::of(ended.session_id, ended.turn);
        let unexamined = Request::empty(&harness, &self.policy, subject.unexamined(obstacle.unwrap_or_default()));
        if let Some(why) = obstacle {
            return self.shelf.add(self.stamped(Receipt::of_preflight(&unexamined, why), ended));
        }
        let is_pinned = pin.is_some();
        let artifacts = pin.map_or_else(|| self.describe_artifacts(ended.turn), |pin| pin.artifacts);
        let request =
            Request::new(&harness, &self.policy, subject, ended.transcript, &ended.turn.final_text, artifacts);
        if !is_pinned && !pin_file.create(&request)? {
            // Another instance pinned the turn meanwhile, perhaps with other artifacts.
            return self.issue(ended);
        }
        let receipt = self.settle(&request, ended, earlier.as_ref())?;
        // The turn may have been refused a request under an earlier config.
        self.shelf.remove(&unexamined.key())?;
        Ok(receipt)
    }

    /// Why no request can be made for this turn.
    fn obstacle(&self, ended: &Ended, harness: &Harness) -> Option<&'static str> {
        let config = &self.config;
        let meets = |expected: &Option<String>, actual| expected.is_none() || expected == actual;
        let is_supported = ended.format.is_some_and(|format| session_log::KNOWN_VERSIONS.contains(&format))
            && meets(&config.expected_harness_package_version, &harness.package_version)
            && meets(&config.expected_harness_commit, &harness.commit);
        if !is_supported && !config.allow_unsupported_harness {
            Some("unsupported_harness")
        } else if !ended.transcript.is_well_formed() || ended.transcript.first_seq() != Some(0) {
            Some("event_sequence_invalid")
        } else if config.command.is_some() && ended.transcript.count() > config.max_events.get() {
            Some("event_count_oversize")
        } else if self.mentions(ended.turn).count() as u64 > config.max_artifacts.get() {
            Some("artifact_count_oversize")
        } else {
            None
        }
    }

    fn mentions<'a>(&'a self, turn: &'a Turn) -> impl Iterator<Item = &'a Mention> {
        turn.mentions.iter().filter(|mention| mention.counts(&self.config.artifact_roots))
    }

    fn describe_artifacts(&self, turn: &Turn) -> Vec<Value> {
        let Config { artifact_roots, max_artifact_bytes, .. } = &self.config;
        self.mentions(turn).map(|mention| mention.describe(artifact_roots, max_artifact_bytes.get())).collect()
    }

    /// Has the request answered and stores the receipt, in place of `provisional` if there is one.
    fn settle(&self, request: &Request, ended: &Ended, provisional: Option<&Receipt>) -> io::Result<Receipt> {
        let store = |receipt| {
            let receipt = self.stamped(receipt, ended);
            if provisional.is_some() { self.shelf.replace(receipt) } else { self.shelf.add(receipt) }
        };
        let Some(program) = &self.config.command else {
            return store(Receipt::of_run(
                request,
                &Run::printing(bundled::answer(request, ended.transcript, ended.turn)),
            ));
        };
        let key = request.key();
        let claim_path = self.shelf.receipt_path(&key).with_extension("claim");
        let started = Instant::now();
        loop {
            let claim = Claim::try_take(&claim_path, self.config.claim_stale())?;
            if let Some(receipt) = self.shelf.receipt(&key)?.filter(|receipt| Some(receipt) != provisional) {
                return Ok(receipt);
            }
            if claim.is_some() {
                return store(self.ask(program, request));
            }
            if started.elapsed() >= self.config.claim_wait() || self.is_stopping.load(Ordering::Relaxed) {
                // Not stored: the claim's holder may yet write the real one.
                return Ok(Receipt::without_run(request, "receipt_claim_wait_timeout"));
            }
            std::thread::sleep(CLAIM_POLL);
        }
    }

    fn ask(&self, program: &str, request: &Request) -> Receipt {
        let text = request.text(self.config.max_input_bytes.get()).ok_or(Unfinished::RequestOversize);
        match text.and_then(|text| validator::run(program, &self.config, self.shelf.path(), text, &self.is_stopping)) {
            Ok(run) => Receipt::of_run(request, &run),
            Err(why) => Receipt::of_unfinished(request, why),
        }
    }

    fn stamped(&self, receipt: Receipt, ended: &Ended) -> Receipt {
        Receipt { require_certificate: self.config.require_certificate, source: Some(ended.source), ..receipt }
    }
}
