//! Recovery proofs: does the evidence that a recovery drill left bear out its manifest?
//!
//! The verifier only reads, apart from its report. [`Workspace`] works on files and hashes the objects; [`inline`]
//! takes text and touches no file. Formats and reports are those of dsh-recovery-proof.

mod document;
mod error;
mod events;
mod findings;
pub mod inline;
mod manifest;
mod workspace;

pub use error::{Code, Error};
pub use workspace::{Verification, Workspace};

const SCHEMA_VERSION: u64 = 1;
