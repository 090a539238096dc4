//! What the guard keeps on disk, in its state folder. [`Store`] is the way in.

mod alerts;
pub mod approvals;
mod journal;
mod lock;
mod outage;
pub mod snapshots;
pub mod trash;

use std::io;
use std::path::{Path, PathBuf};

pub use alerts::{Alert, Watch};
pub use journal::{Journal, Record, listing};
pub use lock::Lock;
pub use outage::Outage;

use crate::Home;

/// The state folder of one DSH home. Nothing is created until something is written.
#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    session: Option<String>,
}

impl Store {
    pub fn at(home: &Home) -> Self {
        Self { folder: home.state(), session: None }
    }

    /// The same store, with every journal record marked as that DSH session's.
    pub fn in_session(&self, session: &str) -> Self {
        Self { folder: self.folder.clone(), session: Some(session.to_owned()) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn journal(&self) -> Journal<'_> {
        Journal::of(self)
    }

    pub fn approvals(&self) -> approvals::Approvals<'_> {
        approvals::Approvals::of(self)
    }

    /// Takes the lock of that name, which is not re-entrant. Fails with `TimedOut` if a live process keeps it.
    pub fn lock(&self, name: &str) -> io::Result<Lock> {
        Lock::take(&self.folder, name, Lock::PATIENCE)
    }
}

/// Adds to an error what was being attempted, and on which file.
fn attempting<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> io::Error + 'a {
    move |error| io::Error::new(error.kind(), format!("cannot {action} {}: {error}", path.display()))
}

/// Options that create a file readable by its owner alone.
fn private_file() -> std::fs::OpenOptions {
    let mut options = std::fs::OpenOptions::new();
    options.create(true).read(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
