//! A run's folder: the hash-chained [`Event`]s, the logs that they cite, and the [`Summary`] that follows from them.

mod chain;
mod event;
mod recorder;
mod redactor;
mod summary;
mod verify;

pub use event::{CaseResult, Event, GuardKind, Observation, Plan, Record, Sighting, Start, Status};
pub use recorder::Recorder;
pub use redactor::{Redactor, masked};
pub use summary::Summary;
pub use verify::verify;

/// The version of the format.
pub const VERSION: u32 = 1;

const EVENTS: &str = "events.jsonl";
const SUMMARY: &str = "run.json";
const SESSIONS: &str = "sessions";
