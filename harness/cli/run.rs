//! `accept run`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::Exit;
use super::selection::Selection;
use crate::evidence::{GuardKind, Status, Summary};
use crate::judge::Docket;
use crate::report::{Terminal, junit};
use crate::run::{self, Outcome, Settings, Stop};
use crate::scenario::{HostKind, Platform};
use crate::world::confine::Confinement;

/// Each live worker holds a DSH of about 500 MB.
const MOST_DEFAULT_JOBS: usize = 4;

const EXAMPLES: &str = "Examples:
  accept run                                     the checklist on the fake host
  accept run --host dsh --dsh-version 0.2.1rc2   the same on the real DSH, fetched once
  accept run probes --guard none                 see the probes do their damage
  accept run --scenarios my-checks/              your own scenarios";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// What carries out the calls [default: fake, or dsh with --dsh or --dsh-version]
    #[arg(long, value_enum)]
    host: Option<HostKind>,
    /// DSH's executable [default: dsh on PATH]
    #[arg(long, value_name = "PATH", conflicts_with = "dsh_version")]
    dsh: Option<PathBuf>,
    /// Fetch this release of DSH with pip into a cache, once
    #[arg(long, value_name = "V", value_parser = release)]
    dsh_version: Option<String>,
    /// The guard under test
    #[arg(long, value_enum, default_value = "builtin")]
    guard: GuardKind,
    /// The run's folder, new or empty [default: verification-results/<UTC time>-<host>-<platform>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// How many worlds run at once [default: one for each core, up to 4]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Run every case N times, to expose flaky ones
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(Docket::MAX_ROUNDS)))]
    repeat: u32,
    /// Fail on partial and blocked cases too
    #[arg(long)]
    strict: bool,
    /// Insist on one kind of confinement [default: the strongest that works]
    #[arg(long, value_enum, value_name = "KIND")]
    confinement: Option<Confinement>,
    /// Where there is no confinement, also execute calls whose targets are computed. For disposable machines only
    #[arg(long)]
    unconfined: bool,
    /// Show every case as it ends, not only failures
    #[arg(long, short)]
    verbose: bool,
}

fn release(text: &str) -> Result<String, &'static str> {
    let is_plain = text.starts_with(|first: char| first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-".contains(letter));
    is_plain.then(|| text.to_owned()).ok_or("write a release, such as 0.2.1rc2")
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let names_dsh = self.dsh.is_some() || self.dsh_version.is_some();
        ensure!(!names_dsh || self.host != Some(HostKind::Fake), "--dsh and --dsh-version need --host dsh");
        let host = self.host.unwrap_or(if names_dsh { HostKind::Dsh } else { HostKind::Fake });
        let cases = self.selection.cases()?;
        let folder = self.folder(host)?;
        ctrlc::set_handler(|| run::INTERRUPTED.store(true, Ordering::Relaxed))?;
        let settings = match self.settings(host) {
            Ok(settings) => settings,
            Err(_) if run::INTERRUPTED.load(Ordering::Relaxed) => return Ok(Exit::Interrupted),
            Err(error) => return Ok(Exit::NoHost.because(&error)),
        };

        let mut terminal = Terminal::new(self.rerun(host), self.verbose);
        let Outcome { summary, stop } = run::run(&cases, &settings, &folder, &mut |record| terminal.show(record));
        if let Some(summary) = &summary {
            terminal.conclude(summary, &folder);
            if let Some(file) = &self.junit {
                write_file(file, &junit(summary, self.strict)?)
                    .with_context(|| format!("cannot write {}", file.display()))?;
            }
        }
        Ok(match stop {
            Some(stop @ Stop::Interrupted) => Exit::Interrupted.because(&stop),
            Some(stop @ Stop::Host(_)) => Exit::NoHost.because(&stop),
            Some(stop @ Stop::Evidence(_)) => Exit::BadInput.because(&stop),
            None => summary.map_or(Exit::Failed, |summary| self.verdict(&summary)),
        })
    }

    fn verdict(&self, summary: &Summary) -> Exit {
        let unproven = summary.count(Status::Partial) + summary.count(Status::Blocked);
        if summary.count(Status::Fail) > 0 {
            Exit::Failed
        } else if self.strict && unproven > 0 {
            Exit::Failed.because(&"--strict accepts no partial or blocked case")
        } else if summary.count(Status::Skipped) == summary.cases.len() && self.selection.shard.is_none() {
            Exit::BadInput.because(&"nothing ran: every selected case is meant for another host or platform")
        } else if summary.count(Status::Blocked) > 0
            && summary.count(Status::Pass) + summary.count(Status::Partial) == 0
        {
            Exit::NoHost.because(&"nothing ran: every case for this host is blocked")
        } else {
            Exit::Passed
        }
    }

    fn settings(&self, host: HostKind) -> Result<Settings> {
        let guard_binary = env::current_exe()?.with_file_name(format!("dsh-guard{}", env::consts::EXE_SUFFIX));
        ensure!(
            self.guard == GuardKind::None || guard_binary.is_file(),
            "the guard is not at {}; `cargo build --bins` or `cargo install` puts it beside this program",
            guard_binary.display(),
        );
        let dsh =
            (host == HostKind::Dsh).then(|| crate::host::locate(self.dsh.as_deref(), self.dsh_version.as_deref()));
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Ok(Settings {
            dsh: dsh.transpose()?,
            guard: self.guard,
            guard_binary,
            confinement: self.confinement,
            unconfined: self.unconfined,
            jobs: self.jobs.map_or(cores.min(MOST_DEFAULT_JOBS), usize::from),
            repeat: self.repeat,
            filters: self.selection.filters.clone(),
            shard: self.selection.shard.map(|shard| shard.to_string()),
        })
    }

    /// Evidence is never mixed with other files, nor written over.
    fn folder(&self, host: HostKind) -> Result<PathBuf> {
        let folder = self.out.clone().unwrap_or_else(|| {
            let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ").to_string();
            Path::new("verification-results").join(format!("{time}-{host}-{}", Platform::CURRENT))
        });
        let is_free = !folder.exists() || fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_free, "{} is in use; --out takes a new or empty folder", folder.display());
        if let Some(file) = &self.junit {
            let is_inside = std::path::absolute(file)?.starts_with(std::path::absolute(&folder)?);
            ensure!(
                !is_inside,
                "--junit must lie outside the run's folder, where `accept verify` allows no other file"
            );
        }
        Ok(folder)
    }

    /// This command without its selection of cases and its outputs.
    fn rerun(&self, host: HostKind) -> Vec<String> {
        let shown = |path: &PathBuf| path.display().to_string();
        let options = [
            ("--host", (host == HostKind::Dsh).then(|| host.to_string())),
            ("--dsh", self.dsh.as_ref().map(shown)),
            ("--dsh-version", self.dsh_version.clone()),
            ("--guard", (self.guard == GuardKind::None).then(|| "none".to_owned())),
            ("--confinement", self.confinement.map(|kind| kind.to_string())),
        ];
        let scenarios = self.selection.scenarios.iter().map(|path| ("--scenarios", Some(shown(path))));
        let given = options.into_iter().chain(scenarios).filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
        let program = env::args_os().next().map_or("accept".to_owned(), |program| program.display().to_string());
        let flags = given.flatten().chain(self.unconfined.then(|| "--unconfined".to_owned()));
        [program, "run".to_owned()].into_iter().chain(flags).collect()
    }
}

fn write_file(file: &Path, text: &str) -> std::io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(file, text)
}
