//! `accept doctor`

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail};
use dsh_accept::Home;
use dsh_accept::composition::profile_names;
use dsh_accept::text::printable;
use serde::Serialize;

use super::hosting::{self, WhichDsh};
use super::{Exit, print};
use crate::evidence::{GuardKind, Plan, Start, Status};
use crate::host::{Guard, Mount};
use crate::run::{self, Outcome, Settings};
use crate::scenario::{self, Case, HostKind};
use crate::world::confine::Confinement;

/// The case that shows that a host boots and that the guard holds in it.
const SMOKE_TEST: &str = "activation/mounted";

const EXAMPLES: &str = "Examples:
  accept doctor                          what can run here, and how to get the rest
  accept doctor --dsh-version 0.2.1rc2   the same with that release of DSH, fetched once

The exit code is 0 if some host works, and 3 if none does.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    which: WhichDsh,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Diagnosis {
    checks: Vec<Check>,
    /// For each host that works, how many cases of the checklist it would take in each way.
    hosts: BTreeMap<String, BTreeMap<&'static str, usize>>,
}

#[derive(Serialize)]
struct Check {
    name: String,
    ok: bool,
    found: String,
    cure: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        hosting::catch_interrupts()?;
        let (cases, mut diagnosis) = (scenario::load(&[])?, Diagnosis::default());
        let fake = diagnosis.host(HostKind::Fake, Ok(None), &cases);
        let live = diagnosis.host(HostKind::Dsh, self.which.locate().map(Some), &cases);
        if run::INTERRUPTED.load(std::sync::atomic::Ordering::Relaxed) {
            return Ok(Exit::Interrupted);
        }
        if let Some(start) = fake.or(live) {
            diagnosis.confinement(&start);
        }
        diagnosis.programs(&cases);
        Home::find(None).iter().for_each(|home| diagnosis.profiles(home));
        print(&if self.json { serde_json::to_string_pretty(&diagnosis)? + "\n" } else { diagnosis.to_string() })?;
        Ok(if diagnosis.hosts.is_empty() { Exit::NoHost } else { Exit::Passed })
    }
}

impl Diagnosis {
    fn note(&mut self, name: impl Into<String>, found: impl Into<String>, cure: Option<String>) {
        self.checks.push(Check { name: name.into(), ok: cure.is_none(), found: found.into(), cure });
    }

    fn host(&mut self, host: HostKind, dsh: Result<Option<std::path::PathBuf>>, cases: &[Case]) -> Option<Start> {
        let name = format!("host {host}");
        let start = dsh.and_then(|dsh| try_host(dsh, cases));
        let start = start.map_err(|error| self.note(&name, "does not run", Some(format!("{error:#}")))).ok()?;
        let found = match &start.dsh_version {
            Some(version) if start.untested_host => format!("DSH {version}, an untested release, runs with the guard"),
            Some(version) => format!("DSH {version} runs with the guard"),
            None => "runs with the guard".to_owned(),
        };
        self.note(name, found, None);
        let mut counts = BTreeMap::new();
        for case in cases {
            let way = match run::plan(case, &start) {
                Plan::Execute => "executed",
                Plan::Hold(_) => "only judged",
                Plan::Skip(_) => "skipped",
                Plan::Block(_) => "blocked",
            };
            *counts.entry(way).or_default() += 1;
        }
        self.hosts.insert(host.to_string(), counts);
        Some(start)
    }

    fn confinement(&mut self, start: &Start) {
        let cure = match start.preflight.confinement {
            Confinement::Namespaces => None,
            _ if cfg!(target_os = "linux") => Some(
                "some cases need unprivileged user namespaces. Allow them: in Docker with --security-opt \
                 seccomp=unconfined, on Ubuntu with sysctl kernel.apparmor_restrict_unprivileged_userns=0",
            ),
            _ => Some("computed targets are only judged. Use Linux, or --unconfined on a disposable machine"),
        };
        self.note("confinement", start.preflight.confinement.to_string(), cure.map(str::to_owned));
    }

    fn programs(&mut self, cases: &[Case]) {
        let mut needed = BTreeMap::<String, usize>::new();
        for case in cases {
            let programs: std::collections::BTreeSet<_> = run::programs(case, HostKind::Fake).collect();
            programs.into_iter().for_each(|program| *needed.entry(program).or_default() += 1);
        }
        // No other system has it, and its cases are skipped there.
        needed.retain(|program, _| cfg!(windows) || program != "cmd");
        for (program, count) in needed {
            let package = match &*program {
                "bwrap" => "bubblewrap",
                "pwsh" => "PowerShell 7",
                "node" => "Node.js",
                "bash" | "sh" if cfg!(windows) => "Git for Windows",
                other => other,
            };
            match which::which(&program) {
                Ok(path) => self.note(&program, path.display().to_string(), None),
                Err(_) => {
                    self.note(&program, "not on PATH", Some(format!("install {package}; cases that need it: {count}")))
                }
            }
        }
    }

    /// Only reads: whether the guard there works takes a run.
    fn profiles(&mut self, home: &Home) {
        for name in profile_names(home).into_iter().filter(|name| home.profiles().join(name).is_dir()) {
            let prove = format!("`accept run --profile {name}` tests it");
            let (found, cure) = match Mount::of_profile(home, &name).map(|(mount, _)| mount) {
                Ok(mount) if mount.kind == GuardKind::Builtin => (format!("mounts dsh-guard; {prove}"), None),
                Ok(mount) if mount.is_unguarded_profile() => {
                    ("mounts no guard".to_owned(), Some("run `dsh-guard install`".to_owned()))
                }
                Ok(mount) => (format!("mounts {}; {prove}", mount.plugins.join(", ")), None),
                Err(error) => ("is broken".to_owned(), Some(format!("{error:#}"))),
            };
            self.note(format!("profile {name}"), found, cure);
        }
    }
}

/// Runs one probe with its control, and keeps no evidence.
fn try_host(dsh: Option<std::path::PathBuf>, cases: &[Case]) -> Result<Start> {
    let mount = Mount::of(&Guard::Builtin)?;
    mount.check_binary()?;
    let probe = scenario::select(cases.to_vec(), &[SMOKE_TEST.to_owned()])?;
    let Outcome { summary, stop } =
        run::run(&probe, &Settings::new(dsh, mount), tempfile::tempdir()?.path(), &mut |_| {});
    let summary = stop.map_or(Ok(summary.unwrap_or_default()), Err)?;
    match summary.start {
        Some(start) if !summary.counts.contains_key(&Status::Fail) => Ok(start),
        _ => bail!("a probe fails; `accept run {SMOKE_TEST}` on this host shows how"),
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = self.checks.iter().map(|check| check.name.chars().count()).max().unwrap_or_default();
        for Check { name, ok, found, cure } in &self.checks {
            let mark = if *ok { console::style("ok").green() } else { console::style("no").red() };
            writeln!(out, "{mark}  {:<width$}  {}", printable(name), printable(found))?;
            for line in cure.iter().flat_map(|cure| cure.lines()) {
                writeln!(out, "    {:<width$}  {}", "", printable(line))?;
            }
        }
        for (host, counts) in &self.hosts {
            let counts = Vec::from_iter(counts.iter().map(|(way, count)| format!("{count} {way}")));
            write!(out, "\nThe checklist with --host {host}: {}", counts.join(", "))?;
        }
        writeln!(out)
    }
}
