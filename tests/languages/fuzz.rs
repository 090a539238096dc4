//! Seeded programs made of pieces of real ones: each gets a verdict without a fault.

use dsh_accept::effects::{Doubt, Effect};
use serde_json::{Value, json};

use crate::world::{World, check_all};

const PIECES: [&str; 24] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\\",
    "`",
    "$",
    "@",
    "%",
    "/",
    "<<",
    "-1",
    "1e99",
    "[-9]",
    "...",
    "é",
    "\u{FFFF}",
    "\u{FFFE}",
    "\0",
    " $(date) ",
    "\n",
    "#{",
];

#[test]
fn no_mutation_faults() {
    let world = World::new();
    let cases: Vec<Value> = include_str!("../../fixtures/corpus/scripts.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let count = std::env::var("DSH_ACCEPT_CASES").map_or(1000, |count| count.parse().unwrap());
    check_all(0..count, |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let case = random.choice(&cases).unwrap();
        let (key, code) = case["arguments"].as_object().unwrap().iter().next().unwrap();
        let mut code = code.as_str().unwrap().replace("perl ", if random.bool() { "ruby " } else { "perl " });
        for _ in 0..random.usize(1..3) {
            let words: Vec<&str> = code.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let (old, new) = (*random.choice(&words).unwrap(), *random.choice(&words).unwrap());
            code = code.replacen(old, if random.bool() { new } else { random.choice(PIECES).unwrap() }, 1);
        }
        let judgement = world.judge(case["tool"].as_str().unwrap(), json!({ key: code }));
        let has_faulted = judgement.findings.iter().any(|it| matches!(it.effect, Effect::Unknown(Doubt::Fault(_))));
        has_faulted.then(|| format!("{code:?}: {}", judgement.reason()))
    });
}
