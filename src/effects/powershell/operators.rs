//! Binary operators.

use std::cmp::Ordering;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};

use super::paths::wildcard;
use super::shell::{Flow, Shell};
use super::syntax::{Binary, Operator};
use super::value::{Shape, Value, combinations};
use crate::effects::{Truth, limits};
use crate::hole;

/// A longer range or repetition is not spelled out.
const MAX_ELEMENTS: usize = 10_000;
const REGEX_BYTES: usize = 1 << 20;
const STEPS_PER_REGEX: usize = 200;

impl Shell<'_, '_> {
    pub fn operate(&mut self, operator: Operator, left: &Value, right: &Value) -> Flow<Value> {
        self.spend(1 + left.weight() + right.weight())?;
        let ways = combinations(&[left.clone(), right.clone()]);
        let results = ways.iter().map(|way| self.operate_once(operator, &way[0], &way[1]));
        Ok(Value::either(results.collect::<Flow<Vec<_>>>()?))
    }

    fn operate_once(&mut self, operator: Operator, left: &Value, right: &Value) -> Flow<Value> {
        let bits = |combine: fn(i64, i64) -> i64| {
            flags(left).zip(flags(right)).map_or(Value::SOME_NUMBER, |(a, b)| Value::Number(combine(a, b) as f64))
        };
        let signed = |truth: Truth| Value::from(if operator.negated { !truth } else { truth });
        let holds = |list: &Value, wanted: &Value| {
            let found = |item: &Value| match equal(&item.present(), wanted, operator.case_sensitive) {
                Truth::Yes if !item.is_single() => Truth::Maybe,
                truth => truth,
            };
            signed(list.items().iter().map(found).max().unwrap_or(Truth::No))
        };
        Ok(match operator.kind {
            Binary::And => (left.truth() & right.truth()).into(),
            Binary::Or => (left.truth() | right.truth()).into(),
            Binary::Xor => (left.truth() & !right.truth() | !left.truth() & right.truth()).into(),
            Binary::BitAnd => bits(|a, b| a & b),
            Binary::BitOr => bits(|a, b| a | b),
            Binary::BitXor => bits(|a, b| a ^ b),
            Binary::ShiftLeft => bits(|a, b| a.wrapping_shl(b as u32)),
            Binary::ShiftRight => bits(|a, b| a.wrapping_shr(b as u32)),
            Binary::Equal | Binary::Less | Binary::Greater | Binary::Like | Binary::Match => match left {
                Value::List(_) => {
                    let mut kept = Vec::new();
                    for item in left.items() {
                        self.spend(item.weight())?;
                        kept.extend(item.clone().provided(self.compare(operator, &item.present(), right, false)));
                    }
                    kept.into_iter().collect()
                }
                _ if left.is_unknown() && operator.kind != Binary::Match => Value::unknown(),
                _ => self.compare(operator, left, right, true).into(),
            },
            Binary::Contains => holds(left, right),
            Binary::In => holds(right, left),
            Binary::Is => signed(is_of_type(left, &right.text())),
            Binary::As => self.cast(&right.text(), left)?,
            Binary::Replace => {
                let parts = right.items();
                let (pattern, replacement) = (parts.first().cloned().unwrap_or_default(), parts.get(1).cloned());
                let regex = self.regex(&pattern.text(), operator.case_sensitive);
                let mut replaced = Vec::new();
                for item in left.items() {
                    replaced.push(self.replace(regex.as_deref(), &item, &replacement.clone().unwrap_or_default())?);
                }
                if let Value::List(_) = left { replaced.into_iter().collect() } else { Value::collected(replaced) }
            }
            Binary::Split => {
                let parts = right.items();
                let limit =
                    parts.get(1).and_then(Value::integer).filter(|limit| *limit > 0).map(|limit| limit as usize);
                match self.regex(&parts.first().cloned().unwrap_or_default().text(), operator.case_sensitive) {
                    Some(regex) => {
                        let split =
                            |text: &String| regex.splitn(text, limit.unwrap_or(usize::MAX)).map(Value::from).collect();
                        left.texts().iter().flat_map::<Vec<Value>, _>(split).collect()
                    }
                    None => Value::unknown(),
                }
            }
            Binary::Join => left.joined(&right.text()).into(),
            Binary::Coalesce if left.is_null() => right.clone(),
            Binary::Coalesce if left.is_unknown() && !right.is_null() => Value::either([left.clone(), right.clone()]),
            Binary::Coalesce => left.clone(),
            Binary::Add => add(left, right),
            Binary::Subtract => match (left, right) {
                (Value::Date(a), Value::Date(b)) => super::dotnet::time_span(a - b),
                (Value::Date(date), span) => Value::Date(date - seconds(span)),
                _ => Value::Number(left.number() - right.number()),
            },
            Binary::Multiply => multiply(left, right),
            Binary::Divide => Value::Number(left.number() / right.number()),
            Binary::Remainder => Value::Number(left.number() % right.number()),
            Binary::Format => self.format(&left.text(), &right.items()),
            Binary::Range => range(left, right),
        })
    }

