//! The trash: what was deleted, and copies of what a call was about to destroy, each under an id that undoes it.
//!
//! Every operation holds the trash's lock, settles first what a killed process left, and journals itself.

mod copy;
mod delete;
mod entry;
pub(crate) mod id;
mod index;
mod moves;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(super) mod os;
pub(crate) mod paths;
pub(super) mod pending;
mod retention;
mod save;
pub(super) mod time;
pub(super) mod tree;
mod undo;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::HumanBytes;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

pub use delete::Preview;
pub use entry::{Entry, Item, Kind, Listing};
use index::Index;
use paths::shown;
pub use save::{Fate, Target};
pub use undo::Undone;

use super::{Lock, Store};
use crate::Home;

/// Nothing younger than this is dropped to make room.
pub(super) const GRACE: SignedDuration = SignedDuration::from_hours(24);

/// Who asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum By {
    Agent,
    #[default]
    User,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("invalid-id: {0:?} is not a trash id")]
    InvalidId(String),
    #[error("not-found: the trash has no entry {0}")]
    NotFound(String),
    #[error("not-found: {} does not exist", shown(.0))]
    Missing(PathBuf),
    #[error("{} cannot go to the trash: {why}", shown(path))]
    Refused { path: PathBuf, why: &'static str },
    #[error(
        "the trash is full: it holds {} of at most {}, and this needs {} or more. A person can run \
         `dsh-guard trash --empty`, or raise maxTrashBytes in config.toml",
        HumanBytes(*held), HumanBytes(*cap), HumanBytes(*needed)
    )]
    Full { held: u64, needed: u64, cap: u64 },
    #[error("nothing records where {0} came from; a person can run `dsh-guard undo {0} --to PATH`")]
    NoOrigin(String),
    #[error("a link now leads {} somewhere else, so only a person can undo this, with `dsh-guard undo`", shown(.0))]
    Diverted(PathBuf),
    #[error("{} exists already", shown(.0))]
    Occupied(PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The trash of one DSH home.
#[derive(Clone, Debug)]
pub struct Trash {
    store: Store,
}

impl Trash {
    pub fn at(home: &Home) -> Self {
        Self { store: Store::at(home) }
    }

    /// The same trash, with journal records marked as that DSH session's.
    pub fn in_session(&self, session: &str) -> Self {
        Self { store: self.store.in_session(session) }
    }

    /// The newest `limit` entries, newest first.
    pub fn list(&self, limit: usize) -> Result<Listing, Error> {
        if self.count()? == 0 {
            return Ok(Listing::default());
        }
        self.tidy()?;
        let index = Index::open(self)?;
        let entries = index.cards.iter().rev().take(limit).map(|card| index.read(card)).collect();
        Ok(Listing { entries, total: index.cards.len() })
    }

    /// One entry, with the paths that undoing it would write to.
    pub fn entry(&self, id: &str) -> Result<Entry, Error> {
        let index = self.open_for(id)?;
        Ok(index.read(index.card(id)?))
    }

    /// How many entries there are. This does not wait for an operation under way.
    pub fn count(&self) -> Result<usize, Error> {
        self.recover()?;
        Ok(id::names_in(&self.folder())?.iter().filter(|name| id::is_valid(name)).count())
    }

    /// Finishes or undoes whatever a killed process left half done. Every other method does this first.
    pub fn recover(&self) -> Result<(), Error> {
        if self.store.is_abandoned(&self.work(), "trash")? {
            Index::open(self)?;
        }
        Ok(())
    }

    /// The folder that holds each entry under its id.
    pub fn folder(&self) -> PathBuf {
        self.store.folder().join("trash")
    }

    /// Holds a card per entry.
    fn cards(&self) -> PathBuf {
        self.store.folder().join("trash-info")
    }

    /// Holds only what is unfinished, so it is empty whenever the lock is free and nothing has crashed.
    fn work(&self) -> PathBuf {
        self.store.folder().join("trash-work")
    }

    /// Holds what has left the trash and is yet to be erased.
    fn expired(&self) -> PathBuf {
        self.store.folder().join("trash-expired")
    }

    /// The index, if `id` could be in it. A bad id creates nothing.
    fn open_for(&self, id: &str) -> Result<Index<'_>, Error> {
        if !id::is_valid(id) {
            return Err(Error::InvalidId(id.to_owned()));
        }
        if !self.folder().exists() {
            return Err(Error::NotFound(id.to_owned()));
        }
        Index::open(self)
    }

    fn own(&self) -> io::Result<Own> {
        let state = self.store.folder();
        Ok(Own {
            folders: [paths::real(state)?, paths::real(&self.folder())?],
            links: state.ancestors().filter(|path| path.is_symlink()).map(paths::beside).collect::<io::Result<_>>()?,
        })
    }
}

/// Where the state folder and the trash really are, and the links that lead there.
struct Own {
    folders: [PathBuf; 2],
    links: Vec<PathBuf>,
}

impl Own {
    fn refuse(&self, located: &Path) -> Result<(), Error> {
        let why = if self.folders.iter().any(|folder| located.starts_with(folder)) {
            "it is the guard's own state"
        } else if self.folders.iter().chain(&self.links).any(|own| own.starts_with(located)) {
            "it holds the trash"
        } else {
            return Ok(());
        };
        Err(Error::Refused { path: located.to_owned(), why })
    }
}

impl Store {
    /// Whether a work folder holds something while no live process holds its lock.
    pub(super) fn is_abandoned(&self, work: &Path, lock: &str) -> io::Result<bool> {
        if id::names_in(work)?.is_empty() {
            return Ok(false);
        }
        match Lock::take(self.folder(), lock, Duration::ZERO) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Ok(false),
            taken => taken.map(|_| true),
        }
    }

    /// Journals what has happened already, which a failure to record it cannot take back.
    pub(crate) fn note(&self, kind: &str, fields: serde_json::Value) {
        if let Err(error) = self.journal().append(kind, fields) {
            eprintln!("dsh-guard: done, but not journalled: {error}");
        }
    }
}
