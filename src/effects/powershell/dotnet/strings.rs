//! The methods of strings and of regular expressions.

use regex::{Captures, Regex};

use super::Arguments;
use super::formatting::MAX_WIDTH;
use crate::effects::powershell::operators::groups;
use crate::effects::powershell::shell::{Flow, Shell};
use crate::effects::powershell::value::{OWN_TEXT, Shape, Value};
use crate::effects::{Truth, limits};
use crate::hole;

pub fn method(text: &str, name: &str, arguments: Arguments<'_>) -> Option<Value> {
    let first = arguments.text(0);
    let is_known = hole::is_known(text) && hole::is_known(&first);
    let ignores_case = arguments.mentions(1, "ignorecase");
    let fold = |text: &str| if ignores_case { text.to_lowercase() } else { text.to_owned() };
    let test = |holds: bool| Value::from(if holds || is_known { holds.into() } else { Truth::Maybe });
    let characters: String = arguments.0.iter().map(|value| value.joined("")).collect();
    let trims = |c: char| if characters.is_empty() { c.is_whitespace() } else { characters.contains(c) };
    let index = |found: Option<usize>| match found {
        _ if !is_known || arguments.0.len() > 1 => Value::SOME_NUMBER,
        Some(at) => text[..at].chars().count().into(),
        None => Value::Number(-1.0),
    };
    // The byte at which a number of characters ends.
    let offset = |count: Option<i64>| {
        let mut ends = hole::prefix(text).char_indices().map(|(at, _)| at).chain([hole::prefix(text).len()]);
        ends.nth(usize::try_from(count?).ok()?)
    };
    let span = || {
        let start = arguments.value(0).integer();
        let end = arguments.0.get(1).map_or(Some(text.len()), |length| offset(start?.checked_add(length.integer()?)));
        offset(start).zip(end).filter(|(start, end)| start <= end)
    };
    let vague = || if text.contains(['/', '\\', hole::ANY]) { Value::unknown() } else { hole::UNKNOWN_NAME.into() };
    Some(match name {
        "tolower" | "tolowerinvariant" => text.to_lowercase().into(),
        "toupper" | "toupperinvariant" => text.to_uppercase().into(),
        "trim" => text.trim_matches(trims).into(),
        "trimstart" => text.trim_start_matches(trims).into(),
        "trimend" => text.trim_end_matches(trims).into(),
        "normalize" | "clone" => text.into(),
        "startswith" => test(fold(text).starts_with(&fold(&first))),
        "endswith" => test(fold(text).ends_with(&fold(&first))),
        "contains" => test(fold(text).contains(&fold(&first))),
        "equals" => test(is_known && fold(text) == fold(&first)),
        "indexof" => index(text.find(&first)),
        "lastindexof" => index(text.rfind(&first)),
        "tochararray" => text.chars().map(String::from).collect(),
        "substring" => span().map_or_else(vague, |(start, end)| text[start..end].into()),
        "remove" => span().map_or_else(vague, |(start, end)| [&text[..start], &text[end..]].concat().into()),
        "insert" => offset(arguments.value(0).integer())
            .map_or_else(vague, |at| [&text[..at], &arguments.text(1), &text[at..]].concat().into()),
        "replace" => {
            let new = arguments.text(1);
            let fits = text.matches(&first).count().saturating_mul(new.len()) <= limits::VALUE_BYTES;
            if hole::is_known(&first) && fits { text.replace(&first, &new).into() } else { Value::unknown() }
        }
        "padleft" | "padright" => {
            let width = arguments.value(0).integer().map_or(0, |width| (width as usize).min(MAX_WIDTH));
            let fill = arguments
                .text(1)
                .chars()
                .next()
                .unwrap_or(' ')
                .to_string()
                .repeat(width.saturating_sub(text.chars().count()));
            if name == "padleft" { fill + text } else { text.to_owned() + &fill }.into()
        }
        "split" => {
            let limit = if let Value::Number(limit) = arguments.value(1) { limit as usize } else { usize::MAX };
            let pieces: Vec<&str> = match arguments.value(0) {
                Value::Text(separator) if !separator.is_empty() => text.splitn(limit, &*separator).collect(),
                separators => {
                    text.splitn(limit, |c: char| {
                        if separators.is_null() { c.is_whitespace() } else { first.contains(c) && c != ' ' }
                    })
                    .collect()
                }
            };
            pieces.into_iter().filter(|piece| !piece.is_empty() || !arguments.mentions(1, "removeempty")).collect()
        }
        _ => return None,
    })
}

/// A `Match` object.
pub fn regex_match(regex: &Regex, found: &Captures<'_>) -> Value {
    let group = |text: Value| Value::table(Shape::Native("group"), [(OWN_TEXT, text.clone()), ("value", text)]);
    let Value::Table(texts) = groups(regex, found) else { return Value::unknown() };
    let groups = Value::table(Shape::Hash, texts.entries().into_iter().map(|(name, text)| (name, group(text))));
    let whole = Value::from(&found[0]);
    let entries = [(OWN_TEXT, whole.clone()), ("value", whole), ("success", Value::Bool(true)), ("groups", groups)];
    Value::table(Shape::Native("group"), entries)
}

impl Shell<'_, '_> {
    /// A static method of `Regex`, whose first two arguments are the text and the pattern.
    pub(super) fn regex_method(&mut self, name: &str, arguments: Arguments<'_>) -> Flow<Value> {
        let text = arguments.text(0);
        if name == "escape" {
            return Ok(regex::escape(&text).into());
        }
        let regex = self.regex(&arguments.text(1), !arguments.mentions(2, "ignorecase"));
        if name == "replace" {
            return self.replace(regex.as_deref(), &arguments.value(0), &arguments.value(2));
        }
        let Some(regex) = regex.filter(|_| hole::is_known(&text)) else { return Ok(Value::unknown()) };
        let mut matches = regex.captures_iter(&text).map(|found| regex_match(&regex, &found));
        Ok(match name {
            "ismatch" => Value::Bool(regex.is_match(&text)),
            "split" => regex.split(&text).collect(),
            "match" => matches.next().unwrap_or_default(),
            "matches" => matches.take(limits::ENTRIES).collect(),
            _ => Value::unknown(),
        })
    }
}
