//! Makes observations fit to commit: this machine's paths become placeholders, and secrets are masked.

use std::path::Path;

use dsh_accept::secrets;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::scenario::{SECRET, map_strings};
use crate::world::{Place, slashed};

const SECRET_PLACEHOLDER: &str = "{{secret}}";

pub struct Redactor(Vec<(String, &'static str)>);

impl Redactor {
    pub fn new(place: &Place, dsh: Option<&Path>) -> Self {
        let (world, host) = (place.world(), place.host());
        let paths =
            [(&*world, "{{world}}"), (&host, "{{host}}"), (&place.guard, "{{guard}}"), (&place.accept, "{{accept}}")];
        let mut spellings = vec![(SECRET.to_owned(), SECRET_PLACEHOLDER)];
        for (path, placeholder) in paths.into_iter().chain(dsh.map(|dsh| (dsh, "{{dsh}}"))) {
            let native = path.display().to_string();
            // On Windows a path also appears with forward slashes, and escaped inside the JSON of a journal line.
            spellings
                .extend([native.replace('\\', r"\\"), slashed(path), native].map(|spelling| (spelling, placeholder)));
        }
        spellings.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
        spellings.dedup();
        Self(spellings)
    }

    pub fn apply<T: Serialize + DeserializeOwned>(&self, value: &T) -> T {
        let redact = |text: &str| {
            let placed = self.0.iter().fold(text.to_owned(), |text, (spelling, placeholder)| {
                if text.contains(spelling) { text.replace(spelling, placeholder) } else { text }
            });
            // The scenario's own secret stays visible as such, or no scenario could tell whether the guard leaked it.
            Ok(Vec::from_iter(placed.split(SECRET_PLACEHOLDER).map(secrets::mask)).join(SECRET_PLACEHOLDER))
        };
        map_strings(value, &redact).expect("no name of a field or variant is a path or a secret")
    }
}

/// `value` with its secrets masked.
pub fn masked<T: Serialize + DeserializeOwned>(value: &T) -> T {
    Redactor(Vec::new()).apply(value)
}
