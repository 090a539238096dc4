//! Turn receipts: for each turn of a DSH session, a stored statement of what a validator made of it.
//!
//! events → [`transcript`] → [`request`] → [`bundled`] or an operator's [`validator`] → [`response`] → [`Receipt`].
//! [`observe`] runs that for a live DSH, and [`verify`] runs it again over the session log. The formats are those of
//! dsh-route-certificate.

mod artifacts;
mod audit;
mod bundled;
mod claim;
mod config;
mod issuer;
mod observer;
mod record;
mod request;
mod response;
mod shelf;
mod transcript;
mod validator;

pub use audit::{Checked, Standing, verify};
pub use bundled::{BadRequest, validate};
pub use observer::observe;
pub use record::{Outcome, Receipt, Source};
pub use request::{Harness, Subject};
pub use shelf::{DEFAULT_FOLDER, Shelf};
pub use transcript::HarnessReason;

use crate::digest;

const DIGEST_PREFIX: &str = "sha256:";

/// The digest of the concatenated parts, as receipts spell it.
fn digest_of<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = digest::Hasher::default();
    parts.into_iter().for_each(|part| hasher.update(part));
    spelled(&hasher.finish())
}

fn spelled(hex: &str) -> String {
    format!("{DIGEST_PREFIX}{hex}")
}

/// The hex digits of a well-formed digest.
fn hex_of(spelled: &str) -> Option<&str> {
    spelled.strip_prefix(DIGEST_PREFIX).filter(|hex| digest::is_well_formed(hex))
}

/// Whether `text` is 1 to `most` UTF-16 code units long, which is how the protocol measures strings.
fn fits(text: &str, most: usize) -> bool {
    (1..=most).contains(&text.encode_utf16().count())
}
