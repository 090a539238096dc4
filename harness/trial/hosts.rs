//! A trial's host, and its twin: a second process on the same home.

use std::path::Path;
use std::sync::Barrier;

use anyhow::{Context, Result, anyhow};

use crate::host::{End, Exchange, Host};
use crate::scenario::{Call, Step};

pub struct Hosts<'a> {
    pub first: &'a mut dyn Host,
    /// Like any host, it boots at its first call.
    pub twin: &'a mut dyn Host,
}

impl Hosts<'_> {
    pub fn taking(&mut self, step: &Step) -> &mut dyn Host {
        if step.twin { self.twin } else { self.first }
    }

    /// Has both make the call at the same moment. Returns each call's id and what it led to, any that ran first.
    pub fn race(&mut self, cwd: &Path, id: &str, call: &Call) -> Result<[(String, Exchange); 2]> {
        self.twin.open(cwd).context("the twin has no agent")?;
        let start = Barrier::new(2);
        let run = |host: &mut dyn Host, id: String| {
            start.wait();
            host.call(&id, call).map(|exchange| (id, exchange))
        };
        let (first, twin) = std::thread::scope(|scope| {
            let twin = scope.spawn(|| run(self.twin, format!("{id}-twin")));
            (run(self.first, id.to_owned()), twin.join())
        });
        let mut both = [first?, twin.map_err(|_| anyhow!("the twin's driver panicked"))??];
        both.sort_by_key(|(_, exchange)| matches!(&exchange.end, End::Answered(result) if result.error));
        Ok(both)
    }
}
