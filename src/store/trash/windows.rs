//! What copying and moving files needs from Windows, which has no modes and lets a copy inherit its owner.

use std::fs::{self, FileTimes, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::path::Path;

const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;

pub fn mode(_: &Metadata) -> Option<u32> {
    None
}

pub fn set_mode(_: &Path, _: Option<u32>) -> io::Result<()> {
    Ok(())
}

pub fn open_up(_: &Path, _: &Metadata) -> io::Result<()> {
    Ok(())
}

pub fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}

pub fn has_other_names(_: &Metadata) -> bool {
    false
}

pub fn copy_owner(_: &Metadata, _: &Path) {}

pub fn copy_attributes(source: &Metadata, to: &Path) -> io::Result<()> {
    OpenOptions::new()
        .access_mode(FILE_WRITE_ATTRIBUTES)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(to)?
        .set_times(FileTimes::new().set_modified(source.modified()?))?;
    fs::set_permissions(to, source.permissions())
}

/// Recreates a link. A junction becomes a link to a folder.
pub fn copy_special(from: &Path, source: &Metadata, to: &Path) -> io::Result<()> {
    let target = fs::read_link(from)?;
    if source.file_type().is_symlink_dir() { symlink_dir(target, to) } else { symlink_file(target, to) }
}

/// Flushing needs write access, which a read-only file does not give.
pub fn sync_file(path: &Path) -> io::Result<()> {
    if path.metadata()?.permissions().readonly() {
        return Ok(());
    }
    OpenOptions::new().write(true).open(path)?.sync_all()
}

pub fn sync_file_system(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}
