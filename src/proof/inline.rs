//! The checks that need no files, for callers that must not reach any. Objects are named but never hashed.

use serde_json::{Value, json};

use super::events::Events;
use super::findings::{self, Judged};
use super::manifest::Manifest;
use super::{Code, Error, SCHEMA_VERSION};

/// The most that either text may hold.
pub const MAX_BYTES: usize = 1 << 20;

pub fn inspect(manifest_json: &str) -> Result<Value, Error> {
    let manifest = read_manifest(manifest_json)?;
    Ok(json!({
        "schemaVersion": SCHEMA_VERSION,
        "operation": "inspect-inline-manifest",
        "proofOnly": true,
        "filesystemAccess": false,
        "manifestSha256": manifest.sha256,
        "system": manifest.system,
        "objectCount": manifest.objects.len(),
        "scenarios": manifest.scenarios_as_given,
    }))
}

pub fn verify(manifest_json: &str, events_jsonl: &str) -> Result<Value, Error> {
    let manifest = read_manifest(manifest_json)?;
    let events = Events::parse("eventsJsonl", bounded("eventsJsonl", events_jsonl)?, &manifest)?;
    let scenarios = findings::judge(&manifest, &events);
    let object_ids: Vec<_> = manifest.objects.iter().map(|object| &object.id).collect();
    Ok(json!({
        "schemaVersion": SCHEMA_VERSION,
        "operation": "verify-inline-evidence",
        "proofOnly": true,
        "filesystemAccess": false,
        "objectContentVerification": "not-performed",
        "inputs": {"manifestSha256": manifest.sha256, "eventsSha256": events.sha256},
        "eventCount": events.by_scenario.iter().map(Vec::len).sum::<usize>(),
        "status": if scenarios.iter().all(Judged::is_verified) { "structurally-verified" } else { "failed" },
        "disclosure": {"objectHashesDeclaredButNotDereferenced": object_ids},
        "scenarios": scenarios,
    }))
}

fn read_manifest(text: &str) -> Result<Manifest, Error> {
    Manifest::parse("manifestJson", bounded("manifestJson", text)?)
}

fn bounded<'a>(name: &str, text: &'a str) -> Result<&'a [u8], Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::new(Code::InvalidInput, format!("{name}: is larger than {MAX_BYTES} bytes")));
    }
    Ok(text.as_bytes())
}
