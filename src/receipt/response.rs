//! Whether a validator's answer may go into a receipt.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::record::Outcome;
use super::request::Request;
use super::validator::Run;
use super::{digest_of, fits};
use crate::canonical::compact;
use crate::secrets;

pub(super) const SCHEMA: &str = "routecertificate.result/v1";

const REQUIRED_KEYS: [&str; 7] =
    ["schema", "requestId", "outcome", "checks", "evidenceDigest", "policyDigest", "diagnostics"];
const SECRET_WORDS: [&str; 6] = ["key", "password", "passwd", "secret", "token", "authorization"];
const MAX_CHECKS: usize = 256;
const MAX_DIAGNOSTICS: usize = 128;
const MAX_SECTION_BYTES: usize = 64 << 10;
const MAX_NAME: usize = 128;
const MAX_DEPTH: usize = 8;
const MAX_NODES: usize = 2048;
const MAX_STRING: usize = 8192;
const MAX_ITEMS: usize = 256;
const MAX_MEMBERS: usize = 128;

/// The parts of an accepted response that a receipt keeps.
pub(super) struct Response {
    pub outcome: Outcome,
    pub checks: Value,
    pub certificate: Value,
    pub diagnostics_digest: String,
}

impl Response {
    /// The response that `run` gave to `request`, or the receipt's reason for having none.
    pub(super) fn accept(run: &Run, request: &Request) -> Result<Self, &'static str> {
        let streams = [&run.stdout, &run.stderr];
        let is_secret_like = streams.iter().any(|stream| secrets::holds_token(&String::from_utf8_lossy(&stream.bytes)));
        require(!streams.iter().any(|stream| stream.is_truncated), "validator_output_oversize")?;
        require(!is_secret_like, "secret_like_diagnostics")?;
        require(run.exit_code == Some(0), "validator_nonzero")?;
        let text = crate::text::decode(&run.stdout.bytes).ok();
        let response: Value =
            text.and_then(|text| serde_json::from_str(&text).ok()).ok_or("invalid_validator_output")?;

        require(has_keys(&response, &REQUIRED_KEYS, "certificate"), "validator_response_keys_invalid")?;
        require(response["schema"] == SCHEMA, "validator_schema_mismatch")?;
        require(response["requestId"] == request.id, "validator_request_mismatch")?;
        let outcome = outcome_of(&response).ok_or("validator_outcome_invalid")?;
        require(response["evidenceDigest"] == request.evidence_digest, "validator_evidence_mismatch")?;
        require(response["policyDigest"] == request.policy.policy_digest, "validator_policy_mismatch")?;
        let (checks, diagnostics, certificate) =
            (&response["checks"], &response["diagnostics"], &response["certificate"]);
        require(are_checks(checks), "validator_checks_invalid")?;
        require(are_diagnostics(diagnostics), "validator_diagnostics_invalid")?;
        require(
            certificate.is_null() || certificate.is_object() && is_section(certificate),
            "validator_certificate_invalid",
        )?;
        Ok(Self {
            outcome,
            checks: checks.clone(),
            certificate: certificate.clone(),
            diagnostics_digest: digest_of([compact(diagnostics)]),
        })
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn outcome_of(holder: &Value) -> Option<Outcome> {
    Outcome::deserialize(holder.get("outcome").filter(|outcome| outcome.is_string())?).ok()
}

fn has_keys(value: &Value, required: &[&str], optional: &str) -> bool {
    value.as_object().is_some_and(|members| {
        required.iter().all(|key| members.contains_key(*key))
            && members.len() == required.len() + usize::from(members.contains_key(optional))
    })
}

fn are_checks(checks: &Value) -> bool {
    let mut ids = HashSet::new();
    let is_check = |check: &Value| {
        let id = check["id"].as_str().unwrap_or_default();
        has_keys(check, &["id", "outcome"], "evidence")
            && fits(id, MAX_NAME)
            && id.trim() == id
            && ids.insert(id.to_owned())
            && outcome_of(check).is_some()
            && is_free_form(&check["id"])
            && is_free_form(&check["evidence"])
    };
    checks.as_array().is_some_and(|checks| checks.len() <= MAX_CHECKS && checks.iter().all(is_check))
}

fn are_diagnostics(diagnostics: &Value) -> bool {
    let is_entry = |entry: &Value| (entry.is_string() || entry.is_object()) && is_free_form(entry);
    diagnostics.as_array().is_some_and(|entries| entries.len() <= MAX_DIAGNOSTICS && entries.iter().all(is_entry))
        && compact(diagnostics).len() <= MAX_SECTION_BYTES
}

fn is_section(value: &Value) -> bool {
    is_free_form(value) && compact(value).len() <= MAX_SECTION_BYTES
}

/// Whether a value of the validator's own making is small, and free of anything like a secret.
fn is_free_form(value: &Value) -> bool {
    nodes(value, 0).is_some_and(|count| count <= MAX_NODES)
}

/// How many values `value` holds, itself included, or `None` if one breaks a rule.
fn nodes(value: &Value, depth: usize) -> Option<usize> {
    let is_plain_key = |key: &String| {
        let lowercase = key.to_lowercase();
        fits(key, MAX_NAME) && !SECRET_WORDS.iter().any(|word| lowercase.contains(word)) && !secrets::holds_token(key)
    };
    let inner: Option<usize> = match value {
        _ if depth > MAX_DEPTH => None,
        Value::String(text) if text.encode_utf16().count() > MAX_STRING || secrets::holds_token(text) => None,
        Value::Array(items) if items.len() > MAX_ITEMS => None,
        Value::Array(items) => items.iter().map(|item| nodes(item, depth + 1)).sum(),
        Value::Object(members) if members.len() > MAX_MEMBERS || !members.keys().all(is_plain_key) => None,
        Value::Object(members) => members.values().map(|member| nodes(member, depth + 1)).sum(),
        _ => Some(0),
    };
    Some(inner? + 1)
}
