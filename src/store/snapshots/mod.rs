//! Snapshots of DSH's boot files.
