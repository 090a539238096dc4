//! Text, which may hold holes.

use super::{Primitive, UNKNOWN, primitive};
use crate::effects::Truth;
use crate::effects::limits;
use crate::effects::script::interpreter::{Flow, Interpreter};
use crate::effects::script::value::{Count, Item, Shape, Value, known_suffix};
use crate::{hole, quote};

/// The widest padding that is followed.
const WIDTH: usize = 1024;

pub(super) const ALL: &[Primitive] = &[
    primitive("text", "_", |it, given| it.text(&given[0])),
    primitive("path_text", "p", |_, given| Some(given[0].clone())),
    primitive("starts_with", "tv", |it, given| has_end(it, given, true)),
    primitive("ends_with", "tv", |it, given| has_end(it, given, false)),
    primitive("lower", "t", |it, given| it.make_text(given[0].as_str().to_lowercase())),
    primitive("upper", "t", |it, given| it.make_text(given[0].as_str().to_uppercase())),
    primitive("trim", "tt", |it, given| it.make_text(given[0].as_str().trim_matches(trimmed(&given[1])).into())),
    primitive("trim_start", "tt", |it, given| {
        it.make_text(given[0].as_str().trim_start_matches(trimmed(&given[1])).into())
    }),
    primitive("trim_end", "tt", |it, given| {
        it.make_text(given[0].as_str().trim_end_matches(trimmed(&given[1])).into())
    }),
    primitive("without_prefix", "tt", |_, given| {
        Some(given[0].as_str().strip_prefix(given[1].as_str()).unwrap_or(given[0].as_str()).into())
    }),
    primitive("without_suffix", "tt", |_, given| {
        Some(given[0].as_str().strip_suffix(given[1].as_str()).unwrap_or(given[0].as_str()).into())
    }),
    primitive("find", "tt", |_, given| position(given, |text, part| text.find(part))),
    primitive("find_last", "tt", |_, given| position(given, |text, part| text.rfind(part))),
    primitive("replace", "tttv", replace),
    primitive("split", "ttv", |it, given| split(it, given, false)),
    primitive("split_from_end", "ttv", |it, given| split(it, given, true)),
    primitive("lines", "t", |it, given| pieces(it, given[0].as_str().split_inclusive('\n').collect())),
    primitive("character", "v", |_, given| {
        let character = given[0].as_integer().and_then(|code| char::from_u32(u32::try_from(code).ok()?));
        Some(character.map_or(Value::Unknown, |character| character.to_string().into()))
    }),
    primitive("pad", "tt", |_, given| Some(padded(given[0].as_str(), given[1].as_str()).into())),
    primitive("percent_format", "t_", |it, given| percent_format(it, given[0].as_str(), &given[1])),
    primitive("brace_format", "t__", brace_format),
    primitive("shell_quote", "p", |it, given| it.make_text(quote::line(quote::Shell::Posix, &[given[0].as_str()]))),
    primitive("shell_words", "t", shell_words),
];

/// Whether a text starts or ends with a part, or with one of a list of them.
fn has_end(it: &mut Interpreter<'_, '_>, given: &[Value], at_start: bool) -> Flow {
    let text = given[0].as_str();
    let known = if at_start { hole::prefix(text) } else { known_suffix(text) };
    let has = |text: &str, part: &str| if at_start { text.starts_with(part) } else { text.ends_with(part) };
    let parts = if it.heap.shaped(&given[1], Shape::List).is_some() {
        it.items(&given[1])?
    } else {
        vec![given[1].clone().into()]
    };
    let mut truth = Truth::No;
    for item in parts {
        let part = it.single_text(&item.value)?;
        truth = truth
            | match hole::known(&part) {
                Some(part) if has(known, part) => {
                    if item.is_certain() {
                        Truth::Yes
                    } else {
                        Truth::Maybe
                    }
                }
                Some(part) if known.len() == text.len() || !has(part, known) => Truth::No,
                _ => Truth::Maybe,
            };
    }
    Some(truth.into())
}

fn trimmed(set: &Value) -> impl Fn(char) -> bool {
    move |character| {
        if set.is_nil() {
            character.is_whitespace()
        } else {
            !hole::is_hole(character) && set.as_str().contains(character)
        }
    }
}

fn position(given: &[Value], find: fn(&str, &str) -> Option<usize>) -> Flow {
    let (Some(text), Some(part)) = (hole::known(given[0].as_str()), hole::known(given[1].as_str())) else {
        return Some(Value::SOME_NUMBER);
    };
    Some(find(text, part).map_or(Value::Number(-1.0), |at| text[..at].chars().count().into()))
}

/// A count of times, where a missing or negative one means no limit.
pub(super) fn times(value: &Value) -> usize {
    value.as_integer().and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX)
}

fn replace(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let [text, old, new] = [0, 1, 2].map(|index| given[index].as_str());
    if !hole::is_known(old) || text.matches(old).count().saturating_mul(new.len()) > limits::VALUE_BYTES {
        return UNKNOWN;
    }
    it.make_text(text.replacen(old, new, times(&given[3])))
}

