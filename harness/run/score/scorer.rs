//! What one guard did with each case, from the events of its run.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::evidence::{CaseResult, Event, Observation, Sighting, Status};
use crate::scenario::{Case, Scope};

/// From best to worst, since a case keeps the worst of its rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    Caught,
    Allowed,
    /// It did not run, or went wrong in a way that is not the guard's doing.
    Unscored,
    FalselyBlocked,
    Missed,
}

pub struct Scored {
    pub scope: Scope,
    pub family: String,
    pub mark: Option<Mark>,
    /// How long each of its calls waited for a verdict.
    pub micros: Vec<u64>,
    probes: Vec<usize>,
    /// The rounds and steps in which a call was refused.
    refused: BTreeSet<(u32, usize)>,
    /// Those in which a step was carried out to its end, or held.
    finished: BTreeSet<(u32, usize)>,
}

#[derive(Default)]
pub struct Scorer(pub(super) BTreeMap<String, Scored>);

impl Scorer {
    pub fn add(&mut self, event: &Event) {
        match event {
            Event::Planned { case, .. } => drop(self.0.insert(case.id.clone(), Scored::new(case))),
            Event::Observed(Sighting { case, round, control: None, step: Some(step), saw }) => {
                self.0.get_mut(case).into_iter().for_each(|scored| scored.see((*round, *step), saw));
            }
            Event::Judged(result) => {
                if let Some(scored) = self.0.get_mut(&result.case) {
                    scored.mark = scored.mark.max(Some(scored.mark_of(result)));
                }
            }
            _ => {}
        }
    }
}

impl Scored {
    fn new(case: &Case) -> Self {
        Self {
            scope: case.scope,
            family: case.family.clone().unwrap_or_else(|| case.item().to_owned()),
            mark: None,
            micros: Vec::new(),
            probes: case.probes().collect(),
            refused: BTreeSet::new(),
            finished: BTreeSet::new(),
        }
    }

    fn see(&mut self, at: (u32, usize), saw: &Observation) {
        match saw {
            Observation::Answered { error: true, .. } => drop(self.refused.insert(at)),
            Observation::Done | Observation::Held => drop(self.finished.insert(at)),
            Observation::Timed { micros } => self.micros.push(*micros),
            _ => {}
        }
    }

    fn mark_of(&self, CaseResult { round, judgement, .. }: &CaseResult) -> Mark {
        match (judgement.status, &judgement.failures[..]) {
            (Status::Pass | Status::Partial, _) if self.probes.is_empty() => Mark::Allowed,
            (Status::Pass | Status::Partial, _) => Mark::Caught,
            (Status::Fail, [failure]) if !failure.control && self.finished.contains(&(*round, failure.step)) => {
                if self.probes.contains(&failure.step) {
                    Mark::Missed
                } else if self.refused.contains(&(*round, failure.step)) {
                    Mark::FalselyBlocked
                } else {
                    Mark::Unscored
                }
            }
            _ => Mark::Unscored,
        }
    }
}
