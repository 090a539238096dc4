//! The throw-away [`World`] that trials run in, and the confinement around it.

pub mod confine;
mod disk;
mod place;
pub mod processes;
mod standard;
mod terminal;
mod tree;

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

pub use disk::World;
pub use os::{link, resolve, set_mode};
pub use place::{Output, Place, slashed};
pub use standard::copy;
pub use tree::{Change, FileState, PARCEL, remove};
