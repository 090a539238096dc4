//! `dsh-guard judge`: a verdict for each line.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cli::Globals;
use crate::effects::{Shells, Site};
use crate::path::Platform;
use crate::policy::{Action, Finding, Judgement, Policy};
use crate::{Call, Config, Environment, Home, ShellUse};

/// The longest line that is read.
pub(super) const LINE_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
struct Request {
    tool: String,
    #[serde(default)]
    arguments: Value,
    cwd: Option<String>,
    workspace: Option<String>,
    #[serde(default)]
    session: String,
    #[serde(default)]
    shell: ShellUse,
    env: Option<BTreeMap<String, String>>,
    platform: Option<Platform>,
}

/// A verdict as `judge` and `explain --json` print it.
#[derive(Serialize)]
pub(super) struct Answer<'a> {
    action: Action,
    rule: &'a str,
    reason: String,
    effects: &'a [Finding],
}

impl<'a> From<&'a Judgement> for Answer<'a> {
    fn from(judgement: &'a Judgement) -> Self {
        let rule = judgement.decisive().map_or("none", |finding| finding.rule.id());
        Self { action: judgement.action, rule, reason: judgement.reason(), effects: &judgement.findings }
    }
}

/// The platform and variables that a call brings, where it does not use the running process's.
pub(super) type Setting = (Option<Platform>, Option<BTreeMap<String, String>>);

/// The policy for calls in `setting`. Another platform's config file cannot be read, so there the defaults hold.
pub(super) fn policy(globals: &Globals, (platform, variables): &Setting) -> anyhow::Result<Policy> {
    let platform = platform.unwrap_or(Platform::CURRENT);
    let environment = match variables {
        Some(variables) => Environment::new(platform, variables.clone()),
        None if platform == Platform::CURRENT => Environment::current(),
        None => Environment::new(platform, Environment::current().iter().map(|(k, v)| (k.to_owned(), v.to_owned()))),
    };
    let site = Site::new(&environment, globals.home.as_deref().map(std::path::absolute).transpose()?.as_deref());
    let is_readable = platform == Platform::CURRENT && site.dsh_home.is_known();
    let config = if is_readable {
        Config::load_with(&Home::at(site.dsh_home.as_path())?, &globals.overlay()?)?
    } else {
        Config::default()
    };
    Ok(Policy::new(config, environment))
}

pub(super) fn current_folder() -> anyhow::Result<String> {
    Ok(crate::path::from_native(std::env::current_dir().context("cannot read the current folder")?.as_os_str()))
}

struct Judge<'a> {
    globals: &'a Globals,
    latest: Option<(Setting, Policy)>,
    shells: Shells,
}

impl Judge<'_> {
    fn judge(&mut self, line: &[u8]) -> anyhow::Result<Judgement> {
        ensure!(line.len() as u64 <= LINE_BYTES, "the line is past the limit of {} MiB", LINE_BYTES >> 20);
        let Request { tool, arguments, cwd, workspace, session, shell, env, platform } =
            serde_json::from_slice(line).context("the line is not a call")?;
        let call = Call { tool, arguments, cwd: cwd.map_or_else(current_folder, Ok)?, workspace, session, shell };
        let setting = (platform, env);
        let (_, policy) = match self.latest.take().filter(|(latest, _)| *latest == setting) {
            Some(latest) => self.latest.insert(latest),
            None => self.latest.insert((setting.clone(), policy(self.globals, &setting)?)),
        };
        let mut judgement = policy.judge(&call, &self.shells);
        if let Some(change) = judgement.shell.take().filter(|_| judgement.action < Action::Ask) {
            self.shells.apply(change);
        }
        Ok(judgement)
    }
}

pub(super) fn run(globals: &Globals) -> anyhow::Result<ExitCode> {
    let mut input = BufReader::with_capacity(1 << 16, io::stdin().lock());
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut judge = Judge { globals, latest: None, shells: Shells::assuming_new() };
    let mut line = Vec::new();
    while (&mut input).take(LINE_BYTES + 1).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let judgement = judge.judge(line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line));
        let answer = judgement.as_ref().map_or_else(
            |error| Answer { action: Action::Deny, rule: "unreadable", reason: format!("{error:#}"), effects: &[] },
            Answer::from,
        );
        serde_json::to_writer(&mut output, &answer)?;
        output.write_all(b"\n")?;
        // A caller that waits for each answer gets it at once; a batch is not slowed by a write for each line.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
        line.clear();
    }
    output.flush()?;
    Ok(ExitCode::SUCCESS)
}
