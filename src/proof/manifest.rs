//! What a drill declares: the system, the objects that it leaves, and the scenarios that it runs.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::{self, Document, Field};
use super::{Code, Error};
use crate::{confined, digest};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Role {
    Prestate,
    Checkpoint,
    Rescue,
    Restored,
    Rollback,
    Journal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    Recover,
    FailedApplyRollback,
    StalePlanRejection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Phase {
    Snapshot,
    Plan,
    Rescue,
    Apply,
    Rollback,
    Verify,
    Mutate,
    RejectStale,
}

pub(super) struct Object {
    pub id: String,
    pub role: Role,
    pub path: String,
    pub sha256: String,
    pub revision: String,
}

pub(super) struct Scenario {
    pub id: String,
    pub kind: Kind,
    pub expected_phases: Vec<Phase>,
    pub required_object_ids: Vec<String>,
    pub max_rto_ms: u64,
}

pub(super) struct Manifest {
    /// The digest of the bytes as they were given.
    pub sha256: String,
    /// With the keys that this program does not know, as are `scenarios_as_given`.
    pub system: Value,
    pub revision: String,
    pub objects: Vec<Object>,
    pub scenarios: Vec<Scenario>,
    pub scenarios_as_given: Value,
    name: String,
    text: String,
}

impl Manifest {
    pub(super) const MAX_BYTES: u64 = 8 << 20;

    pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let text = document::decode(name, bytes, Code::InvalidJson)?;
        let document = Document::parse(name, &text, 1, Code::InvalidJson)?;
        let root = document.root(Code::InvalidSchema);
        root.object()?;
        root.get("schemaVersion").version()?;
        let system = root.get("system");
        system.object()?;
        system.get("name").text()?;
        let revision = system.get("revision").text()?;

        let (mut object_ids, mut scenario_ids) = (HashSet::new(), HashSet::new());
        let objects = root.get("objects").list(|object| read_object(object, &mut object_ids))?;
        let listed = root.get("scenarios");
        let scenarios = listed.list(|scenario| read_scenario(scenario, &mut scenario_ids, &object_ids))?;
        listed.require(!scenarios.is_empty(), "is empty, so there is nothing to prove")?;
        Ok(Self {
            sha256: digest::of_bytes(bytes),
            system: system.value.clone(),
            revision,
            objects,
            scenarios,
            scenarios_as_given: listed.value.clone(),
            name: name.to_owned(),
            text,
        })
    }

    /// An error that points at the path of the object at `index`.
    pub(super) fn unreadable_object(&self, index: usize, error: &confined::Error) -> Error {
        match Document::parse(&self.name, &self.text, 1, Code::InvalidJson) {
            Ok(document) => path_error(&document.root(Code::InvalidSchema).get("objects").at(index).get("path"), error),
            Err(error) => error,
        }
    }
}

/// A string that no earlier item of its list has.
pub(super) fn unique(field: &Field, seen: &mut HashSet<String>) -> Result<String, Error> {
    let id = field.text()?;
    field.require(seen.insert(id.clone()), "repeats an earlier one")?;
    Ok(id)
}

fn path_error(path: &Field, error: &confined::Error) -> Error {
    path.error(Code::from(error), format_args!("({}) {error}", path.value))
}

fn read_object(object: &Field, ids: &mut HashSet<String>) -> Result<Object, Error> {
    object.object()?;
    let (path, sha256) = (object.get("path"), object.get("sha256"));
    let read = Object {
        id: unique(&object.get("id"), ids)?,
        role: object.get("role").choice()?,
        path: path.text()?,
        sha256: sha256.text()?,
        revision: object.get("revision").text()?,
    };
    sha256.require(digest::is_well_formed(&read.sha256), "must be 64 lowercase hex digits")?;
    confined::normalize(Path::new(&read.path)).map_err(|error| path_error(&path, &error))?;
    Ok(read)
}

fn read_scenario(scenario: &Field, ids: &mut HashSet<String>, object_ids: &HashSet<String>) -> Result<Scenario, Error> {
    scenario.object()?;
    let phases = scenario.get("expectedPhases");
    let read = Scenario {
        id: unique(&scenario.get("id"), ids)?,
        kind: scenario.get("kind").choice()?,
        expected_phases: phases.list(|phase| phase.choice())?,
        required_object_ids: scenario.get("requiredObjectIds").list(|required| {
            let id = required.text()?;
            required.require(object_ids.contains(&id), "names no declared object").map(|()| id)
        })?,
        max_rto_ms: scenario.get("maxRtoMs").integer(0)?,
    };
    phases.require(!read.expected_phases.is_empty(), "must not be empty")?;
    Ok(read)
}
