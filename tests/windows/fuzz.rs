//! Seeded mutations of real commands, and input built to be costly. Each gets a verdict that is no fault.

use dsh_accept::effects::{Doubt, Effect};
use dsh_accept::policy::{Action, Judgement};

use crate::paths::{CMD_CASES, cases, judge, policy, through_cmd};

const SNIPPETS: &str = include_str!("../../fixtures/powershell/snippets.txt");
const CORPUS: &str = include_str!("../../fixtures/corpus/powershell.jsonl");
const NOISE: &str = "\"'`$@(){}[]|&;,.:-+*?%!^~\\/<>#= \n0129工“\u{ffff}\u{fffe}";

fn has_doubt(judgement: &Judgement, is_it: fn(&Doubt) -> bool) -> bool {
    judgement.findings.iter().any(|finding| matches!(&finding.effect, Effect::Unknown(doubt) if is_it(doubt)))
}

/// `FUZZ_ROUNDS` asks for a longer run.
fn fuzz(seeds: &[String], wrap: fn(&str) -> String) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let (policy, mut random, noise) = (policy(), fastrand::Rng::with_seed(5), NOISE.chars().collect::<Vec<_>>());
    for _ in 0..rounds {
        let mut text: Vec<char> = random.choice(seeds).unwrap().chars().collect();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=text.len());
            let end = text.len().min(start + random.usize(..4));
            let other: Vec<char> = random.choice(seeds).unwrap().chars().collect();
            let piece = if random.bool() {
                &noise[random.usize(..noise.len())..][..1]
            } else {
                &other[random.usize(..=other.len())..]
            };
            text.splice(start..end, piece.iter().copied());
        }
        let command = wrap(&text.iter().collect::<String>());
        assert!(!has_doubt(&judge(&policy, "pwsh", &command), |doubt| matches!(doubt, Doubt::Fault(_))), "{command:?}");
    }
}

#[test]
fn mutated_powershell_gets_a_verdict() {
    let command = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["arguments"]["command"].as_str().unwrap().to_owned()
    };
    let seeds = SNIPPETS.lines().map(|line| line.replace('⏎', "\n")).chain(CORPUS.lines().map(command));
    fuzz(&seeds.collect::<Vec<_>>(), str::to_owned);
}

#[test]
fn mutated_cmd_gets_a_verdict() {
    let seeds: Vec<String> = cases(CMD_CASES).map(|(line, _)| line.to_owned()).collect();
    fuzz(&seeds, through_cmd);
    fuzz(&seeds, |text| format!("'{}' > x.bat; ./x.bat a b", text.replace('\'', "''")));
}

#[test]
fn a_hundred_levels_are_followed_and_far_more_are_denied() {
    let policy = policy();
    let [powershell, cmd]: [fn(&str) -> String; 2] = [str::to_owned, through_cmd];
    for (open, close, wrap) in
        [("(", ")", powershell), ("& {", "}", powershell), ("\"$(", ")\"", powershell), ("(", ")", cmd)]
    {
        let nested = |depth: usize| wrap(&format!("{}del C:\\home\\sam\\a{}", open.repeat(depth), close.repeat(depth)));
        assert_eq!(judge(&policy, "pwsh", &nested(100)).action, Action::Ask, "{open}");
        assert!(
            has_doubt(&judge(&policy, "pwsh", &nested(10_000)), |doubt| matches!(doubt, Doubt::Limit(_))),
            "{open}"
        );
    }
}

#[test]
fn a_delete_after_costly_code_is_still_seen() {
    let policy = policy();
    for costly in [
        "while ($true) { $i++ }".to_owned(),
        "$a = 1; 1..9000 | % { $a = ,$a }".to_owned(),
        "$s = 'x'; 1..200 | % { $s += $s }".to_owned(),
        "$a = 1, 2; 1..200 | % { $a += $a }".to_owned(),
        "function f { f; f }; f".to_owned(),
        "$h = @{}; $h.h = $h; \"$h\"".to_owned(),
        "':a', 'goto a' > x.bat; ./x.bat".to_owned(),
        format!("1{}", "+1".repeat(100_000)),
        "Write-Host a\n".repeat(20_000),
    ] {
        let judgement = judge(&policy, "pwsh", &format!("{costly}\ndel ~/a"));
        assert!(judgement.action >= Action::Ask, "{}", &costly[..costly.len().min(40)]);
    }
}
