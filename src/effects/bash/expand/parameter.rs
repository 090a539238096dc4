//! Parameter expansion: `$name` and every form of `${…}`.

use super::super::shell::Shell;
use super::super::state::{ARGUMENTS, Options, State};
use super::super::syntax::{Index, Operation, Parameter, Part};
use super::super::variables::Value;
use super::{Fields, Quoting, strings};
use crate::effects::Truth;
use crate::hole;
use crate::path::{Platform, glob};

/// `$$`. It is the same all through a call, and names nothing on disk.
const PROCESS_ID: &str = "7300519000";
/// Without time to spare, a value of more bytes than this is unknown.
const LONG_VALUE: usize = 256;
/// Variables that bash sets itself, to values that do not matter here.
const SET_BY_BASH: [&str; 17] = [
    "BASH_VERSION",
    "BASH_VERSINFO",
    "BASH_SUBSHELL",
    "EUID",
    "UID",
    "GROUPS",
    "HOSTNAME",
    "HOSTTYPE",
    "MACHTYPE",
    "LINENO",
    "PIPESTATUS",
    "FUNCNAME",
    "PPID",
    "SECONDS",
    "SHLVL",
    "-",
    "!",
];

type Change<'a> = Box<dyn Fn(&str) -> String + 'a>;

/// What a parameter names, before its operation.
enum Subject {
    One(Option<String>),
    Many { items: Vec<String>, joined: bool, vague: bool },
}

impl Shell<'_, '_> {
    /// The value of a variable or a special parameter.
    pub fn lookup(&mut self, state: &mut State, name: &str) -> Value {
        if let Some(position) = name.parse::<usize>().ok().filter(|position| *position > 0) {
            let arguments = self.choose_value(state, ARGUMENTS);
            return element(&arguments, &(position - 1).to_string()).map_or(Value::Unset, |text| Value::text(&text));
        }
        match name {
            "?" => return Value::text(if self.status == Truth::Yes { "0" } else { hole::UNKNOWN_NAME }),
            "#" => return Value::text(&count(&self.choose_value(state, ARGUMENTS))),
            "$" | "BASHPID" => return Value::text(PROCESS_ID),
            "RANDOM" | "SRANDOM" | "EPOCHSECONDS" | "EPOCHREALTIME" => return Value::text(&self.machine.fresh_name()),
            "PWD" if state.own(name).is_none() => return Value::text(self.choose_folder(state).logical.as_str()),
            // What the environment says of these is not what the shell will.
            "OLDPWD" | "_" | "IFS" if state.own(name).is_none() && !state.env.is_open() => {
                return if name == "IFS" { Value::text(" \t\n") } else { Value::Unset };
            }
            _ => {}
        }
        let value = match state.own(name).is_some_and(|variable| variable.attributes.reference) {
            true => {
                let referent = self.referent(state, name);
                self.choose_value(state, &referent)
            }
            false => self.choose_value(state, name),
        };
        match (name, value) {
            ("0", Value::Unset) => Value::text("bash"),
            ("BASH" | "SHELL", Value::Unset) => Value::text("/bin/bash"),
            ("OPTIND", Value::Unset) => Value::text("1"),
            ("OSTYPE", Value::Unset) => Value::text(match self.machine.platform() {
                Platform::Linux => "linux-gnu",
                Platform::Macos => "darwin",
                Platform::Windows => "msys",
            }),
            (_, Value::Unset) if SET_BY_BASH.contains(&name) => Value::text(hole::UNKNOWN_NAME),
            (_, value) => value,
        }
    }

    fn subject(&mut self, state: &mut State, parameter: &Parameter) -> Subject {
        let mut name = parameter.name.clone();
        let mut all = match (&parameter.index, name.as_str()) {
            (Some(Index::All { joined }), _) => Some(*joined),
            (None, "@" | "*") => Some(std::mem::replace(&mut name, ARGUMENTS.to_owned()) == "*"),
            _ => None,
        };
        let lists_keys = parameter.indirect && all.is_some();
        if parameter.indirect && !lists_keys {
            name = self.lookup(state, &name).scalar().unwrap_or_default().to_owned();
            if let Some(array) = name.strip_suffix("[@]") {
                (name, all) = (array.to_owned(), Some(false));
            } else if !hole::is_known(&name) || name.contains('[') {
                return Subject::One(Some(hole::UNKNOWN.to_owned()));
            }
        }
        let value = self.lookup(state, &name);
        match (all, &parameter.index, &value) {
            (Some(joined), _, Value::Array(array)) => {
                let pick = |(key, item): &(String, String)| if lists_keys { key.clone() } else { item.clone() };
                Subject::Many { items: array.entries.iter().map(pick).collect(), joined, vague: array.vague }
            }
            (Some(joined), ..) => Subject::Many { items: value.items(), joined, vague: false },
            (None, Some(Index::One(index)), _) => Subject::One(element(&value, &self.key(state, &name, index))),
            (None, ..) => Subject::One(value.scalar().map(str::to_owned)),
        }
    }

