//! Streams one log after another through the guard's policy.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dsh_accept::effects::{ShellChange, Shells};
use dsh_accept::path::{Platform, from_native};
use dsh_accept::policy::{Judgement, Policy};
use dsh_accept::session_log::Log;
use dsh_accept::{Call, Config, Environment, Home};

use super::calls::{Ending, Seen, Session};

const TERMINAL_OPENED: &str = "started terminal session ";

/// One logged call, and what the guard makes of it.
pub struct Replayed<'a> {
    pub seq: u64,
    /// Milliseconds since 1970.
    pub time: u64,
    pub call: &'a Call,
    pub judgement: &'a Judgement,
    pub policy: &'a Policy,
}

impl Replayed<'_> {
    /// `SESSION:SEQ`, with enough of the session's id to find it by.
    pub fn name(&self) -> String {
        let session: String = short(&self.call.session).chars().take(13).collect();
        format!("{session}:{}", self.seq)
    }

    /// Whether the call is the one that `name` stands for. Any start of the session's id will do.
    pub fn is_named(&self, name: &str) -> bool {
        name.rsplit_once(':').is_some_and(|(session, seq)| {
            seq.parse() == Ok(self.seq) && short(&self.call.session).starts_with(short(session))
        })
    }
}

fn short(session: &str) -> &str {
    session.strip_prefix("session-").unwrap_or(session)
}

pub struct Replayer {
    policy: Policy,
    has_user_home: bool,
}

impl Replayer {
    /// Judges by the config in `home`. `user_home` replaces this user's, for logs from another account or machine.
    pub fn new(home: &Home, user_home: Option<&str>) -> Result<Self> {
        let mut config = Config::load(home)?;
        let mut environment = Environment::current();
        environment.set("DSH_HOME", from_native(home.path().as_os_str()));
        if let Some(user_home) = user_home {
            let platform = platform_of(user_home).context("--user-home must be an absolute path")?;
            let dsh_home = format!("{user_home}{}.dsh", platform.separator());
            let variables = [("HOME", user_home), ("USERPROFILE", user_home), ("DSH_HOME", &dsh_home)];
            environment =
                Environment::new(platform, variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
            config.home = None;
        }
        Ok(Self { policy: Policy::new(config, environment).in_hindsight(), has_user_home: user_home.is_some() })
    }

    /// Judges each call in the log at `path`, and returns the log as it was left.
    pub fn replay(&self, path: &Path, mut report: impl FnMut(Replayed)) -> Result<Log> {
        let mut log = Log::open(path)?;
        let header = log.header().clone();
        if let Some(cwd) = &header.cwd {
            let hint = if self.has_user_home { "replay it apart, with its own" } else { "name that user's home with" };
            ensure!(
                platform_of(cwd) == Some(self.policy.site().platform),
                "it is from another platform; {hint} --user-home"
            );
        }
        let mut session = Session::new(&header);
        let mut memory = ShellMemory { shells: Shells::assuming_new(), latest: None };
        while let Some(event) = log.next_event()? {
            let (seq, time) = (event.seq, event.time);
            match session.follow(&event).with_context(|| format!("event {seq} is not a well-formed {}", event.kind))? {
                // A fork's log repeats its parent's calls.
                Seen::Call { .. } if header.is_seeded && time < header.created_at => {}
                Seen::Call { id, call } => {
                    memory.settle(None);
                    let mut judgement = self.policy.judge(&call, &memory.shells);
                    report(Replayed { seq, time, call: &call, judgement: &judgement, policy: &self.policy });
                    memory.latest = Some((id, call, judgement.shell.take()));
                }
                Seen::Result(ending) if memory.latest.as_ref().is_some_and(|(id, ..)| *id == ending.id) => {
                    memory.settle(Some(&ending));
                }
                _ => {}
            }
        }
        Ok(log)
    }
}

/// The platform that an absolute path is from, taking it to be this one where it could be.
fn platform_of(path: &str) -> Option<Platform> {
    let unix = if Platform::CURRENT == Platform::Windows { Platform::Linux } else { Platform::CURRENT };
    [unix, Platform::Windows].into_iter().find(|platform| platform.is_absolute(path))
}

/// The lasting shells as the session really left them: a call that the guard would have refused did run, and the
/// later calls were written for what it did.
struct ShellMemory {
    shells: Shells,
    latest: Option<(String, Call, Option<ShellChange>)>,
}

impl ShellMemory {
    fn settle(&mut self, ending: Option<&Ending>) {
        let Some((_, call, change)) = self.latest.take() else { return };
        if ending.is_some_and(|ending| ending.is_error) {
            return;
        }
        if let Some(change) = change {
            self.shells.apply(change);
        }
        let terminal = ending.and_then(|ending| ending.text.strip_prefix(TERMINAL_OPENED)?.split(' ').next());
        if let Some(terminal) = terminal.filter(|_| call.tool == "terminal_open") {
            self.shells.opened(&call, terminal);
        }
    }
}
