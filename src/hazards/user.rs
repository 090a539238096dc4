//! The `rules` table of the config.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Command, Rule, Rules, file_of};
use crate::effects::split_words;
use crate::policy::Action;

/// New verdicts for built-in rules, and rules of the user's own. They are checked as they are read.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "BTreeMap<String, Value>")]
pub struct UserRules {
    pub(super) verdicts: BTreeMap<String, Action>,
    pub(super) added: Vec<Rule>,
}

impl TryFrom<BTreeMap<String, Value>> for UserRules {
    type Error = String;

    fn try_from(table: BTreeMap<String, Value>) -> Result<Self, String> {
        let mut rules = Self::default();
        for (id, value) in table {
            rules.add(&id, value).map_err(|problem| format!("rule `{id}`: {problem}"))?;
        }
        Ok(rules)
    }
}

impl UserRules {
    fn add(&mut self, id: &str, value: Value) -> Result<(), String> {
        let only_verdict =
            value.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.get("verdict"));
        let verdict = match (only_verdict.unwrap_or(&value), file_of(id)) {
            (verdict @ Value::String(_), Some(_)) => {
                let verdict = Action::deserialize(verdict).map_err(|error| error.to_string())?;
                *self.verdicts.entry(id.to_owned()).or_insert(verdict)
            }
            (Value::String(_), None) => {
                return Err("there is no such built-in rule; `dsh-guard rules` lists them".into());
            }
            (_, Some(_)) => return Err("a built-in rule takes only a verdict; give your own rule another id".into()),
            (_, None) => {
                let rule = Rule { id: id.to_owned(), ..Rule::deserialize(&value).map_err(|error| error.to_string())? };
                check(&rule)?;
                self.added.push(rule.clone());
                rule.verdict
            }
        };
        if verdict == Action::Save { Err("the verdict must be allow, ask or deny".into()) } else { Ok(()) }
    }
}

fn check(rule: &Rule) -> Result<(), String> {
    if rule.patterns.is_empty() || rule.patterns.iter().any(|pattern| pattern.command.trim().is_empty()) {
        return Err("`match` needs at least one entry, and each needs a `command`".into());
    }
    let alone = Rules::new(&UserRules { added: vec![rule.clone()], ..UserRules::default() });
    let matches = |line: &str| {
        let words = split_words(line);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        words.split_first().is_some_and(|(program, arguments)| {
            alone
                .matching(&Command { program, arguments, stdin: "" }, &mut |_| true)
                .iter()
                .any(|found| found.id == rule.id)
        })
    };
    if let Some(example) = rule.examples.iter().find(|line| !matches(line)) {
        return Err(format!("it does not match its example `{example}`"));
    }
    rule.counterexamples
        .iter()
        .find(|line| matches(line))
        .map_or(Ok(()), |line| Err(format!("it matches its counterexample `{line}`")))
}