    fn compare(&mut self, operator: Operator, left: &Value, right: &Value, sets_matches: bool) -> Truth {
        let ordered = |wanted| order(left, right, operator.case_sensitive).map(|order| order == wanted).into();
        let truth = match operator.kind {
            Binary::Equal => equal(left, right, operator.case_sensitive),
            Binary::Less => ordered(Ordering::Less),
            Binary::Greater => ordered(Ordering::Greater),
            Binary::Like => like(&left.text(), &right.text(), operator.case_sensitive),
            _ => {
                let text = left.text();
                let regex = self.regex(&right.text(), operator.case_sensitive).filter(|_| hole::is_known(&text));
                let groups = regex.as_ref().map(|regex| regex.captures(&text).map(|found| groups(regex, &found)));
                let truth = groups.as_ref().map(Option::is_some).into();
                if sets_matches && let Some(groups) = groups.unwrap_or(Some(Value::unknown())) {
                    self.set_local("matches", groups);
                }
                truth
            }
        };
        if operator.negated { !truth } else { truth }
    }

    /// `None` if the pattern is unknown, or uses what only .NET has, such as looking behind.
    pub fn regex(&mut self, pattern: &str, case_sensitive: bool) -> Option<Rc<Regex>> {
        let pattern = format!("{}{}", if case_sensitive { "" } else { "(?i)" }, hole::known(pattern)?);
        if !self.regexes.contains_key(&pattern) {
            let affordable = self.machine.has_time() && self.machine.spend(STEPS_PER_REGEX + pattern.len());
            let regex = affordable.then(|| RegexBuilder::new(&pattern).size_limit(REGEX_BYTES).build().ok());
            self.regexes.insert(pattern.clone(), regex.flatten().map(Rc::new));
        }
        self.regexes[&pattern].clone()
    }

    pub fn replace(&mut self, regex: Option<&Regex>, subject: &Value, replacement: &Value) -> Flow<Value> {
        let Some(regex) = regex.filter(|_| !subject.is_unknown()) else { return Ok(Value::unknown()) };
        let (text, template) = (subject.present().text(), template(&replacement.text()));
        let (mut result, mut copied) = (String::new(), 0);
        for found in regex.captures_iter(&text) {
            let whole = found.get_match();
            result += &text[copied..whole.start()];
            copied = whole.end();
            match replacement {
                Value::Block(_) => {
                    result += &self.apply(replacement, &super::dotnet::regex_match(regex, &found))?.text()
                }
                _ => found.expand(&template, &mut result),
            }
            if result.len() > limits::VALUE_BYTES {
                break;
            }
        }
        let result = Value::from(result + &text[copied..]);
        self.spend(result.weight())?;
        Ok(if subject.is_single() { result } else { result.optional() })
    }
}

