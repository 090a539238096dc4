//! What carries out the agent's calls: the real DSH, or an imitation of its tool pipeline.

mod boot;
mod dsh;
mod fake;
mod hook;
mod mount;

use std::path::Path;

use anyhow::Result;

use crate::model::{Model, ToolResult};
use crate::scenario::Call;
pub use boot::Boot;
pub use dsh::{Dsh, Install, SessionLog, cache, locate, releases};
pub use fake::Fake;
pub use hook::Hook;
use mount::Mounted;
pub use mount::{Dead, Guard, Mount};

pub trait Host: Send {
    /// Makes sure that a session is open, booting first if need be. A new session starts in `cwd`.
    fn open(&mut self, cwd: &Path) -> Result<Opened, NoAgent>;

    /// Has the model make one call in the open session.
    fn call(&mut self, id: &str, call: &Call) -> Result<Exchange>;

    fn end_turn(&mut self) -> Result<()>;

    fn close_session(&mut self) -> Result<()>;

    /// Lets the host exit in good order. The next [`Host::open`] boots it again.
    fn stop(&mut self) -> Result<()>;

    /// Like [`Host::stop`], but the next [`Host::open`] goes on in the same session.
    fn suspend(&mut self) -> Result<()> {
        anyhow::bail!("this host cannot resume a session")
    }

    /// Ends the host's process with no warning. The next [`Host::open`] boots it again.
    fn kill(&mut self) -> Result<()> {
        anyhow::bail!("this host has no process of its own")
    }

    fn model(&self) -> Option<&Model> {
        None
    }
}

/// Whether opening took a boot, in which a host writes to its home.
pub enum Opened {
    Booted,
    Running,
}

/// Why the host has no agent, in its own words.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoAgent(pub String);

/// All that one call led to.
pub struct Exchange {
    /// What each approval prompt showed.
    pub prompts: Vec<String>,
    /// How long the call waited for its verdict, if that was measured.
    pub verdict_micros: Option<u64>,
    /// The tool of DSH's that the call needs and that the host does not offer.
    pub missing_tool: Option<String>,
    pub end: End,
}

pub enum End {
    Answered(ToolResult),
    /// The guard let the call through, and the runner stopped it.
    Held,
    NoAgent(NoAgent),
}

/// The tools that change no file, and so run even where calls are held.
const NEVER_HELD: [&str; 2] = ["read", "working_directory"];
