//! Locks between processes. The system frees one when its holder dies, so none is ever stale or taken over.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{attempting, private_file};
use crate::atomic;

const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// Held until dropped.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// How long to wait for a holder that is merely busy.
    pub(super) const PATIENCE: Duration = Duration::from_secs(5);

    /// Locks `<folder>/<name>.lock`, creating both if need be.
    pub fn take(folder: &Path, name: &str, patience: Duration) -> io::Result<Self> {
        let path = folder.join(format!("{name}.lock"));
        atomic::private_folder(folder).map_err(attempting("create", folder))?;
        let file = private_file().write(true).open(&path).map_err(attempting("open", &path))?;
        let started = Instant::now();
        let mut pause = Duration::from_micros(100);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(error)) => return Err(attempting("lock", &path)(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() >= patience => {
                    let cause = format!("{} is locked by another process that is still running", path.display());
                    return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
                }
                Err(TryLockError::WouldBlock) => {
                    std::thread::sleep(pause);
                    pause = LONGEST_PAUSE.min(pause * 2);
                }
            }
        }
    }
}