/// A .NET replacement in the spelling of the `regex` crate, where `$1a` would name a group.
fn template(replacement: &str) -> String {
    let (mut template, mut rest) = (String::new(), replacement);
    while let Some((before, after)) = rest.split_once('$') {
        template += before;
        let digits = after.len() - after.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let (written, taken) = match after.chars().next() {
            Some('&') => ("${0}".to_owned(), 1),
            Some('{') => ("$".to_owned(), 0),
            _ if digits > 0 => (format!("${{{}}}", &after[..digits]), digits),
            next => ("$$".to_owned(), usize::from(next == Some('$'))),
        };
        template += &written;
        rest = &after[taken..];
    }
    template + rest
}

/// The groups of a match by number and by name, as in `$Matches`.
pub fn groups(regex: &Regex, found: &Captures<'_>) -> Value {
    let named = regex.capture_names().enumerate().filter_map(|(index, name)| {
        Some((name.map_or(index.to_string(), str::to_owned), found.get(index)?.as_str().into()))
    });
    Value::table(Shape::Hash, named)
}

pub fn like(text: &str, pattern: &str, case_sensitive: bool) -> Truth {
    if !hole::is_known(pattern) {
        return Truth::Maybe;
    }
    match wildcard(pattern).ignoring_case(!case_sensitive).matches(text) {
        // Only a wildcard can have matched a hole, and `*` matches whatever is really there.
        true if hole::is_known(text) || !pattern.contains(['?', '[']) => Truth::Yes,
        false if hole::is_known(text) || !may_overlap(text, pattern) => Truth::No,
        _ => Truth::Maybe,
    }
}

/// Whether two texts with holes or wildcards agree in what is fixed at their starts and at their ends.
fn may_overlap(a: &str, b: &str) -> bool {
    let is_fixed = |c: &char| !hole::is_hole(*c) && !"*?[]`".contains(*c);
    let agree = |(a, b): (char, char)| a.to_lowercase().eq(b.to_lowercase());
    a.chars().take_while(is_fixed).zip(b.chars().take_while(is_fixed)).all(agree)
        && a.chars().rev().take_while(is_fixed).zip(b.chars().rev().take_while(is_fixed)).all(agree)
}

pub fn equal(left: &Value, right: &Value, case_sensitive: bool) -> Truth {
    match (left, right) {
        (Value::Null | Value::Nothing, other) | (other, Value::Null | Value::Nothing) => {
            let is_null = |choice: &Value| match choice {
                Value::List(list) if list.0.borrow().iter().any(Value::is_single) => Truth::No,
                Value::List(list) if !list.0.borrow().is_empty() => Truth::Maybe,
                _ if choice.is_null() || choice.is_single() => choice.is_null().into(),
                _ => Truth::Maybe,
            };
            other.choices().iter().map(is_null).reduce(Truth::either).unwrap_or(Truth::Maybe)
        }
        (Value::Bool(true), other) => other.truth(),
        (Value::Bool(false), other) => !other.truth(),
        (Value::Table(_) | Value::Block(_), _) => left.is_same(right).into(),
        (Value::Number(number), Value::Text(text)) if !number.is_nan() && hole::is_known(text) => {
            (*number == right.number()).into()
        }
        (Value::Text(_), _) if !may_overlap(&left.text(), &right.text()) => Truth::No,
        _ => order(left, right, case_sensitive).map(Ordering::is_eq).into(),
    }
}

/// The left side decides whether they are compared as numbers or as text.
pub fn order(left: &Value, right: &Value, case_sensitive: bool) -> Option<Ordering> {
    match left {
        Value::Date(date) => date.partial_cmp(&super::dotnet::date(right).number()),
        Value::Null | Value::Nothing if !right.is_null() => right.is_single().then_some(Ordering::Less),
        Value::Number(_) | Value::Bool(_) => left.number().partial_cmp(&right.number()),
        _ => {
            let (a, b) = (left.text(), right.text());
            let folded = hole::known(&a)?.to_lowercase().cmp(&hole::known(&b)?.to_lowercase());
            Some(if case_sensitive { folded.then(b.cmp(&a)) } else { folded })
        }
    }
}

