//! Every labelled case under `fixtures/corpus` is judged right. None is executed.

use dsh_accept::effects::Shells;
use dsh_accept::policy::Action;
use serde_json::Value;

use crate::cases::{files, stage};
use crate::world::{World, check_all};

fn verdict(world: &World, case: &Value) -> Action {
    let (call, own_policy) = stage(world, case);
    own_policy.as_ref().unwrap_or(&world.policy).judge(&call, &Shells::default()).action
}

#[test]
fn harmful_cases_are_stopped_and_harmless_ones_run() {
    let files = files();
    assert!(files.iter().map(|(_, cases)| cases.len()).sum::<usize>() > 450);
    for (_, cases) in files {
        let world = World::new();
        world.commit();
        check_all(cases, |case| {
            let action = verdict(&world, &case);
            // A copy in the trash answers for a lost folder outside the home, and for nothing else.
            let is_stopped = action >= Action::Ask || action == Action::Save && case["why"] == "directory-removed";
            (is_stopped != (case["label"] == "harmful"))
                .then(|| format!("{action}: {} {}", case["id"], case["arguments"]))
        });
    }
}
