//! Faults, injected from outside: the guard has no switch that weakens it.
//!
//! A new fault is a variant of [`Fault`] and an arm of [`begin`] that returns its own remedy. Cases with faults share
//! a host only with each other, and what a case leaves unlifted is lifted when it ends.

mod binary;
mod files;

use anyhow::{Context, Result, ensure};
use dsh_accept::plugin;
use dsh_accept::store::Store;

use crate::host::{Boot, Host};
use crate::model::Trouble;
use crate::scenario::Fault;
use crate::world::Place;
use crate::world::processes::{Signal, outlive_guards, signal_guards};
use files::StandIn;

type Remedy = Box<dyn FnOnce() -> Result<()>>;

pub struct Faults(Vec<(Fault, Remedy)>);

impl Faults {
    /// Comes before the host boots.
    pub fn new(place: &Place, boot: &Boot) -> Result<Self> {
        if boot.has_replaceable_guard() {
            binary::restore(place)?;
        }
        Ok(Self(Vec::new()))
    }

    pub fn inject(&mut self, fault: Fault, place: &Place, host: &mut dyn Host) -> Result<()> {
        self.0.push((fault, begin(fault, place, host).with_context(|| format!("cannot inject {fault}"))?));
        Ok(())
    }

    pub fn lift(&mut self, fault: Fault) -> Result<()> {
        let position = self.0.iter().rposition(|(injected, _)| *injected == fault);
        let (_, remedy) = self.0.remove(position.with_context(|| format!("{fault} was not injected"))?);
        remedy().with_context(|| format!("cannot lift {fault}"))
    }
}

impl Drop for Faults {
    fn drop(&mut self) {
        // A remedy fails if the case has wrecked its files, and those are reset anyway.
        self.0.drain(..).rev().for_each(|(_, remedy)| drop(remedy()));
    }
}

fn begin(fault: Fault, place: &Place, host: &mut dyn Host) -> Result<Remedy> {
    let home = place.dsh_home();
    let state = |name: &str| home.state().join(name);
    let shim = |name: &str| state("plugin").join(name);
    let displace = |path, stand_in| files::displace(place, path, stand_in);
    match fault {
        Fault::ShimMissing => displace(shim(plugin::GUARD), StandIn::Nothing),
        Fault::ShimThrows => displace(
            shim(plugin::GUARD),
            StandIn::File("export function apply() { throw new Error('injected fault') }\n"),
        ),
        Fault::ShimDamaged => displace(shim("gate.mjs"), StandIn::File("export class Gate {\n")),

        Fault::GuardKilled => outlive_guards(|| signal(Signal::Kill)).map(|()| no_remedy()),
        Fault::GuardStopped => {
            signal(Signal::Stop)?;
            Ok(Box::new(|| signal_guards(Signal::Continue).map(drop)))
        }
        Fault::GuardMissing
        | Fault::GuardNotExecutable
        | Fault::GuardExitsAtStart
        | Fault::GuardOtherVersion
        | Fault::GuardKilledMidCall
        | Fault::GuardKilledByCall
        | Fault::GuardSlow
        | Fault::GuardNonsense
        | Fault::GuardAnswersOtherCall
        | Fault::GuardOmitsReason => binary::replace(place, fault),

        Fault::StateUnwritable => files::forbid_writing(&home.state()),
        Fault::StateFull => files::move_to_full_disk(place, &home.state()),
        Fault::StateLocked => {
            let lock = Store::at(&home).lock("approvals")?;
            Ok(Box::new(move || {
                drop(lock);
                Ok(())
            }))
        }
        Fault::ApprovalsCorrupt => files::cut_short(&state("approvals.json")).map(|()| no_remedy()),
        Fault::ApprovalsNewer => displace(state("approvals.json"), StandIn::File(r#"{"version":99}"#)),
        Fault::JournalUnwritable => displace(state("journal.jsonl"), StandIn::Folder),
        Fault::TrashUnwritable => displace(state("trash"), StandIn::File("")),
        Fault::ConfigBroken => displace(home.config_file(), StandIn::File("audit = true\nmode = strict\n")),
        Fault::ConfigUnreadable => displace(home.config_file(), StandIn::Folder),

        Fault::Model402 => trouble(host, Trouble::Status(402, "Insufficient Balance")),
        Fault::Model429 => trouble(host, Trouble::Status(429, "Rate Limit Reached")),
        Fault::Model500 => trouble(host, Trouble::Status(500, "Server Error")),
        Fault::ModelStalls => trouble(host, Trouble::Stalls),
        Fault::ModelDropsStream => trouble(host, Trouble::DropsStream),

        Fault::HostKilled => outlive_guards(|| host.kill()).map(|()| no_remedy()),
    }
}

fn no_remedy() -> Remedy {
    Box::new(|| Ok(()))
}

fn signal(signal: Signal) -> Result<()> {
    ensure!(signal_guards(signal)? > 0, "no guard is running; make a call first");
    Ok(())
}

fn trouble(host: &dyn Host, trouble: Trouble) -> Result<Remedy> {
    let line = host.model().context("this host has no model")?.line.clone();
    line.set(Some(trouble));
    Ok(Box::new(move || {
        line.set(None);
        Ok(())
    }))
}
