//! `%NAME%`, `!NAME!`, a batch file's `%1` and a loop's `%i`.

use super::batch::Frame;
use super::session::State;
use crate::effects::{Truth, limits};
use crate::path::Location;
use crate::{Environment, hole};

/// Expands `%NAME%` as at the prompt, where a variable that is not set stays as it is written.
pub fn expand(text: &str, env: &Environment) -> String {
    variables(text, '%', false, &|name| env.get(name).map(str::to_owned), &|_| None)
}

impl State {
    pub fn variable(&self, name: &str) -> Option<String> {
        self.env.get(name).map(str::to_owned).or_else(|| match name.to_lowercase().as_str() {
            "cd" => Some(self.cwd.as_str().to_owned()),
            "errorlevel" if self.success == Truth::Yes => Some("0".to_owned()),
            "errorlevel" | "random" | "date" | "time" => Some(hole::UNKNOWN_NAME.to_owned()),
            _ => None,
        })
    }

    /// The first expansion, before the line is parsed. In a batch file a variable that is not set is empty.
    pub fn expand_percents(&self, text: &str, frame: Option<&Frame>) -> String {
        let argument = |rest: &str| {
            let frame = frame?;
            match rest.chars().next()? {
                '%' => Some(("%".to_owned(), 1)),
                '*' => Some((frame.arguments[1..].join(" "), 1)),
                _ => reference(rest, &self.cwd, &|name| {
                    let index = name.to_digit(10)? as usize;
                    Some(frame.arguments.get(index + self.shifted).cloned().unwrap_or_default())
                }),
            }
        };
        variables(text, '%', frame.is_some(), &|name| self.variable(name), &argument)
    }

    /// The expansions that come just before a command runs.
    pub fn expand_late(&self, text: &str, loops: &[(char, String)], in_batch: bool) -> String {
        let value = |name| loops.iter().rev().find(|(own, _)| *own == name).map(|(_, value)| value.clone());
        let text = variables(text, '%', false, &|_| None, &|rest| reference(rest, &self.cwd, &value));
        if self.delayed { variables(&text, '!', in_batch, &|name| self.variable(name), &|_| None) } else { text }
    }
}

/// `special` reads what may follow a mark instead of a name, and gives its value and its length.
fn variables(
    mut rest: &str,
    mark: char,
    drops_unset: bool,
    lookup: &dyn Fn(&str) -> Option<String>,
    special: &dyn Fn(&str) -> Option<(String, usize)>,
) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = rest.split_once(mark) {
        expanded += before;
        let named = || {
            let (inside, _) = after.split_once(mark)?;
            let (name, edit) = inside.split_once(':').unwrap_or((inside, ""));
            let value = lookup(name).filter(|_| !name.is_empty()).map(|value| edited(value, edit));
            Some((value.or(drops_unset.then(String::new))?, inside.len() + 1))
        };
        let (value, length) =
            special(after).or_else(named).unwrap_or((if drops_unset { String::new() } else { mark.into() }, 0));
        expanded += &value;
        rest = &after[length..];
        if expanded.len() > limits::VALUE_BYTES {
            return hole::UNKNOWN.to_owned();
        }
    }
    expanded + rest
}

/// `~start,length` or `old=new`.
fn edited(value: String, edit: &str) -> String {
    if let Some(range) = edit.strip_prefix('~') {
        if !hole::is_known(&value) {
            return if value.contains(['\\', hole::ANY]) { hole::UNKNOWN } else { hole::UNKNOWN_NAME }.to_owned();
        }
        let characters: Vec<char> = value.chars().collect();
        let count = characters.len() as i64;
        let (start, length) = range.split_once(',').map_or((range, None), |(start, length)| (start, Some(length)));
        let number = |text: &str| i64::from(text.trim().parse::<i32>().unwrap_or(0));
        let start = if number(start) < 0 { count + number(start) } else { number(start) }.clamp(0, count);
        let end = length.map(number).map_or(count, |length| if length < 0 { count + length } else { start + length });
        return characters[start as usize..end.clamp(start, count) as usize].iter().collect();
    }
    let Some((old, new)) = edit.split_once('=').filter(|(old, _)| !old.is_empty() && *old != "*") else { return value };
    let (folded, wanted) = (value.to_ascii_lowercase(), old.trim_start_matches('*').to_ascii_lowercase());
    let (mut result, mut copied) = (String::new(), 0);
    for (at, _) in folded.match_indices(&wanted) {
        if old.starts_with('*') {
            return format!("{new}{}", &value[at + wanted.len()..]);
        }
        if result.len() > limits::VALUE_BYTES {
            break;
        }
        result.extend([&value[copied..at], new]);
        copied = at + wanted.len();
    }
    result + &value[copied..]
}

/// Reads `i` or `~dpi` at the start of `text`, and gives its value and its length.
fn reference(text: &str, cwd: &Location, lookup: &dyn Fn(char) -> Option<String>) -> Option<(String, usize)> {
    let Some(rest) = text.strip_prefix('~') else {
        let name = text.chars().next()?;
        return Some((lookup(name)?, name.len_utf8()));
    };
    let letters = rest.bytes().take(10).take_while(|byte| b"fdpnxsatz".contains(&byte.to_ascii_lowercase())).count();
    // The variable's own letter may be one of the modifiers.
    (0..=letters).rev().find_map(|count| {
        let name = rest[count..].chars().next()?;
        Some((modified(&lookup(name)?, &rest[..count].to_ascii_lowercase(), cwd), 1 + count + name.len_utf8()))
    })
}

fn modified(value: &str, modifiers: &str, cwd: &Location) -> String {
    let value = value.trim_matches('"');
    if modifiers.is_empty() || value.is_empty() {
        return value.to_owned();
    }
    if modifiers.contains(['a', 't', 'z']) {
        return hole::UNKNOWN_NAME.to_owned();
    }
    let path = cwd.resolve(&value.replace('/', "\\"));
    let (full, name) = (path.as_str(), path.name());
    let drive = path.top().as_str().trim_end_matches('\\').len();
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let parts = [('d', &full[..drive]), ('p', &full[drive..full.len() - name.len()]), ('n', stem), ('x', extension)];
    let is_whole = modifiers.contains('f') || modifiers == "s";
    parts.iter().filter(|(letter, _)| is_whole || modifiers.contains(*letter)).map(|(_, part)| *part).collect()
}
