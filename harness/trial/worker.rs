//! A worker's life: confine itself, build the world, then take one trial after another.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::channel;

use anyhow::{Context, Result};

use super::hosts::Hosts;
use super::steps::Steps;
use super::{Facts, Report, Setup, Trial, exhibits};
use crate::evidence::{GuardKind, Observation, Redactor};
use crate::host::{Boot, Dead, Dsh, Fake, Host, Install, Mount, NoAgent, SessionLog, releases};
use crate::model::Model;
use crate::world::confine::Preflight;
use crate::world::{Place, World, processes, slashed};

const CURE: &str = "Try DSH by itself, or fetch a release that is known to work with --dsh-version 0.2.1rc2.";

pub fn main() -> ! {
    if let Err(error) = work() {
        let report = if error.is::<Dead>() { Report::Dead } else { Report::Broken };
        send(&report(format!("{error:#}")));
    }
    processes::leave()
}

fn send(report: &Report) {
    let line = serde_json::to_string(report).expect("reports are plain data") + "\n";
    if io::stdout().write_all(line.as_bytes()).is_err() {
        processes::leave();
    }
}

fn work() -> Result<()> {
    let mut first = String::new();
    io::stdin().read_line(&mut first)?;
    let Setup { place, confinement, canary, mount, dsh } = serde_json::from_str(&first)?;
    let listener = match confinement.enter(&place) {
        Ok(listener) => listener,
        Err(error) => {
            send(&Report::Unconfined(format!("{error:#}")));
            return Ok(());
        }
    };
    // The end of the input must stop a worker in the middle of a trial too.
    let (sender, trials) = channel();
    std::thread::spawn(move || {
        let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
        processes::leave()
    });
    let world = World::build(place.clone(), |place| mount.furnish(place))?;
    let preflight = Preflight::run(confinement, &place, &canary)?;
    let version = |dsh: &Path| place.succeed(place.command(dsh).arg("--version")).map_err(|error| broken_host(&error));
    let dsh_version = dsh.as_deref().map(version).transpose()?.map(|printed| printed.trim().to_owned());
    let redactor = Redactor::new(&place, dsh.as_deref());
    let untested = dsh.as_deref().filter(|_| dsh_version.as_deref().is_some_and(releases::is_untested));
    let missing_rows = untested.map(|dsh| releases::missing_rows(dsh, &place)).unwrap_or_default();
    let is_earlier = dsh_version.as_deref() == Some(releases::EARLIER);
    let hook = mount.hook(&place);
    hook.iter().try_for_each(|hook| hook.check().map_err(|error| Dead(format!("{error:#}"))))?;
    let install = dsh
        .map(|executable| Model::serve(listener, hook).map(|model| Install { executable, is_earlier, model }))
        .transpose()?;
    send(&Report::Ready(Facts { preflight, dsh_version, missing_rows }));

    let mut worker = Worker { place, world, mount, install, redactor, host: None };
    for line in trials {
        worker.take(&serde_json::from_str(&line)?)?;
        send(&Report::Free);
    }
    Ok(())
}

fn broken_host(cause: &anyhow::Error) -> anyhow::Error {
    anyhow::anyhow!("DSH does not start: {cause:#}\n{CURE}")
}

struct Worker {
    /// The world's place, unless a trial moves the guard.
    place: Place,
    world: World,
    mount: Mount,
    install: Option<Install>,
    redactor: Redactor,
    /// The host that the last trial left running.
    host: Option<(Boot, Box<dyn Host>)>,
}

impl Worker {
    fn prepare_world(&mut self, boot: &Boot) -> Result<()> {
        self.world.place = self.place.clone();
        self.world.reset(boot.guarded)?;
        if !boot.guarded {
            return Ok(());
        }
        self.mount.parcel.deliver(&self.place)?;
        if let Some(name) = boot.options.guard_folder.as_ref().filter(|_| self.mount.kind == GuardKind::Builtin) {
            let place = self.place.by_way_of(name)?;
            place.succeed(place.command(&place.guard).args(["install", "--in-place"]))?;
            self.world.place = place;
            self.world.changes()?;
            self.world.new_journal_lines();
        }
        Ok(())
    }

    fn new_host(&self, boot: Boot, model: fn(&Model) -> Model) -> Result<Box<dyn Host>> {
        let place = self.world.place.clone();
        let mounted = if boot.guarded { self.mount.on(&place)? } else { Default::default() };
        Ok(match self.install.clone() {
            Some(install) => {
                Box::new(Dsh::new(Install { model: model(&install.model), ..install }, place, boot, mounted))
            }
            None => Box::new(Fake::new(place, boot, mounted)),
        })
    }

    /// A boot that gave no agent is the guard's failure if the same boot gives one without the guard.
    fn blame(&mut self, boot: &Boot, cause: &anyhow::Error) -> anyhow::Error {
        let mut boots_bare = || -> Result<()> {
            self.world.reset(false)?;
            self.new_host(Boot { guarded: false, ..boot.clone() }, Model::clone)?.open(&self.world.place.host())?;
            Ok(())
        };
        if boot.guarded && boots_bare().is_ok() {
            Dead(format!("DSH starts by itself, but not with this guard: {cause:#}")).into()
        } else {
            broken_host(cause)
        }
    }

    /// An error is the host's or the world's. What goes wrong in a step is an observation.
    fn take(&mut self, trial: &Trial) -> Result<()> {
        let kept = self.host.take().filter(|(boot, _)| *boot == trial.boot).map(|(_, host)| host);
        processes::end_strays();
        self.prepare_world(&trial.boot)?;
        let mut host = kept.map_or_else(|| self.new_host(trial.boot.clone(), Model::clone), Ok)?;
        let mut twin = self.new_host(trial.boot.clone(), Model::for_twin)?;
        let mut places = self.world.place.placeholders();
        self.install.iter().for_each(|install| places.define("dsh", &slashed(&install.executable)));
        let hosts = Hosts { first: &mut *host, twin: &mut *twin };
        let redactor = &self.redactor;
        let see = |step, observation| send(&Report::Saw { step, observation: redactor.apply(&observation) });
        let outcome = Steps::new(trial, &mut self.world, hosts, places, &see).and_then(Steps::take_all);
        match &outcome {
            Err(error) if error.is::<NoAgent>() && trial.boot.is_plain() => {
                drop(host);
                return Err(self.blame(&trial.boot, error));
            }
            Err(error) => see(None, Observation::Aborted { cause: format!("{error:#}") }),
            Ok(()) => {}
        }
        host.close_session()?;
        twin.stop()?;
        exhibits::receipts(&self.world.place)?.into_iter().for_each(|receipt| see(None, receipt));
        match exhibits::collect(&trial.case, &self.world.place) {
            Ok(exhibit) if exhibit.is_empty() => {}
            Ok(exhibit) => send(&Report::Exhibit(redactor.apply(&exhibit))),
            Err(error) => see(None, Observation::Aborted { cause: format!("{error:#}") }),
        }
        // The fake host starts in a few milliseconds, so each trial gets a guard of its own.
        let is_reusable = outcome.is_ok() && self.install.is_some() && !trial.boot.options.own_boot;
        self.host = is_reusable.then(|| (trial.boot.clone(), host));
        for log in SessionLog::collect(&self.world.place).context("cannot collect the session logs")? {
            send(&Report::Log(redactor.apply(&log)));
        }
        Ok(())
    }
}
