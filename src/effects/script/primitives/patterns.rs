//! Regular expressions, as far as the `regex` crate shares their syntax. Any other gives an unknown result.

use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};

use super::texts::{pieces, times};
use super::{Primitive, UNKNOWN, primitive};
use crate::effects::limits;
use crate::effects::script::interpreter::{Arguments, Flow, Interpreter};
use crate::effects::script::value::{Item, Shape, Value};
use crate::hole;

const COMPILED_BYTES: usize = 1 << 20;
const STEPS_TO_COMPILE: usize = 200;

/// Each takes a pattern, its flags and a text first.
pub(super) const ALL: &[Primitive] = &[
    primitive("regex_matches", "tttv", matches),
    primitive("regex_replace", "tttvvv", replace),
    primitive("regex_split", "ttt", |it, given| match compiled(it, given) {
        Some(regex) => pieces(it, regex.split(given[2].as_str()).collect()),
        None => UNKNOWN,
    }),
];

fn compiled(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Option<Rc<Regex>> {
    let (source, flags) = (hole::known(given[0].as_str())?, hole::known(given[1].as_str())?);
    let text = hole::known(given[2].as_str()).filter(|text| text.len() <= limits::DATA_BYTES)?;
    if !it.machine.has_time() || !it.machine.wants_detail() {
        return None;
    }
    it.spend(text.len() / 64)?;
    let key = format!("{flags}/{source}");
    if !it.regexes.contains_key(&key) {
        it.spend(STEPS_TO_COMPILE + source.len())?;
        let regex = RegexBuilder::new(&source.replace("\\Z", "\\z").replace("\\<", "<").replace("\\>", ">"))
            .case_insensitive(flags.contains('i'))
            // In Python and Perl `$` also matches before a last line break.
            .multi_line(flags.contains('m') || text.ends_with('\n') && text.lines().count() == 1)
            .dot_matches_new_line(flags.contains('s'))
            .ignore_whitespace(flags.contains('x'))
            .size_limit(COMPILED_BYTES)
            .build();
        it.regexes.insert(key.clone(), regex.ok().map(Rc::new));
    }
    it.regexes[&key].clone()
}

/// A match as the list of its groups, with the fields `index` and `groups`.
fn found(it: &mut Interpreter<'_, '_>, regex: &Regex, text: &str, captures: &Captures<'_>) -> Flow {
    it.spend(1 + captures.get_match().len() / 256)?;
    let group = |index| captures.get(index).map_or(Value::Nil, |group| group.as_str().into());
    let list = it.heap.list((0..captures.len()).map(group).map(Item::from).collect());
    let named = regex.capture_names().enumerate().filter_map(|(index, name)| Some((name?, group(index))));
    let named = Value::Object(it.heap.record(named));
    let start = captures.get_match().start();
    let index = if start < 4096 { text[..start].chars().count().into() } else { Value::SOME_NUMBER };
    it.heap[list.as_object()?].fields.extend([("groups".into(), named), ("index".into(), index)]);
    Some(list)
}

fn matches(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let Some(regex) = compiled(it, given) else { return UNKNOWN };
    let (text, mut all) = (given[2].as_str(), Vec::new());
    for captures in regex.captures_iter(text).take(times(&given[3])) {
        if !it.machine.has_time() {
            return UNKNOWN;
        }
        all.push(found(it, &regex, text, &captures)?);
    }
    it.list_of(all)
}

/// Then come a template or a function, a count, and the character that starts a reference in the template.
fn replace(it: &mut Interpreter<'_, '_>, given: &[Value]) -> Flow {
    let text = given[2].as_str();
    let is_name = !text.contains(['/', '\\', hole::ANY]) && !given[3].as_str().contains('/');
    let unknown = Some(if is_name { hole::UNKNOWN_NAME } else { hole::UNKNOWN }.into());
    let Some(regex) = compiled(it, given) else { return unknown };
    let (mut texts, mut end) = (Vec::<Value>::new(), 0);
    for captures in regex.captures_iter(text).take(times(&given[4])) {
        if !it.machine.has_time() {
            return unknown;
        }
        it.spend(1)?;
        let new = if given[3].is_function() {
            let groups = found(it, &regex, text, &captures).filter(|list| it.heap.shaped(list, Shape::List).is_some());
            it.call(&given[3], Arguments::of(groups))?
        } else {
            let template = it.single_text(&given[3])?;
            it.make_text(expanded(&template, given[5].as_str(), &captures))?
        };
        texts.extend([text[end..captures.get_match().start()].into(), it.text(&new)?]);
        end = captures.get_match().end();
    }
    texts.push(text[end..].into());
    it.concatenate(&texts)
}

fn expanded(template: &str, marker: &str, captures: &Captures<'_>) -> String {
    let mut parts = template.split(marker);
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts.take_while(|_| template.len() * captures.get_match().len() <= limits::VALUE_BYTES) {
        let group = |index: u32| captures.get(index as usize).map_or("", |group| group.as_str());
        match part.chars().next() {
            Some(digit @ '0'..='9') => text.extend([group(digit as u32 - '0' as u32), &part[1..]]),
            Some('&') => text.extend([group(0), &part[1..]]),
            Some('n') if marker == "\\" => text.extend(["\n", &part[1..]]),
            Some('g' | '<') => text.push(hole::ANY),
            _ => text.extend([marker, part]),
        }
    }
    text
}
