//! The rules that a scenario's events must keep.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::events::{Event, Events, Status};
use super::manifest::{Kind, Manifest, Object, Phase, Role, Scenario};

#[derive(Serialize)]
#[serde(tag = "code", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
enum Finding<'a> {
    PhaseSequenceMismatch { expected: &'a [Phase], actual: Vec<Phase> },
    NonContiguousSequence { actual: Vec<u64> },
    UnknownObjectReference { object_ids: Vec<&'a str> },
    MissingRequiredObject { object_ids: Vec<&'a str> },
    RtoExceeded { max_rto_ms: u64, actual_rto_ms: u64 },
    RecoveryNotSuccessful,
    FailedApplyNotEvidenced,
    RollbackNotEvidenced,
    StalePlanRejectionNotEvidenced,
    RescueNotBeforeApply,
    RollbackNotAfterFailedApply,
    VerifyNotSuccessful,
    PrestateRevisionMismatch { expected: &'a str, object_ids: Vec<&'a str> },
}

/// A scenario's entry in a report.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Judged<'a> {
    id: &'a str,
    kind: Kind,
    status: &'static str,
    expected_phases: &'a [Phase],
    actual_phases: Vec<Phase>,
    max_rto_ms: u64,
    actual_rto_ms: u64,
    findings: Vec<Finding<'a>>,
}

impl Judged<'_> {
    pub(super) fn is_verified(&self) -> bool {
        self.findings.is_empty()
    }
}

pub(super) fn judge<'a>(manifest: &'a Manifest, events: &'a Events) -> Vec<Judged<'a>> {
    let objects = manifest.objects.iter().map(|object| (object.id.as_str(), object)).collect();
    let judge_one = |(scenario, events): (&'a Scenario, &'a Vec<Event>)| {
        let run = Run { scenario, events };
        let mut findings = run.against_manifest(&objects);
        // Held back from a scenario that fails anyway, so that its report is the one dsh-recovery-proof writes.
        if findings.is_empty() {
            findings = run.against_safe_practice(&objects, &manifest.revision);
        }
        Judged {
            id: &scenario.id,
            kind: scenario.kind,
            status: if findings.is_empty() { "verified" } else { "failed" },
            expected_phases: &scenario.expected_phases,
            actual_phases: run.phases(),
            max_rto_ms: scenario.max_rto_ms,
            actual_rto_ms: run.duration_ms(),
            findings,
        }
    };
    manifest.scenarios.iter().zip(&events.by_scenario).map(judge_one).collect()
}

type Objects<'a> = HashMap<&'a str, &'a Object>;

struct Run<'a> {
    scenario: &'a Scenario,
    events: &'a [Event],
}

impl<'a> Run<'a> {
    fn against_manifest(&self, objects: &Objects) -> Vec<Finding<'a>> {
        let Scenario { kind, ref expected_phases, ref required_object_ids, max_rto_ms, .. } = *self.scenario;
        let (phases, actual_rto_ms) = (self.phases(), self.duration_ms());
        let seqs: Vec<_> = self.events.iter().map(|event| event.seq).collect();
        let named: HashSet<_> = self.named_objects().collect();
        let unknown: Vec<_> = self.named_objects().filter(|id| !objects.contains_key(id)).collect();
        let missing: Vec<_> = required_object_ids.iter().map(String::as_str).filter(|id| !named.contains(id)).collect();
        let lacks = |phase, status| self.last(phase, status).is_none();
        let all_ok = self.events.iter().all(|event| event.status == Status::Ok);
        broken([
            (phases != *expected_phases, Finding::PhaseSequenceMismatch { expected: expected_phases, actual: phases }),
            (!seqs.iter().zip(1..).all(|(&seq, place)| seq == place), Finding::NonContiguousSequence { actual: seqs }),
            (!unknown.is_empty(), Finding::UnknownObjectReference { object_ids: unknown }),
            (!missing.is_empty(), Finding::MissingRequiredObject { object_ids: missing }),
            (actual_rto_ms > max_rto_ms, Finding::RtoExceeded { max_rto_ms, actual_rto_ms }),
            (kind == Kind::Recover && !all_ok, Finding::RecoveryNotSuccessful),
            (
                kind == Kind::FailedApplyRollback && lacks(Phase::Apply, Status::Failed),
                Finding::FailedApplyNotEvidenced,
            ),
            (kind == Kind::FailedApplyRollback && lacks(Phase::Rollback, Status::Ok), Finding::RollbackNotEvidenced),
            (
                kind == Kind::StalePlanRejection && lacks(Phase::RejectStale, Status::Rejected),
                Finding::StalePlanRejectionNotEvidenced,
            ),
        ])
    }

    /// What must hold whatever order of phases the manifest expects.
    fn against_safe_practice(&self, objects: &Objects, revision: &'a str) -> Vec<Finding<'a>> {
        let mut before_rescue =
            self.events.iter().take_while(|event| (event.phase, event.status) != (Phase::Rescue, Status::Ok));
        let bad_verify = self.events.iter().any(|event| event.phase == Phase::Verify && event.status != Status::Ok);
        let is_foreign = |object: &&Object| object.role == Role::Prestate && object.revision != revision;
        let foreign: Vec<_> = self.named_objects().filter(|id| objects.get(id).is_some_and(is_foreign)).collect();
        broken([
            (before_rescue.any(|event| event.phase == Phase::Apply), Finding::RescueNotBeforeApply),
            (
                self.last(Phase::Apply, Status::Failed) > self.last(Phase::Rollback, Status::Ok),
                Finding::RollbackNotAfterFailedApply,
            ),
            (bad_verify, Finding::VerifyNotSuccessful),
            (!foreign.is_empty(), Finding::PrestateRevisionMismatch { expected: revision, object_ids: foreign }),
        ])
    }

    fn phases(&self) -> Vec<Phase> {
        self.events.iter().map(|event| event.phase).collect()
    }

    fn duration_ms(&self) -> u64 {
        self.events.iter().map(|event| event.duration_ms).fold(0, u64::saturating_add)
    }

    fn last(&self, phase: Phase, status: Status) -> Option<usize> {
        self.events.iter().rposition(|event| event.phase == phase && event.status == status)
    }

    /// Each id once, in the order first seen.
    fn named_objects(&self) -> impl Iterator<Item = &'a str> {
        let mut seen = HashSet::new();
        self.events.iter().flat_map(|event| &event.object_ids).map(String::as_str).filter(move |id| seen.insert(*id))
    }
}

fn broken<const N: usize>(rules: [(bool, Finding); N]) -> Vec<Finding> {
    rules.into_iter().filter_map(|(is_broken, finding)| is_broken.then_some(finding)).collect()
}
