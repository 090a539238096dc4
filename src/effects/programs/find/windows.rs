//! Windows keeps none of Unix's numbers about a file, so tests of them stay undecided.

use std::fs::Metadata;

pub(super) fn number(_: &Metadata, _name: &str) -> Option<u64> {
    None
}

pub(super) fn user_id(_name: &str) -> Option<u64> {
    None
}
