//! Named dangers that are no plain file change, as data.

use serde::Deserialize;

use crate::policy::Action;

/// The id of the rule for writing to a disk or a partition.
pub const DEVICE_WRITE: &str = "device-write";

/// The `rules` table of the config.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct UserRules {}

#[derive(Clone, Debug)]
pub struct Rule {
    pub id: String,
    pub verdict: Action,
    pub reason: String,
    pub alternative: String,
}

/// The built-in rules with the user's changes.
#[derive(Debug)]
pub struct Rules(Vec<Rule>);

impl Rules {
    pub fn new(_user: &UserRules) -> Self {
        Self(Vec::new())
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.0.iter().find(|rule| rule.id == id)
    }
}
