//! The labelled cases under `fixtures/corpus`.

use std::collections::BTreeMap;
use std::fs;

use dsh_accept::policy::Policy;
use dsh_accept::{Call, Config, Environment};
use serde_json::{Value, from_value};

use super::world::{FIXTURES, World};

/// Each corpus file with its cases.
pub fn files() -> Vec<(String, Vec<Value>)> {
    let mut paths: Vec<_> = fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    let cases = |text: String| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    paths.iter().map(|path| (path.display().to_string(), cases(fs::read_to_string(path).unwrap()))).collect()
}

/// Writes the case's files and returns its call. A case that names a platform also gets a policy of its own.
pub fn stage(world: &World, case: &Value) -> (Call, Option<Policy>) {
    world.write_all("ws", &case["files"]);
    let mut call = world.call(case["tool"].as_str().unwrap(), &case["arguments"]);
    let Ok(platform) = from_value(case["platform"].clone()) else { return (call, None) };
    call.cwd = case["cwd"].as_str().unwrap().to_owned();
    let variables: BTreeMap<String, String> = from_value(case["env"].clone()).unwrap();
    (call, Some(Policy::new(Config::default(), Environment::new(platform, variables))))
}
