//! Faults of the guard's binary. The shim is pointed at a link to it, and a relay can take the link's place.

use std::fs;

use anyhow::Result;
use dsh_accept::quote::{self, Shell};

use super::Remedy;
use crate::scenario::Fault;
use crate::world::processes::{Signal, outlive_guards, signal_guards};
use crate::world::{Place, link, remove, set_mode};

pub fn replace(place: &Place, fault: Fault) -> Result<Remedy> {
    let binary = place.replaceable_guard();
    remove(&binary)?;
    if fault != Fault::GuardMissing {
        let state = place.dsh_home().state();
        let settings = [("fault", fault.to_string()), ("guard", text(&place.guard)), ("state", text(&state))]
            .map(|(name, value)| format!("{name}={}\n", quote::line(Shell::Posix, &[value])));
        fs::write(&binary, format!("#!/bin/sh\n{}{}", settings.concat(), include_str!("relay.sh")))?;
        set_mode(&binary, if fault == Fault::GuardNotExecutable { 0o644 } else { 0o755 })?;
    }
    end_guards()?;
    let place = place.clone();
    Ok(Box::new(move || restore(&place).and_then(|()| end_guards())))
}

pub fn restore(place: &Place) -> Result<()> {
    let binary = place.replaceable_guard();
    remove(&binary)?;
    Ok(link(&place.guard, &binary)?)
}

/// A process goes on with the program that it was started from.
fn end_guards() -> Result<()> {
    outlive_guards(|| signal_guards(Signal::Kill).map(drop))
}

fn text(path: &std::path::Path) -> String {
    path.display().to_string()
}
