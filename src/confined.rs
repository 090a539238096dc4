//! Reads and writes beneath an open folder.
//!
//! Every path is resolved from the folder's handle, so swapping an ancestor for a link cannot lead outside it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};

/// Why a path beneath a [`Folder`] could not be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("leads outside its root folder")]
    Escapes,
    #[error("is a symbolic link")]
    Symlink,
    #[error("is not a regular file")]
    NotAFile,
    #[error("is larger than {0} bytes")]
    Oversize(u64),
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // cap-std reports an escape as a refusal that did not come from the system.
        let escapes = error.kind() == io::ErrorKind::PermissionDenied && error.raw_os_error().is_none();
        if escapes { Self::Escapes } else { Self::Io(error) }
    }
}

impl Error {
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Io(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory))
    }
}

/// `path` without `.` and `..`, if it is relative and does not climb out of its root.
pub fn normalize(path: &Path) -> Result<PathBuf, Error> {
    let mut inside = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => inside.push(name),
            Component::CurDir => {}
            Component::ParentDir if inside.pop() => {}
            _ => return Err(Error::Escapes),
        }
    }
    Ok(if inside.as_os_str().is_empty() { PathBuf::from(".") } else { inside })
}

/// An open folder. Links among a path's parents are followed while they stay inside; its last part may not be one.
pub struct Folder(Dir);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(path, cap_std::ambient_authority()).map(Self)
    }

    /// Opens a regular file for reading.
    pub fn file(&self, path: &Path) -> Result<File, Error> {
        let path = normalize(path)?;
        let kind = self.0.symlink_metadata(&path)?.file_type();
        if !kind.is_file() {
            return Err(if kind.is_symlink() { Error::Symlink } else { Error::NotAFile });
        }
        let mut options = OpenOptions::new();
        // A pipe swapped in since the look above must not block the open.
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        let file = self.0.open_with(&path, options.read(true))?.into_std();
        if file.metadata()?.is_file() { Ok(file) } else { Err(Error::NotAFile) }
    }

    /// The content of a regular file of at most `limit` bytes.
    pub fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.file(path)?.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit { Err(Error::Oversize(limit)) } else { Ok(bytes) }
    }

    /// `path` with its links resolved, still relative to this folder.
    pub fn real_path(&self, path: &Path) -> Result<PathBuf, Error> {
        Ok(self.0.canonicalize(normalize(path)?)?)
    }

    /// Opens a folder beneath this one, creating it and its parents if need be.
    pub fn create_folder(&self, path: &Path) -> Result<Self, Error> {
        let path = normalize(path)?;
        match self.0.symlink_metadata(&path).map_err(Error::from) {
            Ok(found) if found.is_symlink() => return Err(Error::Symlink),
            Ok(_) => {}
            Err(error) if error.is_missing() => self.0.create_dir_all(&path)?,
            Err(error) => return Err(error),
        }
        Ok(Self(self.0.open_dir(&path)?))
    }

    /// Replaces the file `name` in this folder. A crash leaves the old content or the new.
    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let staged = format!(".{name}.{:016x}.tmp", fastrand::u64(..));
        let mut file = self.0.open_with(&staged, OpenOptions::new().write(true).create_new(true))?;
        let written = file.write_all(bytes).and_then(|()| file.sync_all());
        drop(file);
        written.and_then(|()| self.0.rename(&staged, &self.0, name)).inspect_err(|_| {
            let _ = self.0.remove_file(&staged);
        })
    }
}
