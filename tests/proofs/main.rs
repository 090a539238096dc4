//! Recovery proofs, turn receipts and replay, through the two binaries.

mod audit;
mod drills;
mod logs;
mod mcp;
mod observer;
mod receipts;
mod support;
#[cfg(unix)]
mod validators;
