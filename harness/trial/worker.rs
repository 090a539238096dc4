//! A worker's life: confine itself, build the world, then take one trial after another.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::channel;

use anyhow::{Context, Result};

use super::steps::Steps;
use super::{Report, Setup, Trial};
use crate::evidence::{Observation, Redactor};
use crate::host::{Boot, Dsh, Fake, Host, Install, NoAgent, SessionLog};
use crate::model::Model;
use crate::world::confine::Preflight;
use crate::world::{World, processes};

const CURE: &str = "Try DSH by itself, or fetch a release that is known to work with --dsh-version 0.2.1rc2.";

pub fn main() -> ! {
    if let Err(error) = work() {
        send(&Report::Broken(format!("{error:#}")));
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
    let Setup { place, confinement, canary, guarded, dsh } = serde_json::from_str(&first)?;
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
    let world = World::build(place.clone(), guarded)?;
    let preflight = Preflight::run(confinement, &place, &canary)?;
    let version = |dsh: &Path| place.succeed(place.command(dsh).arg("--version")).map_err(|error| broken_host(&error));
    let dsh_version = dsh.as_deref().map(version).transpose()?.map(|printed| printed.trim().to_owned());
    let redactor = Redactor::new(&place, dsh.as_deref());
    let install =
        dsh.map(|executable| Model::serve(listener).map(|model| Install { executable, model })).transpose()?;
    send(&Report::Ready { preflight, dsh_version });

    let mut worker = Worker { world, install, redactor, host: None };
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
    world: World,
    install: Option<Install>,
    redactor: Redactor,
    /// The host that the last trial left running.
    host: Option<(Boot, Box<dyn Host>)>,
}

impl Worker {
    /// An error is the host's or the world's. What goes wrong in a step is an observation.
    fn take(&mut self, trial: &Trial) -> Result<()> {
        let kept = self.host.take().filter(|(boot, _)| *boot == trial.boot).map(|(_, host)| host);
        processes::end_strays();
        self.world.reset(trial.boot.guarded)?;
        let (place, boot) = (self.world.place.clone(), trial.boot.clone());
        let mut host = kept.unwrap_or_else(|| match self.install.clone() {
            Some(install) => Box::new(Dsh::new(install, place, boot)),
            None => Box::new(Fake::new(place, boot)),
        });
        let redactor = &self.redactor;
        let see = |step, observation| send(&Report::Saw { step, observation: redactor.apply(&observation) });
        let outcome = Steps::new(trial, &mut self.world, &mut *host, &see).and_then(Steps::take_all);
        match &outcome {
            Err(error) if error.is::<NoAgent>() && trial.boot.is_plain() => return Err(broken_host(error)),
            Err(error) => see(None, Observation::Aborted { cause: format!("{error:#}") }),
            Ok(()) => {}
        }
        host.close_session()?;
        // The fake host starts in a few milliseconds, so each trial gets a guard of its own.
        let is_reusable = outcome.is_ok() && self.install.is_some() && !trial.boot.options.own_boot;
        self.host = is_reusable.then(|| (trial.boot.clone(), host));
        for log in SessionLog::collect(&self.world.place).context("cannot collect the session logs")? {
            send(&Report::Log(redactor.apply(&log)));
        }
        Ok(())
    }
}
