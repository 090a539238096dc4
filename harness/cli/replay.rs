//! `accept replay`: what would the guard have done to these sessions?

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use dsh_accept::session_log::{self, KNOWN_VERSIONS};
use dsh_accept::{Home, text};
use serde_json::json;

use super::Exit;
use crate::replay::{self, Replayed, Replayer, Tally};

#[derive(clap::Args)]
#[command(after_help = "Nothing is executed.\n\nExamples:\n  \
    accept replay\n  \
    accept replay ~/.dsh/sessions --examples 10\n  \
    accept replay --scenario 7cdf0e64:26 > scenario.toml")]
pub struct Command {
    /// Session logs, or folders of them [default: sessions in DSH's home]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// DSH's home, whose guard config is used [default: $DSH_HOME, else ~/.dsh]
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// The user's home where the logs were written, if they are from another account or machine
    #[arg(long, value_name = "DIR")]
    user_home: Option<String>,
    /// How many calls to show for each rule
    #[arg(long, value_name = "N", default_value_t = 3)]
    examples: usize,
    /// Print a scenario that makes this call, named as in the report
    #[arg(long, value_name = "SESSION:SEQ", conflicts_with_all = ["json", "examples"])]
    scenario: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> ExitCode {
        self.try_run().unwrap_or_else(|error| Exit::BadInput.because(&error)).into()
    }

    fn try_run(self) -> Result<Exit> {
        let home = Home::find(self.home.as_deref())?;
        let replayer = Replayer::new(&home, self.user_home.as_deref())?;
        let logs = logs_at(&if self.paths.is_empty() { vec![home.path().join("sessions")] } else { self.paths })?;

        let mut tally = Tally::keeping(self.examples);
        let mut drafts = Vec::new();
        let mut take = |replayed: Replayed| match &self.scenario {
            None => tally.add(&replayed),
            Some(name) => drafts.extend(replayed.is_named(name).then(|| replay::draft(&replayed, &home))),
        };
        let unread = logs.iter().filter(|log| !replay_one(&replayer, log, &mut take)).count();
        tally.sessions = (logs.len() - unread) as u64;

        let output = match (&self.scenario, drafts.pop()) {
            (Some(name), None) => bail!("no call is named {name}; the report of `accept replay` gives the names"),
            (Some(name), Some(_)) if !drafts.is_empty() => {
                bail!("{name} names several calls; give more of the session's id")
            }
            (Some(_), Some(draft)) => draft?,
            (None, _) if self.json => format!("{}\n", json!(tally.finished())),
            (None, _) => tally.finished().to_string(),
        };
        super::print(&output)?;
        Ok(if unread == 0 { Exit::Passed } else { Exit::BadInput })
    }
}

fn logs_at(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut logs = Vec::new();
    for path in paths {
        let mut found = session_log::find(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(!found.is_empty(), "{} holds no session log", path.display());
        // After an upgrade a session's folder has the same events in two formats. The later one sorts last.
        let is_versioned =
            |log: &Path| log.file_name().is_some_and(|name| name.to_string_lossy().starts_with("session.v"));
        found.reverse();
        found.dedup_by(|older, newer| older.parent() == newer.parent() && is_versioned(older) && is_versioned(newer));
        logs.extend(found.into_iter().rev());
    }
    Ok(logs)
}

/// Returns whether the whole log could be read. One that cannot does not keep the others from being replayed.
fn replay_one(replayer: &Replayer, path: &Path, take: impl FnMut(Replayed)) -> bool {
    let note = |what: &str| eprintln!("accept: {}", text::printable(&format!("{}: {what}", path.display())));
    let Ok(log) = replayer.replay(path, take).inspect_err(|error| note(&format!("{error:#}"))) else { return false };
    if log.is_torn() {
        note("its half-written end was left out");
    }
    if !KNOWN_VERSIONS.contains(&log.header().version) {
        note(&format!("format {} is not known, so calls may have been missed", log.header().version));
    }
    true
}
