//! Checking stored receipts against the session logs that they speak of.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::bundled;
use super::record::{self, Outcome, Receipt};
use super::request::{Policy, Request, Subject};
use super::shelf::Shelf;
use super::transcript::{Transcript, Turn};
use super::validator::Run;
use crate::canonical::{Exact, compact};
use crate::session_log::Log;

const MAX_SOURCES: u64 = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// The receipt follows from the log.
    Verified,
    /// The receipt or the log has changed.
    Mismatch,
    /// No log of the receipt's session was found.
    NoLog,
    /// The file is not a receipt.
    Unreadable,
    /// A turn has no receipt, though a later turn of its session has.
    NoReceipt,
}

/// The result for one receipt, or for one turn that lacks it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    pub standing: Standing,
    pub problem: Option<String>,
    pub file: Option<PathBuf>,
    pub subject: Option<Subject>,
    pub outcome: Option<Outcome>,
}

struct Filed {
    file: PathBuf,
    receipt: Receipt,
}

impl Filed {
    fn checked(self, standing: Standing, problem: Option<String>) -> Checked {
        let Receipt { subject, outcome, .. } = self.receipt;
        Checked { standing, problem, file: Some(self.file), subject: Some(subject), outcome: Some(outcome) }
    }
}

/// The receipts of one session, by the `seq` at which their turn ended.
type ByTurn = BTreeMap<u64, Vec<Filed>>;

/// Makes each receipt on `shelf` again from its session's log among `logs`, and compares the two.
///
/// An operator's validator is not run again: for its receipts this shows what it was asked, not what it answered.
pub fn verify(shelf: &Shelf, logs: &[PathBuf]) -> io::Result<Vec<Checked>> {
    let mut checked = Vec::new();
    let mut sessions: BTreeMap<(String, Option<u64>), ByTurn> = BTreeMap::new();
    for (file, read) in shelf.receipts()? {
        match read {
            Ok(receipt) => {
                let session = (receipt.subject.session_id.clone(), receipt.harness.session_format_version);
                let turn = sessions.entry(session).or_default().entry(receipt.subject.turn_end_seq);
                turn.or_default().push(Filed { file, receipt });
            }
            Err(error) => {
                let (standing, problem) = (Standing::Unreadable, Some(error.to_string()));
                checked.push(Checked { standing, problem, file: Some(file), subject: None, outcome: None });
            }
        }
    }
    // A log that cannot be opened leaves its receipts without one, which is reported below.
    for (path, log) in logs.iter().filter_map(|path| Some((path, Log::open(path).ok()?))) {
        if let Some(turns) = sessions.remove(&(log.header().id.clone(), Some(log.header().version))) {
            check_session(shelf, path, log, turns, &mut checked);
        }
    }
    let orphans = sessions.into_values().flat_map(ByTurn::into_values).flatten();
    checked.extend(
        orphans.map(|filed| filed.checked(Standing::NoLog, Some("no readable log of this session was found".into()))),
    );
    Ok(checked)
}

fn check_session(shelf: &Shelf, path: &Path, mut log: Log, mut turns: ByTurn, checked: &mut Vec<Checked>) {
    let session_id = log.header().id.clone();
    let mut transcript = Transcript::default();
    let mut shortfall = "has no such turn".to_owned();
    while !turns.is_empty() {
        let event =
            match log.next_event().and_then(|event| Ok(event.map(|event| as_in_memory(event.line)).transpose()?)) {
                Ok(Some(event)) => event,
                Ok(None) => break,
                Err(error) => {
                    shortfall = format!("is damaged: {error}");
                    break;
                }
            };
        let Some(turn) = transcript.push(&event, &event.value) else { continue };
        let subject = Subject::of(&session_id, &turn);
        let Some(receipts) = turns.remove(&turn.end_seq) else {
            let problem = Some("a later turn has a receipt, but this one has none".to_owned());
            checked.push(Checked {
                standing: Standing::NoReceipt,
                problem,
                file: None,
                subject: Some(subject),
                outcome: None,
            });
            continue;
        };
        for filed in receipts {
            let problem = problem_with(&filed, shelf, &subject, &transcript, &turn);
            checked
                .push(filed.checked(if problem.is_some() { Standing::Mismatch } else { Standing::Verified }, problem));
        }
    }
    let problem = format!("{} {shortfall}", path.display());
    checked.extend(turns.into_values().flatten().map(|filed| filed.checked(Standing::Mismatch, Some(problem.clone()))));
}

