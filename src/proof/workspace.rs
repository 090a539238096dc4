//! Inspecting and verifying a drill whose files lie in one folder.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::events::Events;
use super::findings::{self, Judged};
use super::manifest::{Manifest, Role};
use super::{Code, Error, SCHEMA_VERSION};
use crate::confined::{self, Folder};
use crate::{canonical, digest};

/// The folder that every path of a drill is relative to, and that none may leave.
pub struct Workspace(Folder);

/// The outcome of [`Workspace::verify`].
pub struct Verification {
    pub is_verified: bool,
    /// The stored report, plus `artifact`, which says where it is.
    pub report: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum ObjectStatus {
    Current,
    Stale,
    Missing,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HashedObject<'a> {
    id: &'a str,
    role: Role,
    revision: &'a str,
    expected_sha256: &'a str,
    actual_sha256: Option<String>,
    status: ObjectStatus,
}

impl Workspace {
    pub fn open(root: &Path) -> Result<Self, Error> {
        Folder::open(root).map(Self).map_err(|error| Error::of_path(&root.to_string_lossy(), error))
    }

    /// Checks a manifest and says what it declares.
    pub fn inspect(&self, manifest_path: &str) -> Result<Value, Error> {
        let manifest = self.manifest(manifest_path)?;
        let objects = manifest.objects.iter().map(|object| {
            json!({"id": object.id, "role": object.role, "revision": object.revision, "expectedSha256": object.sha256})
        });
        Ok(json!({
            "schemaVersion": SCHEMA_VERSION,
            "operation": "inspect",
            "readOnly": true,
            "system": manifest.system,
            "manifestSha256": manifest.sha256,
            "objects": objects.collect::<Vec<_>>(),
            "scenarios": manifest.scenarios_as_given,
        }))
    }

    /// Judges a drill and stores the report in `artifact_dir`. After an error in the inputs nothing is written.
    pub fn verify(&self, manifest_path: &str, events_path: &str, artifact_dir: &str) -> Result<Verification, Error> {
        let manifest = self.manifest(manifest_path)?;
        let events = Events::parse(events_path, &self.read(events_path, Events::MAX_BYTES)?, &manifest)?;
        let objects = (0..manifest.objects.len()).map(|index| self.hash_object(&manifest, index));
        let objects = objects.collect::<Result<Vec<_>, _>>()?;
        let scenarios = findings::judge(&manifest, &events);

        let ids = |status| objects.iter().filter(|object| object.status == status).map(|object| object.id).collect();
        let (missing, stale): (Vec<_>, Vec<_>) = (ids(ObjectStatus::Missing), ids(ObjectStatus::Stale));
        let is_verified = missing.is_empty() && stale.is_empty() && scenarios.iter().all(Judged::is_verified);
        let mut report = json!({
            "schemaVersion": SCHEMA_VERSION,
            "operation": "verify",
            "readOnlyRecovery": true,
            "system": manifest.system,
            "inputs": {"manifestSha256": manifest.sha256, "eventsSha256": events.sha256},
            "status": if is_verified { "verified" } else { "failed" },
            "disclosure": {"missingObjectIds": missing, "staleObjectIds": stale},
            "objects": objects,
            "scenarios": scenarios,
        });
        report["artifact"] = self.store(artifact_dir, canonical::pretty(&report).as_bytes())?;
        Ok(Verification { is_verified, report })
    }

    fn manifest(&self, path: &str) -> Result<Manifest, Error> {
        Manifest::parse(path, &self.read(path, Manifest::MAX_BYTES)?)
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>, Error> {
        self.0.read(&inside(path)?, limit).map_err(|error| Error::of_path(path, error))
    }

    fn hash_object<'a>(&self, manifest: &'a Manifest, index: usize) -> Result<HashedObject<'a>, Error> {
        let object = &manifest.objects[index];
        let hashed = self.0.file(Path::new(&object.path)).and_then(|file| Ok(digest::of_reader(file)?));
        let (status, actual_sha256) = match hashed {
            Ok(actual) if actual == object.sha256 => (ObjectStatus::Current, Some(actual)),
            Ok(actual) => (ObjectStatus::Stale, Some(actual)),
            Err(error) if error.is_missing() => (ObjectStatus::Missing, None),
            Err(error) => return Err(manifest.unreadable_object(index, &error)),
        };
        let (id, revision, expected_sha256) = (&object.id, &object.revision, &object.sha256);
        Ok(HashedObject { id, role: object.role, revision, expected_sha256, actual_sha256, status })
    }

    /// Writes the report under the name of its digest, reads it back, and describes it.
    fn store(&self, artifact_dir: &str, report: &[u8]) -> Result<Value, Error> {
        let folder_path = inside(artifact_dir)?;
        let sha256 = digest::of_bytes(report);
        let name = format!("recovery-proof-{sha256}.json");
        let read_back = self.0.create_folder(&folder_path).and_then(|folder| {
            folder.write(&name, report)?;
            Ok(digest::of_reader(folder.file(Path::new(&name))?)?)
        });
        let parts = folder_path.iter().filter(|part| *part != ".").map(|part| part.to_string_lossy() + "/");
        let path = parts.collect::<String>() + &name;
        if read_back.map_err(|error| Error::of_path(artifact_dir, error))? != sha256 {
            return Err(Error::new(
                Code::WriteVerifyFailed,
                format!("{path}: what was read back is not what was written"),
            ));
        }
        Ok(json!({"path": path, "sha256": sha256, "bytes": report.len(), "verifiedByReadBack": true}))
    }
}

fn inside(path: &str) -> Result<PathBuf, Error> {
    if path.is_empty() {
        return Err(Error::new(Code::UnsafePath, "a path is empty"));
    }
    confined::normalize(Path::new(path)).map_err(|_| {
        Error::new(Code::UnsafePath, format!("{path}: must be relative to the workspace root, and stay inside it"))
    })
}
