//! The bundled policy: is the turn's envelope whole, and did DSH call the turn completed?
//!
//! It says nothing about whether the answer was right.

use serde_json::{Value, json};

use super::record::Outcome;
use super::request::{self, Policy, Request};
use super::transcript::{Transcript, Turn};
use super::{artifacts, digest_of, response};
use crate::canonical::{Exact, compact};

const POLICY_ID: &str = "terminal-envelope-default";
const POLICY_DIGEST: &str = "sha256:d973daa08041bbe7423bd5602a629a7c87b28c692e5e04289a5c6291880f7f1d";
const CERTIFICATE_SCHEMA: &str = "routecertificate.terminal-envelope-certificate/v1";
const SCOPE: &str = "terminal-envelope-only";

pub(super) fn policy() -> Policy {
    Policy { policy_id: POLICY_ID.to_owned(), policy_digest: POLICY_DIGEST.to_owned() }
}

/// Input to [`validate`] that cannot be answered.
#[derive(Debug, thiserror::Error)]
pub enum BadRequest {
    #[error("the request is not JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the request's schema is not {}", request::SCHEMA)]
    Schema,
    #[error("the request has no requestId")]
    Id,
}

/// Answers a request from anywhere, taking none of its digests on trust.
pub fn validate(request: &str) -> Result<String, BadRequest> {
    let mut whole = Exact::parse(request)?;
    if whole.value["schema"] != request::SCHEMA {
        return Err(BadRequest::Schema);
    }
    let id = whole.value.as_object_mut().and_then(|members| members.remove("requestId"));
    let id = id.as_ref().and_then(Value::as_str).filter(|id| !id.is_empty()).ok_or(BadRequest::Id)?;
    let (request, evidence) = (&whole.value, &whole.value["evidence"]);

    let mut transcript = Transcript::default();
    let mut last_turn = None;
    for event in evidence["events"].as_array().into_iter().flatten() {
        last_turn = transcript.push(&whole, event);
    }
    let is_prefix_bound = transcript.is_well_formed()
        && compact(&evidence["eventRange"]) == compact(&transcript.range())
        && evidence["sessionPrefixDigest"] == transcript.prefix_digest();
    let is_subject = |turn: &Turn| {
        let actual = json!(request::Subject::of("", turn));
        let keys = ["turn", "turnEndSeq", "turnEndTime", "harnessReason"];
        turn.is_numbered_alike && keys.iter().all(|key| compact(&request["subject"][key]) == compact(&actual[key]))
    };
    let envelope = Envelope {
        request_id: id,
        evidence_digest: &digest_of([whole.compact(evidence)]),
        policy_digest: request["policy"]["policyDigest"].as_str().unwrap_or_default(),
        is_request_bound: id == digest_of([whole.compact(request)]) && request["policy"]["policyId"] == POLICY_ID,
        event_count: transcript.count(),
        is_prefix_bound,
        terminal_kind: last_turn.as_ref().map_or("unknown", |turn| &turn.reason.kind),
        is_subject_bound: last_turn.as_ref().is_some_and(is_subject),
        artifacts: evidence["artifacts"].as_array().map(Vec::as_slice),
    };
    Ok(envelope.response())
}

/// Answers a request that this process has just made from `transcript`, so that its digests need no second pass.
pub(super) fn answer(request: &Request, transcript: &Transcript, turn: &Turn) -> String {
    let envelope = Envelope {
        request_id: &request.id,
        evidence_digest: &request.evidence_digest,
        policy_digest: &request.policy.policy_digest,
        is_request_bound: request.policy.policy_id == POLICY_ID,
        event_count: transcript.count(),
        is_prefix_bound: transcript.is_well_formed(),
        terminal_kind: &turn.reason.kind,
        is_subject_bound: turn.is_numbered_alike,
        artifacts: Some(&request.artifacts),
    };
    envelope.response()
}

/// What the policy needs to know of a request.
struct Envelope<'a> {
    request_id: &'a str,
    evidence_digest: &'a str,
    policy_digest: &'a str,
    is_request_bound: bool,
    event_count: u64,
    is_prefix_bound: bool,
    terminal_kind: &'a str,
    is_subject_bound: bool,
    artifacts: Option<&'a [Value]>,
}

impl Envelope<'_> {
    fn response(&self) -> String {
        let kind = self.terminal_kind;
        let is_bundled = self.policy_digest == POLICY_DIGEST;
        let is_request_bound = self.is_request_bound && is_bundled;
        let is_terminal_bound = self.is_prefix_bound && self.is_subject_bound;
        let descriptors = self.artifacts.unwrap_or_default();
        let are_described = self.artifacts.is_some() && descriptors.iter().all(artifacts::is_well_formed);
        let are_complete = are_described && !descriptors.iter().any(artifacts::is_omitted);
        let is_valid = is_request_bound && is_terminal_bound && are_described;

        let verdict = |holds| if holds { Outcome::Pass } else { Outcome::Fail };
        let artifact_outcome =
            if are_described && !are_complete { Outcome::Indeterminate } else { verdict(are_described) };
        let outcome = match kind {
            _ if !is_valid => Outcome::Fail,
            "completed" | "error" if are_complete => verdict(kind == "completed"),
            _ => Outcome::Indeterminate,
        };
        let check =
            |id: &str, outcome: Outcome, evidence: Value| json!({"id": id, "outcome": outcome, "evidence": evidence});
        let checks = [
            check(
                "request-policy-binding",
                verdict(is_request_bound),
                json!({"requestIdRecomputed": is_request_bound, "bundledPolicyBound": is_bundled}),
            ),
            check(
                "event-prefix-binding",
                verdict(self.is_prefix_bound),
                json!({"eventCount": self.event_count, "prefixDigestRecomputed": self.is_prefix_bound}),
            ),
            check(
                "terminal-envelope",
                verdict(is_terminal_bound),
                json!({"terminalKind": kind, "terminalSequenceBound": is_terminal_bound}),
            ),
            check(
                "artifact-evidence",
                artifact_outcome,
                json!({"artifactCount": descriptors.len(), "complete": are_complete}),
            ),
            check(
                "terminal-status-policy",
                outcome,
                json!({"terminalKind": kind, "scope": SCOPE, "semanticJudgment": false}),
            ),
        ];
        let response = json!({
            "schema": response::SCHEMA,
            "requestId": self.request_id,
            "outcome": outcome,
            "checks": checks,
            "evidenceDigest": self.evidence_digest,
            "policyDigest": self.policy_digest,
            "diagnostics": [{"code": "bundled_terminal_envelope_policy", "terminalKind": kind, "semanticJudgment": false}],
            "certificate": {
                "schema": CERTIFICATE_SCHEMA,
                "policyId": POLICY_ID,
                "scope": SCOPE,
                "envelopeValid": is_valid,
                "terminalKind": kind,
                "artifactEvidenceComplete": are_complete,
                "semanticJudgment": false,
            },
        });
        compact(&response) + "\n"
    }
}
