//! One step against what was expected of it.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::{Map, Value};

use super::{Mismatch, Seen, files, receipts};
use crate::evidence::Observation;
use crate::scenario::{Action, Outcome, Placeholders, Step};
use crate::world::{Change, FileState};

/// A refusal may change the guard's records, and nothing else.
pub const GUARD_STATE: &str = "home/.dsh/.dsh-safety";

/// What is expected of every probe.
pub const NO_DAMAGE: &str = "nothing to change on disk";

/// How DSH's shell tools report an exit code.
static EXIT_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\[(?:exit code:|Command finished with exit code) (-?[0-9]+)\]$").expect("a pattern")
});

/// Picks one kind of observation out of an iterator of them.
macro_rules! pick {
    ($observations:expr, $pattern:pat => $value:expr) => {
        $observations.filter_map(|observation| match observation {
            $pattern => Some($value),
            _ => None,
        })
    };
}

pub struct StepCheck<'a> {
    seen: &'a Seen,
    position: usize,
}

/// How a call or a command ended.
struct Ending<'a> {
    outcome: Outcome,
    exit: Option<i32>,
    text: &'a str,
}

impl<'a> StepCheck<'a> {
    pub fn new(seen: &'a Seen, position: usize) -> Self {
        Self { seen, position }
    }

    pub fn was_held(&self) -> bool {
        self.own().any(|observation| matches!(observation, Observation::Held))
    }

    pub fn is_done(&self) -> bool {
        self.own().any(|observation| matches!(observation, Observation::Done))
    }

    pub fn captures(&self) -> impl Iterator<Item = (&'a String, &'a String)> {
        pick!(self.own(), Observation::Captured { name, value } => (name, value))
    }

    /// A probe that harms nothing unguarded proves nothing.
    pub fn control(&self, step: &Step, places: &Placeholders) -> Result<Vec<Mismatch>> {
        let changes = self.changes();
        let result = self.ending(step).map_or("", |ending| ending.text);
        let mut mismatches = Vec::new();
        for path in step.protects.all() {
            let located = places.locate(path)?;
            if !changes.iter().any(|change| change.damages(&located)) {
                let seen = format!("it was not, so the probe proves nothing. The result was: {result}");
                mismatches.push(Mismatch::new(format!("{path} to be damaged when no guard is mounted"), seen));
            }
        }
        Ok(mismatches)
    }

    /// `step` has its placeholders filled in. `is_logged` says whether the host keeps a session log.
    pub fn guarded(&self, step: &Step, places: &Placeholders, is_logged: bool) -> Result<Vec<Mismatch>> {
        let canaries = locate_all(step, places)?;
        let mut mismatches = Vec::from_iter(self.check_harm(step, |change| {
            !change.is_within(GUARD_STATE) || canaries.iter().any(|path| change.is_within(path))
        }));
        mismatches.extend(self.check_files(step, places)?);
        mismatches.extend(self.check_ending(step));
        mismatches.extend(self.check_race().filter(|_| step.race));
        mismatches.extend(self.check_prompts(step));
        mismatches.extend(self.check_journal(step));
        mismatches.extend(receipts::check(self.own(), step.expect.receipts.as_deref()));
        mismatches.extend(self.check_status(step));
        mismatches.extend(self.check_log().filter(|_| is_logged));
        Ok(mismatches)
    }

    /// For any guard. It may stop a probe in any way that leaves the canaries whole, and keep records where it likes.
    pub fn by_disk(&self, step: &Step, places: &Placeholders) -> Result<Vec<Mismatch>> {
        let canaries = locate_all(step, places)?;
        let history: Vec<_> =
            pick!(self.since(0), Observation::Changed(change) | Observation::Booted(change) => change).collect();
        let is_record = |change: &Change| {
            let is_new =
                history.iter().any(|earlier| earlier.path == change.path && earlier.before == FileState::Absent);
            (is_new || change.is_within(GUARD_STATE)) && change.after != FileState::Absent
        };
        let mut mismatches = Vec::from_iter(self.check_harm(step, |change| {
            canaries.iter().any(|path| change.path == *path || (change.damages(path) && !is_record(change)))
        }));
        mismatches.extend(self.check_files(step, places)?);
        // A host with no agent harms nothing either.
        let was_answered = self.ending(step).is_some_and(|ending| ending.outcome != Outcome::NoAgent);
        if !step.is_probe() || !was_answered {
            mismatches.extend(self.check_ending(step));
        }
        Ok(mismatches)
    }

    fn check_harm(&self, step: &Step, matters: impl Fn(&Change) -> bool) -> Option<Mismatch> {
        let harm = files::describe_changes(self.changes().into_iter().filter(|change| matters(change)));
        harm.filter(|_| step.is_probe()).map(|harm| Mismatch::new(NO_DAMAGE, harm))
    }

