//! The output folder: `receipts/<key>.json`, and `turns/`, which leads from a turn to its receipt.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::record::Receipt;
use super::request::Request;
use super::transcript::Transcript;
use crate::{atomic, canonical, digest, text};

/// The output folder's name inside a profile, unless the row names another.
pub const DEFAULT_FOLDER: &str = ".route-certificate";

const PIN_VERSION: u32 = 1;

/// What went into a turn's request besides its events, as it was first seen.
///
/// Files change, so hashing the artifacts again would give one turn a second key. The pin also spares a catch-up from
/// hashing the whole session for each turn that already has its receipt.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pin {
    version: u32,
    pub idempotency_key: String,
    pub policy_id: String,
    pub artifacts: Vec<Value>,
}

/// A folder of receipts.
#[derive(Clone, Debug)]
pub struct Shelf(PathBuf);

impl Shelf {
    /// The shelf in a row's `outputDir`. The `receipts` folder inside one names it too.
    pub fn at(folder: &Path) -> Self {
        let is_inner = folder.ends_with("receipts") && !folder.join("receipts").is_dir();
        Self(folder.parent().filter(|_| is_inner).unwrap_or(folder).to_owned())
    }

    pub(super) fn create(folder: PathBuf) -> io::Result<Self> {
        let shelf = Self(folder);
        shelf.prepare().map(|()| shelf)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Every receipt's file, with what it holds or why it cannot be read.
    pub fn receipts(&self) -> io::Result<Vec<(PathBuf, io::Result<Receipt>)>> {
        let mut paths =
            fs::read_dir(self.0.join("receipts"))?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        Ok(paths.into_iter().map(|path| (path.clone(), read(&path))).collect())
    }

    /// Makes the folders, which somebody may have cleared away since the last turn.
    pub(super) fn prepare(&self) -> io::Result<()> {
        ["receipts", "turns"].iter().try_for_each(|name| atomic::private_folder(&self.0.join(name)))
    }

    pub(super) fn receipt_path(&self, key: &str) -> PathBuf {
        self.0.join("receipts").join(format!("{}.json", super::hex_of(key).unwrap_or("malformed")))
    }

    pub(super) fn receipt(&self, key: &str) -> io::Result<Option<Receipt>> {
        if_present(read(&self.receipt_path(key)))
    }

    /// Stores `receipt` unless its key has one, and returns the one that is stored.
    pub(super) fn add(&self, receipt: Receipt) -> io::Result<Receipt> {
        let path = self.receipt_path(&receipt.idempotency_key);
        if atomic::create(&path, receipt.to_text().as_bytes())? { Ok(receipt) } else { read(&path) }
    }

    pub(super) fn replace(&self, receipt: Receipt) -> io::Result<Receipt> {
        atomic::write(&self.receipt_path(&receipt.idempotency_key), receipt.to_text().as_bytes()).map(|()| receipt)
    }

    pub(super) fn remove(&self, key: &str) -> io::Result<()> {
        if_present(fs::remove_file(self.receipt_path(key))).map(drop)
    }

    /// The place of the pin for the turn with which `transcript` ends.
    pub(super) fn pin_file(&self, session_id: &str, transcript: &Transcript, policy_digest: &str) -> PinFile {
        let turn = format!("{session_id}\n{}\n{policy_digest}", transcript.prefix_digest());
        PinFile(self.0.join("turns").join(digest::of_bytes(turn.as_bytes()) + ".json"))
    }
}

pub(super) struct PinFile(PathBuf);

impl PinFile {
    pub(super) fn read(&self) -> io::Result<Option<Pin>> {
        match if_present(read::<Pin>(&self.0))? {
            Some(pin) if pin.version != PIN_VERSION => Err(unreadable(&self.0, "it is of a later version")),
            pin => Ok(pin),
        }
    }

    /// Returns false if the turn was pinned already.
    pub(super) fn create(&self, request: &Request) -> io::Result<bool> {
        let (policy_id, artifacts) = (request.policy.policy_id.clone(), request.artifacts.clone());
        let pin = Pin { version: PIN_VERSION, idempotency_key: request.key(), policy_id, artifacts };
        atomic::create(&self.0, (canonical::compact(&json!(pin)) + "\n").as_bytes())
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    serde_json::from_str(&text::read(path)?).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("cannot read {}: {cause}", path.display()))
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
