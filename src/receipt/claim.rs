//! The right to run the validator for one receipt, so that two instances of DSH do not both run it.
//!
//! A claim saves work and no more: of two receipts for one key, the first written stays.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::canonical;

/// Given up when dropped.
pub(super) struct Claim {
    path: PathBuf,
    text: String,
}

impl Claim {
    /// Takes the claim at `path`, unless another was made less than `stale` ago.
    pub(super) fn try_take(path: &Path, stale: Duration) -> io::Result<Option<Self>> {
        let token = format!("{:032x}", fastrand::u128(..));
        let age = fs::metadata(path).and_then(|held| held.modified()).ok().and_then(|made| made.elapsed().ok());
        if age.is_some_and(|age| age > stale) {
            // Of those who find it stale, only one can rename it.
            let retired = path.with_extension(format!("stale-{token}"));
            let _ = fs::rename(path, &retired).and_then(|()| fs::remove_file(&retired));
        }
        let mut file = match File::create_new(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(None),
            created => created?,
        };
        let now = jiff::Timestamp::now().as_millisecond();
        let text = canonical::compact(&json!({"createdAtMs": now, "pid": std::process::id(), "token": token})) + "\n";
        file.write_all(text.as_bytes())?;
        Ok(Some(Self { path: path.to_owned(), text }))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if fs::read_to_string(&self.path).is_ok_and(|held| held == self.text) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
