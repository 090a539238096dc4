//! The trash, snapshots, install and the boot check, through the real binary and the public API.

mod check;
#[cfg(target_os = "linux")]
mod crashes;
mod install;
mod saving;
mod snapshots;
mod stored;
mod trash;
mod world;
