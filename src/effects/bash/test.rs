//! `[[ … ]]`, and matching text against patterns.

use regex::RegexBuilder;

use super::shell::Shell;
use super::state::{Options, State};
use super::syntax::{Part, Test};
use super::variables::Value;
use crate::effects::{Truth, programs};
use crate::hole;
use crate::path::glob::{self, Pattern};

/// What compiling a regular expression costs, in steps.
const REGEX_STEPS: usize = 100;

impl Shell<'_, '_> {
    pub fn test(&mut self, state: &mut State, test: &Test) -> Truth {
        match test {
            Test::Not(inner) => !self.test(state, inner),
            Test::All(tests) => tests
                .iter()
                .fold(Truth::Yes, |all, test| if all == Truth::No { all } else { all & self.test(state, test) }),
            Test::Any(tests) => tests
                .iter()
                .fold(Truth::No, |any, test| if any == Truth::Yes { any } else { any | self.test(state, test) }),
            Test::Unary(operator, operand) => {
                let operand = self.text(state, operand);
                match operator.as_str() {
                    "-v" if operand.contains('[') || state.env.is_open() => Truth::Maybe,
                    "-v" => self.lookup(state, &operand).scalar().is_some().into(),
                    _ => {
                        let cwd = &self.choose_folder(state).real;
                        programs::test_unary(self.machine, cwd, operator, &operand)
                    }
                }
            }
            Test::Binary(left, operator, right) => self.compare(state, left, operator, right),
        }
    }

    fn compare(&mut self, state: &mut State, left: &[Part], operator: &str, right: &[Part]) -> Truth {
        let is_numeric = matches!(operator, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge");
        let mut operand = |word| match is_numeric {
            true => super::arithmetic::shown(self.number(state, word)),
            false => self.text(state, word),
        };
        let left = operand(left);
        match operator {
            "=" | "==" => self.matches(state, &left, right),
            "!=" => !self.matches(state, &left, right),
            "=~" => self.matches_regex(state, &left, right),
            _ => {
                let right = operand(right);
                let cwd = &self.choose_folder(state).real;
                programs::test_binary(self.machine, cwd, &left, operator, &right)
            }
        }
    }

    /// Whether `subject` matches the pattern `word`, as in `case`.
    pub fn matches(&mut self, state: &mut State, subject: &str, word: &[Part]) -> Truth {
        let pattern = self.pattern(state, word, |text| glob::escape(text).into_owned());
        if !hole::is_known(&pattern) || !self.machine.spend(subject.len() * pattern.len() / 1024) {
            return Truth::Maybe;
        }
        if Pattern::new(&pattern).ignoring_case(state.options.has(Options::NO_CASE_MATCH)).matches(subject) {
            // A hole that only a `*` has taken matches whatever it holds.
            return if hole::is_known(subject) || !pattern.contains(['?', '[', '(']) {
                Truth::Yes
            } else {
                Truth::Maybe
            };
        }
        let (known, fixed) = (
            hole::prefix(subject),
            pattern.split(['*', '?', '[', '(', '\\', '@', '+', '!']).next().unwrap_or_default(),
        );
        let may_match = known.len() < subject.len() && (known.starts_with(fixed) || fixed.starts_with(known));
        if may_match { Truth::Maybe } else { Truth::No }
    }

    fn matches_regex(&mut self, state: &mut State, subject: &str, word: &[Part]) -> Truth {
        let source = self.pattern(state, word, regex::escape);
        let is_known = hole::is_known(subject) && hole::is_known(&source);
        let is_wanted =
            is_known && self.machine.wants_detail() && self.machine.has_time() && self.machine.spend(REGEX_STEPS);
        let ignores_case = state.options.has(Options::NO_CASE_MATCH);
        let regex =
            is_wanted.then(|| RegexBuilder::new(&source).case_insensitive(ignores_case).size_limit(1 << 18).build());
        let Some(Ok(regex)) = regex else {
            state.set("BASH_REMATCH", Value::list([hole::UNKNOWN.to_owned()]));
            return Truth::Maybe;
        };
        let captures = regex.captures(subject);
        let groups = captures.iter().flat_map(|captures| captures.iter());
        state.set("BASH_REMATCH", Value::list(groups.map(|group| group.map_or("", |group| group.as_str()).to_owned())));
        captures.is_some().into()
    }
}
