//! What a rule matches: a parsed command line, never its text.

use serde::{Deserialize, Serialize};

use super::sql;
use crate::effects::Options;
use crate::path::glob;

/// A program's start.
pub(crate) struct Command<'a> {
    pub program: &'a str,
    pub arguments: &'a [&'a str],
    pub stdin: &'a str,
}

impl<'a> Command<'a> {
    pub(super) fn parse(&self, grammar: &'a str) -> Options<'a> {
        Options::parse(grammar, self.arguments.iter().copied())
    }
}

/// Every field that is given must hold. A word may have choices (`a|b`) and wildcards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pattern {
    /// The program, then its subcommands.
    pub command: String,
    /// Options that are all given, as in `-d|--delete -f|--force`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub with: String,
    /// Options of which none is given, or words that the SQL statement lacks.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub without: String,
    /// One of the operands after the subcommands.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub operand: String,
    /// An operand follows `--` or names something on disk.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub path: bool,
    /// The first words, in lower case, of a statement in an argument or on standard input.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub sql: String,
}

fn fits(choices: &str, word: &str) -> bool {
    choices.split('|').any(|choice| choice == word || choice.contains('*') && glob::Pattern::new(choice).matches(word))
}

fn begins<'a>(mut words: impl Iterator<Item = &'a str>, pattern: &str) -> bool {
    pattern.split_whitespace().all(|choices| words.next().is_some_and(|word| fits(choices, word)))
}

impl Pattern {
    pub(super) fn matches(
        &self,
        command: &Command<'_>,
        options: &Options<'_>,
        is_path: &mut dyn FnMut(&str) -> bool,
    ) -> bool {
        let words = std::iter::once(command.program).chain(options.operands.iter().copied());
        if !begins(words, &self.command) || options.asks_for_help() {
            return false;
        }
        let operands = options.after(self.command.split_whitespace().count().saturating_sub(1));
        let is_given = |choices: &str| choices.split('|').any(|name| options.has(name.trim_start_matches('-')));
        let follows_separator = options.separator.is_some_and(|at| at < options.operands.len());
        self.with.split_whitespace().all(is_given)
            && !self.without.split_whitespace().filter(|word| word.starts_with('-')).any(is_given)
            && (self.operand.is_empty() || operands.iter().any(|operand| fits(&self.operand, operand)))
            && (!self.path || follows_separator || operands.iter().any(|operand| is_path(operand)))
            && (self.sql.is_empty() || self.matches_sql(command, options))
    }

    fn matches_sql(&self, command: &Command<'_>, options: &Options<'_>) -> bool {
        let values = options.given.iter().filter_map(|given| given.value);
        let texts = values.chain(options.operands.iter().copied()).chain([command.stdin]);
        texts.flat_map(sql::statements).any(|words| {
            begins(words.iter().map(String::as_str), &self.sql)
                && !self.without.split_whitespace().any(|absent| words.iter().any(|word| word == absent))
        })
    }
}
