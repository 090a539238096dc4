//! Modes, links and process trees on Windows.

use std::fs::Metadata;
use std::io;
use std::os::windows::fs::{symlink_dir, symlink_file};
use std::path::Path;
use std::process::Command;

/// The variables that programs cannot do without, besides `PATH`.
pub const INHERITED: [&str; 6] = ["SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "ProgramFiles"];

pub fn mode(_: &Metadata) -> Option<u32> {
    None
}

pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    let is_folder = path.parent().is_some_and(|parent| parent.join(target).is_dir());
    if is_folder { symlink_dir(target, path) } else { symlink_file(target, path) }
}

/// The path that programs will report for `path`. Few of them accept a canonical one, which starts with `\\?\`.
pub fn resolve(path: &Path) -> io::Result<std::path::PathBuf> {
    std::path::absolute(path)
}

pub fn detach() -> io::Result<()> {
    Ok(())
}

/// Ends this process and its children.
pub fn end_group() {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &std::process::id().to_string()]).output();
}
