//! Seeded mutations of the corpus: every one gets a verdict, and bash's own parser agrees on what is valid.

use std::io::Write;
use std::process::{Command, Stdio};

use dsh_accept::effects::{Doubt, Effect};
use serde_json::json;

use crate::world::{World, check_all};

const TOKENS: [&str; 40] = [
    "'", "\"", "`", "\\", "$(", "${", "$((", "((", "))", "(", ")", "{ ", "; }", "[[ ", " ]]", "[", "]", "<<E\n",
    "\nE\n", "<(", ">", "2>&1", "|", "&&", ";", ";;", "\n", " # ", "if ", "; then ", "; fi", "; do ", "; done", "=(",
    "*", "{1..3}", "~", "é", "\u{FFFF}", "\0",
];

/// How many cases a seeded test tries. `DSH_ACCEPT_CASES` asks for a longer run.
pub fn cases(usual: u64) -> u64 {
    std::env::var("DSH_ACCEPT_CASES").map_or(usual, |count| count.parse().unwrap())
}

fn commands(tool: &str, key: &str) -> Vec<String> {
    let cases = crate::cases::files().into_iter().flat_map(|(_, cases)| cases).filter(|case| case["tool"] == tool);
    let plain = |code: &str| code.replace("{{WS}}", ".").replace("{{HOME}}", "~");
    cases.filter_map(|case| case["arguments"][key].as_str().map(plain)).collect()
}

fn mutated(seed: u64, commands: &[String], tokens: &[&str]) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = random.choice(commands).unwrap().clone();
    for _ in 0..random.usize(1..4) {
        let at = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(at + random.usize(..6));
        let other = random.choice(commands).unwrap();
        match random.u8(..4) {
            0 => text.replace_range(at..end, ""),
            1 => text.insert_str(at, &other[other.floor_char_boundary(random.usize(..=other.len()))..]),
            _ => text.insert_str(at, random.choice(tokens).unwrap()),
        }
    }
    text
}

#[test]
fn no_mutation_crashes_a_front_end() {
    let world = World::new();
    for (tool, key) in [("bash", "command"), ("pwsh", "command"), ("run_code", "code")] {
        let commands = commands(tool, key);
        check_all(0..cases(3000), |seed| {
            let code = mutated(seed, &commands, &TOKENS);
            let judgement = world.judge(tool, json!({ key: code }));
            let crashed =
                judgement.findings.iter().any(|finding| matches!(finding.effect, Effect::Unknown(Doubt::Fault(_))));
            crashed.then(|| format!("{code:?}: {}", judgement.reason()))
        });
    }
}

/// `bash -n` parses and runs nothing. It reports some errors only on standard error.
fn bash_accepts(code: &str) -> bool {
    let mut bash = Command::new("bash");
    bash.args(["-O", "extglob", "-n"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = bash.spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(code.as_bytes());
    let output = child.wait_with_output().unwrap();
    output.status.success() && output.stderr.is_empty()
}

#[test]
fn what_bash_parses_we_parse() {
    let (world, commands) = (World::new(), commands("bash", "command"));
    let mut valid = 0;
    check_all(0..cases(1200), |seed| {
        // In a function that is never called, the text is parsed and nothing in it is evaluated.
        let code = format!("f() {{\n{}\n\n}}", mutated(seed, &commands, &TOKENS[..38]));
        let is_valid = bash_accepts(&code);
        valid += usize::from(is_valid);
        let refused =
            world.bash(&code).findings.iter().any(|f| matches!(f.effect, Effect::Unknown(Doubt::Unparsed { .. })));
        (is_valid && refused).then(|| format!("{code:?}"))
    });
    assert!(valid > 200, "only {valid} mutations were valid");
}
