//! Which cases a command is about.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};

use crate::scenario::{self, Case};

#[derive(clap::Args)]
pub struct Selection {
    /// An item, a scenario or a case, such as `probes` or `probes/paths`, or any piece of an id [default: all]
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Use this scenario file or folder instead of the built-in checklist; may be repeated
    #[arg(long, value_name = "PATH")]
    pub scenarios: Vec<PathBuf>,
    /// Take only the Ith of N equal parts, such as 1/4
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

impl Selection {
    pub fn cases(&self) -> Result<Vec<Case>> {
        let cases = scenario::select(scenario::load(&self.scenarios)?, &self.filters)?;
        let Some(shard) = self.shard else { return Ok(cases) };
        ensure!(shard.index <= cases.len(), "shard {shard} is empty: the selection has {} cases", cases.len());
        Ok(cases.into_iter().skip(shard.index - 1).step_by(shard.count).collect())
    }
}

#[derive(Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        parts.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("write I/N, with I from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}
