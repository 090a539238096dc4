//! What the guard keeps on disk.

pub mod snapshots;
pub mod trash;
