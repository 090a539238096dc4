//! Modes, links and process groups on Unix.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{getpgrp, setsid};

/// The variables that programs cannot do without, besides `PATH`.
pub const INHERITED: [&str; 0] = [];

pub fn mode(metadata: &Metadata) -> Option<u32> {
    Some(metadata.permissions().mode() & 0o777)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// The path that programs will report for `path`.
pub fn resolve(path: &Path) -> io::Result<std::path::PathBuf> {
    path.canonicalize()
}

/// Here a worker leaves the user's terminal by itself, in [`detach`].
pub fn hide_console(_: &mut std::process::Command) {}

/// Leaves the user's terminal, so that no probe can type into it and Ctrl-C reaches the runner alone.
pub fn detach() -> io::Result<()> {
    Ok(setsid().map(drop)?)
}

/// Ends this process and its children. After [`detach`] the group holds nothing else.
pub fn end_group() {
    let _ = killpg(getpgrp(), Signal::SIGKILL);
}