    pub(super) fn add_parameter(
        &mut self,
        state: &mut State,
        parameter: &Parameter,
        quoted: bool,
        fields: &mut Fields,
    ) {
        let mut subject = self.subject(state, parameter);
        if let Operation::Default { operator, or_empty, word } = &parameter.operation {
            let is_missing = self.is_missing(state, &subject, *or_empty);
            match (operator, is_missing) {
                (b'-', true) | (b'+', false) => {
                    fields.add("", quoted);
                    return self.add_word(state, word, if quoted { Quoting::Double } else { Quoting::Operand }, fields);
                }
                (b'=', true) => {
                    let text = self.text(state, word);
                    state.set_text(&parameter.name, &text);
                    subject = Subject::One(Some(text));
                }
                (b'?', true) => self.aborted = true,
                _ => {}
            }
        } else if matches!(subject, Subject::One(None)) && state.options.has(Options::NO_UNSET) {
            self.aborted = true;
        }
        match self.operate(state, subject, parameter) {
            // Copying a long value over and over is quadratic.
            Subject::One(Some(text)) if text.len() > LONG_VALUE && !self.machine.has_time() => {
                fields.add(hole::UNKNOWN, quoted);
            }
            Subject::One(text) => {
                if self.machine.spend(text.as_ref().map_or(0, String::len) / 256) {
                    fields.add(&text.unwrap_or_default(), quoted);
                }
            }
            Subject::Many { items, .. } if !self.machine.spend(items.len() / 16) => {}
            Subject::Many { items, joined: true, .. } if quoted => {
                let separator = self.separators(state).chars().take(1).collect::<String>();
                fields.add_quoted(&items.join(&separator));
            }
            Subject::Many { items, .. } => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        fields.separate();
                    }
                    fields.add(item, quoted);
                }
            }
        }
    }

    /// Whether the default of `${x-…}` applies. A value that is wholly unknown is tried both ways.
    fn is_missing(&mut self, state: &State, subject: &Subject, or_empty: bool) -> bool {
        match subject {
            Subject::One(Some(text)) if text == hole::UNKNOWN => self.choose(state, 2) == Some(1),
            Subject::One(text) => text.as_ref().is_none_or(|text| or_empty && text.is_empty()),
            Subject::Many { items, .. } => items.is_empty() || or_empty && *items == [""],
        }
    }

    fn operate(&mut self, state: &mut State, subject: Subject, parameter: &Parameter) -> Subject {
        let mut pattern = |word: &[Part]| self.pattern(state, word, |text| glob::escape(text).into_owned());
        let (change, cost): (Change<'_>, usize) = match &parameter.operation {
            Operation::Value | Operation::Default { .. } => return subject,
            Operation::Length => {
                return Subject::One(Some(match subject {
                    Subject::One(Some(text)) if !hole::is_known(&text) => hole::UNKNOWN_NAME.to_owned(),
                    Subject::One(text) => text.map_or(0, |text| text.chars().count()).to_string(),
                    Subject::Many { vague: true, .. } => hole::UNKNOWN_NAME.to_owned(),
                    Subject::Many { items, .. } => items.len().to_string(),
                }));
            }
            Operation::Slice { offset, length } => {
                let offset = self.number(state, offset);
                let length = length.as_ref().map(|length| self.number(state, length));
                if let Subject::Many { mut items, joined, vague } = subject {
                    if parameter.index.is_none() {
                        items.insert(0, self.lookup(state, "0").scalar().unwrap_or_default().to_owned());
                    }
                    let range = strings::slice_range(items.len(), offset, length).filter(|_| !vague);
                    let vague = range.is_none();
                    let range = range.unwrap_or(usize::from(parameter.index.is_none())..items.len());
                    return Subject::Many { items: items.drain(range).collect(), joined, vague };
                }
                (Box::new(move |text| strings::slice(text, offset, length)), 0)
            }
            Operation::Trim { suffix, longest, pattern: word } => {
                let pattern = pattern(word);
                (Box::new(move |text| strings::trim(text, &pattern, *suffix, *longest)), 1)
            }
            Operation::Replace { anchor, pattern: word, replacement } => {
                let (pattern, replacement) = (pattern(word), self.text(state, replacement));
                (Box::new(move |text| strings::replace(text, &pattern, &replacement, *anchor)), 1)
            }
            Operation::Case { upper, all } => (Box::new(|text| strings::change_case(text, *upper, *all)), 0),
            Operation::Transform(letter) => (Box::new(|text| strings::transform(text, *letter)), 0),
            Operation::Other(word) => {
                self.text(state, word);
                return Subject::One(Some(hole::UNKNOWN.to_owned()));
            }
        };
        let mut apply = |text: &str| {
            let is_affordable =
                text.len() * cost <= strings::MAX_MATCHED_BYTES && self.machine.spend(cost * text.len() / 32);
            if is_affordable { change(text) } else { hole::UNKNOWN.to_owned() }
        };
        match subject {
            Subject::One(text) => Subject::One(text.map(|text| apply(&text))),
            Subject::Many { items, joined, vague } => {
                Subject::Many { items: items.iter().map(|item| apply(item)).collect(), joined, vague }
            }
        }
    }
}

fn element(value: &Value, key: &str) -> Option<String> {
    match value {
        Value::Array(array) if !hole::is_known(key) && !array.entries.is_empty() => {
            Some(super::covering(array.entries.iter().map(|(_, item)| item.as_str())))
        }
        Value::Array(array) => array.get(key).or(array.vague.then_some(hole::UNKNOWN)).map(str::to_owned),
        _ => value.scalar().filter(|text| matches!(key, "0" | "-1") || !hole::is_known(text)).map(str::to_owned),
    }
}

fn count(value: &Value) -> String {
    match value {
        Value::Array(array) if array.vague => hole::UNKNOWN_NAME.to_owned(),
        Value::Array(array) => array.entries.len().to_string(),
        _ => "0".to_owned(),
    }
}
