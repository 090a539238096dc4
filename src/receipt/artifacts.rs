//! Files that a turn's events name, hashed beneath the folders that the operator allows.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::canonical::whole_number;
use crate::confined::{self, Folder};
use crate::digest;

const MAX_NAME: usize = 1024;
const MAX_MEDIA_TYPE: usize = 256;

/// A file as an event names it.
pub(super) struct Mention {
    event_seq: u64,
    path: PathBuf,
    name: String,
    media_type: String,
    /// Named by `data.path`, which many events have without meaning an artifact.
    is_incidental: bool,
}

impl Mention {
    pub(super) fn all_in(event_seq: u64, data: &Value) -> impl Iterator<Item = Self> {
        let key = ["artifacts", "artifact", "path"].into_iter().find(|key| !data[key].is_null());
        let entries =
            key.map_or(&[][..], |key| data[key].as_array().map_or(std::slice::from_ref(&data[key]), Vec::as_slice));
        entries.iter().filter_map(move |entry| {
            let text = |key, most| entry[key].as_str().filter(|text| super::fits(text, most)).map(str::to_owned);
            let name = text("name", MAX_NAME).or_else(|| text("logicalName", MAX_NAME));
            Some(Self {
                event_seq,
                path: entry.as_str().or(entry["path"].as_str())?.into(),
                name: name.unwrap_or_else(|| format!("artifact-{event_seq}")),
                media_type: text("mediaType", MAX_MEDIA_TYPE).unwrap_or_else(|| "application/octet-stream".to_owned()),
                is_incidental: key == Some("path"),
            })
        })
    }

    pub(super) fn counts(&self, roots: &[PathBuf]) -> bool {
        !self.is_incidental || self.beneath(roots).is_some()
    }

    /// The file's descriptor in a request: its digest, or why it was not read.
    pub(super) fn describe(&self, roots: &[PathBuf], max_bytes: u64) -> Value {
        let (name, seq) = (&self.name, self.event_seq);
        match self.hash(roots, max_bytes) {
            Ok(Hashed { size, sha256, real_path }) => json!({
                "name": name,
                "eventSeq": seq,
                "size": size,
                "sha256": super::spelled(&sha256),
                "mediaType": self.media_type,
                "handle": format!("artifact:{}", digest::of_bytes(real_path.as_os_str().as_encoded_bytes())),
            }),
            Err(Omission { reason, size }) => {
                json!({"name": name, "eventSeq": seq, "omitted": true, "reason": format!("artifact_{reason}"), "size": size})
            }
        }
    }

    /// The real path of the root that holds the file, and the file's path from there.
    fn beneath(&self, roots: &[PathBuf]) -> Option<(PathBuf, &Path)> {
        roots.iter().find_map(|root| {
            let real = root.canonicalize().unwrap_or_else(|_| root.clone());
            let inside = self.path.strip_prefix(root).or_else(|_| self.path.strip_prefix(&real)).ok()?;
            Some((real, inside))
        })
    }

    fn hash(&self, roots: &[PathBuf], max_bytes: u64) -> Result<Hashed, Omission> {
        if !self.path.is_absolute() {
            return Err("path_not_absolute".into());
        }
        let (root, inside) = self.beneath(roots).ok_or("outside_allowlist")?;
        let folder = Folder::open(&root)?;
        let file = folder.file(inside)?;
        let before = file.metadata()?;
        let size = before.len();
        if size > max_bytes {
            return Err(Omission { reason: "oversize", size: Some(size) });
        }
        let sha256 = digest::of_reader(Read::take(&file, size))?;
        if has_changed(&file, &before)? {
            return Err(Omission { reason: "race_detected", size: Some(size) });
        }
        Ok(Hashed { size, sha256, real_path: root.join(folder.real_path(inside)?) })
    }
}

fn has_changed(file: &File, before: &Metadata) -> io::Result<bool> {
    let after = file.metadata()?;
    Ok(after.len() != before.len() || after.modified()? != before.modified()?)
}

struct Hashed {
    size: u64,
    sha256: String,
    real_path: PathBuf,
}

struct Omission {
    reason: &'static str,
    size: Option<u64>,
}

impl From<&'static str> for Omission {
    fn from(reason: &'static str) -> Self {
        Self { reason, size: None }
    }
}

impl From<confined::Error> for Omission {
    fn from(error: confined::Error) -> Self {
        Self::from(match error {
            confined::Error::Escapes => "outside_allowlist",
            confined::Error::NotAFile => "not_regular_file",
            _ if error.is_missing() => "missing",
            _ => "symlink_or_unopenable",
        })
    }
}

impl From<io::Error> for Omission {
    fn from(error: io::Error) -> Self {
        confined::Error::from(error).into()
    }
}

pub(super) fn is_omitted(descriptor: &Value) -> bool {
    descriptor["omitted"] == true
}

pub(super) fn is_well_formed(descriptor: &Value) -> bool {
    let is_text = |key, most| descriptor[key].as_str().is_some_and(|text| super::fits(text, most));
    let is_count = |key| whole_number(&descriptor[key]).is_some();
    let is_digest = |key, prefix| {
        descriptor[key].as_str().and_then(|text| text.strip_prefix(prefix)).is_some_and(digest::is_well_formed)
    };
    let has_content = if is_omitted(descriptor) {
        is_text("reason", MAX_NAME) && (descriptor["size"].is_null() || is_count("size"))
    } else {
        is_count("size")
            && is_digest("sha256", super::DIGEST_PREFIX)
            && is_digest("handle", "artifact:")
            && is_text("mediaType", MAX_MEDIA_TYPE)
    };
    is_text("name", MAX_NAME) && is_count("eventSeq") && has_content
}