/// A logged event as plugins saw it. The log shortens runs in `sourceEventSeqs` to `[first, last]`.
fn as_in_memory(line: &str) -> serde_json::Result<Exact> {
    let mut event = Exact::parse(line)?;
    let seq = event.value["seq"].as_u64().unwrap_or_default();
    if let Some(Value::Array(sources)) = event.value.get_mut("sourceEventSeqs") {
        let expanded = sources.iter().flat_map(|source| {
            let run = source[0].as_u64().zip(source[1].as_u64()).map(|(first, last)| first..=last);
            run.clone().into_iter().flatten().map(Value::from).chain(run.is_none().then(|| source.clone()))
        });
        // Sources are distinct earlier events, so a damaged range cannot ask for more than there are.
        *sources = expanded.take(seq.min(MAX_SOURCES) as usize).collect();
    }
    Ok(event)
}

fn problem_with(
    filed: &Filed,
    shelf: &Shelf,
    subject: &Subject,
    transcript: &Transcript,
    turn: &Turn,
) -> Option<String> {
    let Filed { file, receipt } = filed;
    let pin = match shelf.pin_file(&subject.session_id, transcript, &receipt.policy_digest).read() {
        Ok(pin) => pin,
        Err(error) => return Some(error.to_string()),
    };
    let bundled = bundled::policy();
    let is_bundled = receipt.policy_digest == bundled.policy_digest;
    let knows_policy_id = is_bundled || pin.is_some();
    let (policy_id, artifacts) = pin.map_or((bundled.policy_id, Vec::new()), |pin| (pin.policy_id, pin.artifacts));
    let policy = Policy { policy_id, policy_digest: receipt.policy_digest.clone() };
    let request = match &receipt.subject.preflight_reason {
        Some(why) => Request::empty(&receipt.harness, &policy, subject.unexamined(why)),
        None => Request::new(&receipt.harness, &policy, subject.clone(), transcript, &turn.final_text, artifacts),
    };

    let mut expected = json!({
        "schema": record::SCHEMA,
        "subject": request.subject,
        "evidenceDigest": request.evidence_digest,
        "idempotencyKey": request.key(),
    });
    if knows_policy_id {
        expected["requestId"] = json!(request.id);
    }
    let was_answered = receipt.subject.preflight_reason.is_none() && receipt.details.contains_key("checks");
    let is_remade = was_answered && is_bundled;
    if !was_answered {
        if [Outcome::Pass, Outcome::Fail, Outcome::Indeterminate]
            .iter()
            .any(|outcome| outcome.reason() == receipt.reason)
        {
            return Some("it gives a validator's outcome without the validator's checks".to_owned());
        }
        expected["outcome"] = json!(Outcome::Indeterminate);
    } else if is_remade {
        let remade = Receipt::of_run(&request, &Run::printing(bundled::answer(&request, transcript, turn)));
        let Receipt { created_at, source, require_certificate, .. } = receipt.clone();
        expected = json!(Receipt { created_at, source, require_certificate, ..remade });
    } else {
        expected["reason"] = receipt.outcome.reason().into();
    }

    let stored = json!(receipt);
    let keys: BTreeSet<_> = keys_of(&expected).chain(keys_of(&stored).filter(|_| is_remade)).collect();
    let differing: Vec<_> = keys.into_iter().filter(|key| compact(&expected[key]) != compact(&stored[key])).collect();
    if !differing.is_empty() {
        return Some(format!("the log does not bear out {}", differing.join(", ")));
    }
    (*file != shelf.receipt_path(&receipt.idempotency_key))
        .then(|| "the file is not named after the receipt's key".to_owned())
}

fn keys_of(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flatten().map(|(key, _)| key.as_str())
}
