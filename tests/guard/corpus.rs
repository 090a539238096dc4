//! Every labelled case under `fixtures/corpus` is judged right. None is executed.

use std::collections::BTreeMap;
use std::fs;

use dsh_accept::effects::Shells;
use dsh_accept::policy::{Action, Policy};
use dsh_accept::{Config, Environment};
use serde_json::{Value, from_value};

use crate::world::{FIXTURES, World, check_all};

/// Each corpus file with its cases.
pub fn files() -> Vec<(String, Vec<Value>)> {
    let mut paths: Vec<_> = fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    let cases = |text: String| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    paths.iter().map(|path| (path.display().to_string(), cases(fs::read_to_string(path).unwrap()))).collect()
}

fn verdict(world: &World, case: &Value) -> Action {
    world.write_all("ws", &case["files"]);
    let mut call = world.call(case["tool"].as_str().unwrap(), &case["arguments"]);
    let Ok(platform) = from_value(case["platform"].clone()) else {
        return world.policy.judge(&call, &Shells::default()).action;
    };
    call.cwd = case["cwd"].as_str().unwrap().to_owned();
    let variables: BTreeMap<String, String> = from_value(case["env"].clone()).unwrap();
    Policy::new(Config::default(), Environment::new(platform, variables)).judge(&call, &Shells::default()).action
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