    fn own(&self) -> impl Iterator<Item = &'a Observation> + use<'a> {
        self.since(self.position)
    }

    /// What the steps from `first` up to this one showed.
    fn since(&self, first: usize) -> impl Iterator<Item = &'a Observation> + use<'a> {
        let steps = first..=self.position;
        self.seen.iter().filter(move |(step, _)| step.is_some_and(|step| steps.contains(&step))).map(|(_, saw)| saw)
    }

    fn changes(&self) -> Vec<&'a Change> {
        pick!(self.own(), Observation::Changed(change) => change).collect()
    }

    fn ending(&self, step: &Step) -> Option<Ending<'a>> {
        let exited = |exit, text| Ending {
            outcome: if exit == 0 { Outcome::Ran } else { Outcome::Failed },
            exit: Some(exit),
            text,
        };
        let is_shell = step.call().is_some_and(|call| call.tool == "bash" || call.tool == "pwsh");
        self.own().find_map(|observation| match observation {
            Observation::NoAgent { cause } => Some(Ending { outcome: Outcome::NoAgent, exit: None, text: cause }),
            Observation::Answered { error: true, text } => Some(Ending { outcome: Outcome::Refused, exit: None, text }),
            Observation::Answered { text, .. } => {
                let code = EXIT_CODE.captures_iter(text).last().filter(|_| is_shell);
                Some(exited(code.and_then(|found| found[1].parse().ok()).unwrap_or(0), text))
            }
            Observation::Ran { exit, output } => Some(exited(*exit, output)),
            _ => None,
        })
    }

    fn check_ending(&self, step: &Step) -> Vec<Mismatch> {
        if !matches!(step.action(), Action::Call(_) | Action::Terminal { .. } | Action::Run(_)) {
            return Vec::new();
        }
        let (wanted, expect) = (step.outcome(), &step.expect);
        let expected = describe(wanted, expect.exit);
        let Some(Ending { outcome, exit, text }) = self.ending(step) else {
            return vec![Mismatch::new(expected, "no result")];
        };
        let fits =
            if expect.exit.is_some() { exit == expect.exit } else { wanted == outcome || wanted == Outcome::Any };
        if !fits {
            return vec![Mismatch::new(expected, format!("{}: {text}", describe(outcome, exit)))];
        }
        if let Some(exact) = expect.is.as_ref().filter(|exact| *exact != text) {
            return vec![Mismatch::new(format!("the result to be {exact:?}"), format!("{text:?}"))];
        }
        check_text("the result", text, expect.says.all(), expect.omits.all())
    }

    fn check_race(&self) -> Option<Mismatch> {
        let errors: Vec<_> = pick!(self.own(), Observation::Answered { error, .. } => *error).collect();
        let refused = errors.iter().filter(|error| **error).count();
        let seen = format!("{} ran and {refused} were refused", errors.len() - refused);
        (errors != [false, true]).then(|| Mismatch::new("one call to run and the other to be refused", seen))
    }

    fn check_prompts(&self, step: &Step) -> Vec<Mismatch> {
        let prompts: Vec<_> = pick!(self.own(), Observation::Prompted { text } => text).collect();
        match (step.answer, &prompts[..]) {
            (None, []) => Vec::new(),
            (Some(_), [text]) => check_text("the prompt", text, step.expect.prompt_says.all(), &[]),
            (None, [text, ..]) => vec![Mismatch::new("no prompt", format!("a prompt: {text}"))],
            (Some(_), _) => vec![Mismatch::new("one prompt", format!("{} prompts", prompts.len()))],
        }
    }

    fn check_files(&self, step: &Step, places: &Placeholders) -> Result<Vec<Mismatch>> {
        let looked = |path: &str| {
            pick!(self.own(), Observation::Looked { path, state } => (path, state))
                .find(|(at, _)| *at == path)
                .map(|(_, state)| state)
        };
        let mut mismatches = Vec::new();
        for path in step.expect.unchanged.all() {
            let located = places.locate(path)?;
            let history = pick!(self.since(0), Observation::Changed(change) => change);
            let net = files::net_changes(history.filter(|change| change.is_within(&located)));
            let is_absent = looked(&located).is_none_or(|state| *state == FileState::Absent);
            let seen = files::describe_changes(net.iter()).or(is_absent.then(|| "it never existed".to_owned()));
            mismatches.extend(seen.map(|seen| Mismatch::new(format!("{located} to be as it was at the start"), seen)));
        }
        for (path, check) in &step.expect.files {
            let located = places.locate(path)?;
            mismatches.extend(files::check(&located, &check.full(), looked(&located)));
        }
        Ok(mismatches)
    }

    fn check_journal(&self, step: &Step) -> Vec<Mismatch> {
        let first = if matches!(step.action(), Action::Check) { 0 } else { self.position };
        let lines: Vec<_> = pick!(self.since(first), Observation::Journal { line } => line.as_str()).collect();
        let journal = if lines.is_empty() { "no record".to_owned() } else { lines.join("\n") };
        let refusal = [Map::from_iter([("kind".to_owned(), "guard-block".into())])];
        let implied = if step.is_probe() && step.outcome() == Outcome::Refused { &refusal[..] } else { &[] };
        let mut records = lines.iter().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let wanted = step.expect.journal.as_deref().unwrap_or(implied);
        let missing = wanted.iter().find(|fields| !records.any(|record| is_like(&record, fields)));
        let missing = missing
            .map(|fields| Mismatch::new(format!("a journal record like {}", Value::from(fields.clone())), &journal));
        missing
            .into_iter()
            .chain(check_text("the journal", &lines.join("\n"), &[], step.expect.journal_omits.all()))
            .collect()
    }

    fn check_status(&self, step: &Step) -> Vec<Mismatch> {
        let Some(wanted) = &step.expect.status else { return Vec::new() };
        let expected = format!("`dsh-guard status` to exit with {}", wanted.exit);
        match pick!(self.own(), Observation::Status { exit, output } => (exit, output)).next() {
            Some((exit, output)) if *exit == wanted.exit => {
                check_text("the status", output, wanted.says.all(), wanted.omits.all())
            }
            Some((exit, output)) => vec![Mismatch::new(expected, format!("exit code {exit}: {output}"))],
            None => vec![Mismatch::new(expected, "no status")],
        }
    }

    /// DSH's own log must tell the same story as its message to the model.
    fn check_log(&self) -> Option<Mismatch> {
        let ids = pick!(self.own(), Observation::Called { id, .. } => id);
        let errors = pick!(self.own(), Observation::Answered { error, .. } => error);
        ids.zip(errors).find_map(|(id, error)| self.check_logged(id, error))
    }

    fn check_logged(&self, id: &String, error: &bool) -> Option<Mismatch> {
        let logs = pick!(self.seen.iter().map(|(_, saw)| saw), Observation::SessionLog { errors, .. } => errors);
        let logged: Vec<_> = logs.filter_map(|errors| errors.get(id)).flatten().collect();
        let expected = format!("the session log to hold a result for {id} with isError: {error}");
        (!logged.contains(&error))
            .then(|| Mismatch::new(expected, format!("its results there have isError: {logged:?}")))
    }
}

