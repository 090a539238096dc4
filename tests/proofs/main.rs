//! Recovery proofs, turn receipts and replay, through the two binaries.

mod audit;
mod drills;
#[cfg(unix)]
#[path = "../common/guide.rs"]
mod guide;
#[cfg(unix)]
mod guides;
mod logs;
mod mcp;
mod observer;
mod receipts;
#[cfg(unix)]
mod replay;
#[cfg(unix)]
mod rows;
mod support;
#[cfg(unix)]
mod validators;