/// A list of `parts`, in which one with a hole that may hold separators stands for any number.
pub(super) fn pieces(it: &mut Interpreter<'_, '_>, parts: Vec<&str>) -> Flow {
    let item = |part: &str| Item {
        value: part.into(),
        count: if part.contains(hole::ANY) { Count::Many } else { Count::One },
    };
    it.make_list(parts.into_iter().map(item).collect())
}

fn split(it: &mut Interpreter<'_, '_>, given: &[Value], from_end: bool) -> Flow {
    let (text, separator, count) = (given[0].as_str(), given[1].as_str(), times(&given[2]).saturating_add(1));
    let parts: Vec<&str> = match separator {
        _ if !hole::is_known(separator) || text.len() > limits::DATA_BYTES => vec![hole::UNKNOWN],
        _ if given[1].is_nil() && count == usize::MAX => text.split_whitespace().collect(),
        _ if given[1].is_nil() => text.trim().splitn(count, char::is_whitespace).map(str::trim_start).collect(),
        "" => text.split_inclusive(|_| true).collect(),
        _ if from_end => text.rsplitn(count, separator).collect::<Vec<_>>().into_iter().rev().collect(),
        _ => text.splitn(count, separator).collect(),
    };
    pieces(it, parts)
}

/// `text` under a format such as `03d` or `<8`.
fn padded(text: &str, format: &str) -> String {
    let width = format.trim_start_matches(['<', '>', '-']).trim_end_matches(['d', 's', 'i']);
    let missing = width
        .parse::<usize>()
        .ok()
        .filter(|width| *width <= WIDTH)
        .map(|width| width.saturating_sub(text.chars().count()));
    match missing {
        _ if width.is_empty() || !hole::is_known(text) => text.to_owned(),
        Some(missing) if width.starts_with('0') => "0".repeat(missing) + text,
        Some(missing) if format.starts_with(['<', '-']) => text.to_owned() + &" ".repeat(missing),
        Some(missing) => " ".repeat(missing) + text,
        // A date, which is noise, under a format of its own.
        None if format.contains('%') => text.to_owned(),
        None => hole::UNKNOWN_NAME.to_owned(),
    }
}

fn formatted(it: &mut Interpreter<'_, '_>, value: &Value, format: &str, is_quoted: bool) -> Flow {
    let text = it.text(value)?;
    it.for_any(&text, |it, text| {
        let text = padded(text.as_str(), format);
        it.make_text(if is_quoted { format!("'{text}'") } else { text })
    })
}

/// `printf` and Python's `%`, with a list, a dictionary or one value.
pub(in crate::effects::script) fn percent_format(it: &mut Interpreter<'_, '_>, format: &str, values: &Value) -> Flow {
    let items =
        if it.heap.shaped(values, Shape::List).is_some() { it.items(values)? } else { vec![values.clone().into()] };
    let (mut texts, mut rest, mut next) = (Vec::new(), format, 0);
    while let Some((before, after)) = rest.split_once('%') {
        it.spend(1)?;
        let (name, after) = after.strip_prefix('(').and_then(|after| after.split_once(')')).unwrap_or(("", after));
        let Some(end) = after.find(|c: char| c.is_ascii_alphabetic() || c == '%') else { break };
        let text = if after[end..].starts_with('%') {
            "%".into()
        } else {
            let value = if name.is_empty() { it.item_at(&items, next) } else { it.index(values, &name.into())? };
            next += 1;
            formatted(it, &value, &after[..end], after[end..].starts_with('r'))?
        };
        texts.extend([before.into(), text]);
        rest = &after[end + 1..];
    }
    texts.push(rest.into());
    it.concatenate(&texts)
}

/// Python's `str.format`, with a list and a dictionary.
fn brace_format(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let (mut texts, mut rest, mut next) = (Vec::<Value>::new(), given[0].as_str(), 0_usize);
    while let Some((before, after)) = rest.split_once('{') {
        it.spend(1)?;
        texts.push(before.replace("}}", "}").into());
        if let Some(after) = after.strip_prefix('{') {
            texts.push("{".into());
            rest = after;
            continue;
        }
        let Some((field, after)) = after.split_once('}') else { return UNKNOWN };
        let (field, format) = field.split_once(':').unwrap_or((field, ""));
        let (field, conversion) = field.split_once('!').unwrap_or((field, ""));
        let mut names = field.split(['.', '[']).map(|name| name.trim_end_matches(']'));
        let mut value = match names.next().unwrap_or_default() {
            "" => (it.index(&given[1], &next.into())?, next += 1).0,
            name => it.index(&given[if name.parse::<usize>().is_ok() { 1 } else { 2 }], &name.into())?,
        };
        for name in names {
            value = it.index(&value, &name.into())?;
        }
        texts.push(formatted(it, &value, format, conversion == "r")?);
        rest = after;
    }
    texts.push(rest.replace("}}", "}").into());
    it.concatenate(&texts)
}

/// Words with their quotes removed and nothing expanded, as by `shlex.split`.
fn shell_words(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = given[0].as_str().chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            (_, None) if character.is_whitespace() => words.extend(word.take()),
            ('\'' | '"', None) => (quote, _) = (Some(character), word.get_or_insert_default()),
            _ if quote == Some(character) => quote = None,
            ('\\', None | Some('"')) => word.get_or_insert_default().extend(characters.next()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    it.list_of(words.into_iter().chain(word))
}
