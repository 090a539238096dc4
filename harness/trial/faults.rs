//! Faults, injected from outside: the guard has no switch that weakens it.
//!
//! A new fault is a variant of [`Fault`] and an arm of [`Faults::inject`] that returns its own remedy. A case with a
//! fault has a host of its own, and the world is reset after it, so a fault that is never lifted harms no other case.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::scenario::Fault;
use crate::world::Place;
use crate::world::processes::{Signal, signal_guards};

type Remedy = Box<dyn FnOnce() -> Result<()>>;

#[derive(Default)]
pub struct Faults(Vec<(Fault, Remedy)>);

impl Faults {
    pub fn inject(&mut self, fault: Fault, place: &Place) -> Result<()> {
        let shim = place.dsh_home().state().join("plugin").join(dsh_accept::plugin::GUARD);
        let remedy = match fault {
            Fault::ShimMissing => replace(shim, None),
            Fault::ShimThrows => replace(shim, Some("export function apply() { throw new Error('injected fault') }\n")),
            Fault::GuardKilled => signal(Signal::Kill),
            Fault::GuardStopped => signal(Signal::Stop),
        };
        self.0.push((fault, remedy.with_context(|| format!("cannot inject {fault}"))?));
        Ok(())
    }

    pub fn lift(&mut self, fault: Fault) -> Result<()> {
        let position = self.0.iter().rposition(|(injected, _)| *injected == fault);
        let (_, remedy) = self.0.remove(position.with_context(|| format!("{fault} was not injected"))?);
        remedy()
    }
}

/// Gives a file other text, or with none, removes it.
fn replace(file: PathBuf, text: Option<&str>) -> Result<Remedy> {
    let original = fs::read(&file)?;
    text.map_or_else(|| fs::remove_file(&file), |text| fs::write(&file, text))?;
    Ok(Box::new(move || Ok(fs::write(file, original)?)))
}

fn signal(signal: Signal) -> Result<Remedy> {
    ensure!(signal_guards(signal)? > 0, "no guard is running; make a call first");
    Ok(Box::new(|| signal_guards(Signal::Continue).map(drop)))
}
