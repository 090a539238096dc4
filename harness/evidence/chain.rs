//! Lines that each carry the hash of themselves and of all before them.
//!
//! A line is `{"hash":"H",` and the rest of a JSON object. H is the SHA-256 of the previous H and that rest.

use anyhow::{Context, Result, ensure};
use dsh_accept::digest::Hasher;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Default)]
pub struct Chain {
    /// The hash of the last line, or empty before the first.
    pub head: String,
}

impl Chain {
    /// The next line, with its newline.
    pub fn append(&mut self, record: &impl Serialize) -> Result<String> {
        let object = serde_json::to_string(record)?;
        let rest = &object[1..];
        self.advance(rest);
        Ok(format!("{{\"hash\":\"{}\",{rest}\n", self.head))
    }

    /// Reads the next line, given with its newline.
    pub fn follow<T: DeserializeOwned>(&mut self, line: &[u8]) -> Result<T> {
        let line = str::from_utf8(line).context("the line is not text")?;
        let line = line.strip_suffix('\n').context("the line is cut short")?;
        let parts = line.strip_prefix("{\"hash\":\"").and_then(|line| line.split_once("\","));
        let (hash, rest) = parts.context("the line has no hash")?;
        self.advance(rest);
        ensure!(
            hash == self.head,
            "the hash does not match: this line was changed, or one was added or removed before it"
        );
        serde_json::from_str(&format!("{{{rest}")).context("the line is no record that this release knows")
    }

    fn advance(&mut self, rest: &str) {
        let mut hasher = Hasher::default();
        hasher.update(&self.head);
        hasher.update(rest);
        self.head = hasher.finish();
    }
}