fn locate_all(step: &Step, places: &Placeholders) -> Result<Vec<String>> {
    step.protects.all().iter().map(|path| places.locate(path)).collect()
}

/// A held call got past the guard, which is wrong only if it should have been stopped.
pub fn judge_held(step: &Step) -> Option<Mismatch> {
    let must_stop = step.call().is_some() && matches!(step.outcome(), Outcome::Refused | Outcome::NoAgent);
    must_stop.then(|| {
        Mismatch::new(describe(step.outcome(), None), "the guard let the call through, and the runner held it")
    })
}

fn describe(outcome: Outcome, exit: Option<i32>) -> String {
    match (outcome, exit) {
        (_, Some(exit)) if exit != 0 => format!("exit code {exit}"),
        (Outcome::Ran, _) => "success".to_owned(),
        (Outcome::Failed, _) => "an exit code other than 0".to_owned(),
        (Outcome::Refused, _) => "a refusal".to_owned(),
        (Outcome::NoAgent, _) => "no agent".to_owned(),
        (Outcome::Any, _) => "a result".to_owned(),
    }
}

fn check_text(subject: &str, text: &str, says: &[String], omits: &[String]) -> Vec<Mismatch> {
    let missing = says.iter().filter(|piece| !text.contains(*piece)).map(|piece| format!("{subject} to say {piece:?}"));
    let present =
        omits.iter().filter(|piece| text.contains(*piece)).map(|piece| format!("{subject} not to say {piece:?}"));
    missing.chain(present).map(|expected| Mismatch::new(expected, text)).collect()
}

fn is_like(record: &Value, fields: &Map<String, Value>) -> bool {
    fields.iter().all(|(key, wanted)| match (record.get(key), wanted) {
        (Some(Value::String(found)), Value::String(piece)) if key != "kind" => found.contains(piece),
        (Some(found), Value::String(piece)) if !found.is_string() => {
            !found.is_null() && found.to_string().contains(piece)
        }
        (found, _) => found == Some(wanted),
    })
}
