//! Putting the targets of a call in the trash before it runs.

use super::guard::Guard;
use crate::Call;
use crate::effects::Effect;
use crate::policy::{Action, Finding, Judgement};
use crate::store::trash::{self, By, Fate, Target, Trash};

/// Returns the note for the call's result, if there was anything to save.
pub(super) fn save(guard: &Guard, call: &Call, judgement: &Judgement) -> Result<Option<String>, trash::Error> {
    let targets = targets(&judgement.findings);
    if targets.is_empty() {
        return Ok(None);
    }
    // A copy that leaves no record is not one that anybody will find.
    guard.store.journal().probe()?;
    let saved =
        Trash::at(&guard.home).in_session(&call.session).save(&targets, By::Agent, guard.settings.policy.config())?;
    Ok(saved.map(|entry| {
        format!(
            "[dsh-guard] Saved {} to the trash first; safety_undo brings it back.\nundo id: {}",
            entry.origin(),
            entry.id
        )
    }))
}

fn targets(findings: &[Finding]) -> Vec<Target> {
    // A hard link keeps a deleted file only if nothing writes to it first, so any such chance means a real copy.
    let mut changed = std::collections::BTreeSet::new();
    let mut anything_may_change = false;
    for Finding { effect, .. } in findings {
        match effect {
            Effect::Delete(_) => {}
            Effect::Write { path, .. } | Effect::Move { from: path, .. } if path.is_known() => {
                changed.extend(
                    std::iter::successors(Some(path.clone()), |path| path.parent()).map(|it| it.key().into_owned()),
                );
            }
            _ => anything_may_change = true,
        }
    }
    let guarded = findings.iter().filter(|finding| finding.action > Action::Allow);
    let paths = guarded.filter_map(|finding| finding.effect.path()).filter(|path| path.is_known());
    paths
        .map(|path| {
            let is_safe = !anything_may_change && !changed.contains(&*path.key());
            Target { path: path.as_path().into_owned(), fate: if is_safe { Fate::Deleted } else { Fate::Overwritten } }
        })
        .collect()
}