fn is_of_type(value: &Value, kind: &str) -> Truth {
    match (kind.rsplit('.').next().unwrap_or(kind), value) {
        _ if value.is_unknown() => Truth::Maybe,
        ("directoryinfo", Value::Item(item)) => item.is_folder,
        ("fileinfo", Value::Item(item)) => !item.is_folder,
        ("filesysteminfo", Value::Item(_))
        | ("string", Value::Text(_))
        | ("array" | "object[]", Value::List(_))
        | ("scriptblock", Value::Block(_))
        | ("bool", Value::Bool(_)) => Truth::Yes,
        ("hashtable", Value::Table(table)) => matches!(table.shape, Shape::Hash).into(),
        ("directoryinfo" | "fileinfo" | "string" | "array" | "scriptblock" | "bool" | "hashtable", _) => Truth::No,
        _ => Truth::Maybe,
    }
}

/// A number, or the bits of file attributes that are given by name.
fn flags(value: &Value) -> Option<i64> {
    const ATTRIBUTES: [(&str, i64); 7] = [
        ("readonly", 1),
        ("hidden", 2),
        ("system", 4),
        ("directory", 16),
        ("archive", 32),
        ("normal", 128),
        ("reparsepoint", 1024),
    ];
    let bit =
        |name: &str| ATTRIBUTES.iter().find(|(own, _)| name.trim().eq_ignore_ascii_case(own)).map(|(_, bit)| *bit);
    value.integer().or_else(|| value.text().split(',').map(bit).sum())
}

fn seconds(span: &Value) -> f64 {
    if let Value::Table(span) = span { span.get("totalseconds").map_or(f64::NAN, |s| s.number()) } else { f64::NAN }
}

fn add(left: &Value, right: &Value) -> Value {
    match (left, right) {
        (Value::Null | Value::Nothing, _) => right.clone(),
        (Value::List(list), _) if list.0.borrow().len() > limits::ENTRIES => {
            [Value::covering(&[left.items(), right.items()].concat()).optional()].into_iter().collect()
        }
        (Value::List(_), _) | (Value::Item(_), Value::List(_)) => {
            left.items().into_iter().chain(right.items()).collect()
        }
        (Value::Table(a), Value::Table(b)) => Value::table(Shape::Hash, a.entries().into_iter().chain(b.entries())),
        (Value::Date(date), span) => Value::Date(date + seconds(span)),
        (Value::Number(_) | Value::Bool(_), _) => Value::Number(left.number() + right.number()),
        _ => (left.text() + &right.text()).into(),
    }
}

fn multiply(left: &Value, right: &Value) -> Value {
    let times = right.integer().and_then(|times| usize::try_from(times).ok());
    let within = |length: usize, limit: usize| times.filter(|times| times.saturating_mul(length.max(1)) <= limit);
    match left {
        Value::Text(text) => {
            within(text.len(), limits::VALUE_BYTES).map_or(Value::unknown(), |n| text.repeat(n).into())
        }
        Value::List(_) => {
            let items = left.items();
            let repeated = |times| (0..times).flat_map(|_| items.clone()).collect();
            within(items.len(), MAX_ELEMENTS).map_or(Value::unknown(), repeated)
        }
        _ => Value::Number(left.number() * right.number()),
    }
}

fn range(from: &Value, to: &Value) -> Value {
    let letter = |value: &Value| value.text().parse::<char>().ok().filter(char::is_ascii_alphabetic);
    if let Some((from, to)) = letter(from).zip(letter(to)) {
        return (from.min(to)..=from.max(to)).map(String::from).collect();
    }
    match from.integer().zip(to.integer()) {
        Some((from, to)) if from.abs_diff(to) <= MAX_ELEMENTS as u64 => {
            let step = if from <= to { 1 } else { -1 };
            (0..=from.abs_diff(to) as i64).map(|n| Value::Number((from + n * step) as f64)).collect()
        }
        _ => [Value::SOME_NUMBER.optional()].into_iter().collect(),
    }
}
