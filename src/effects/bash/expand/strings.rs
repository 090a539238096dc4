//! The operations of `${…}` on one text.

use std::ops::Range;

use crate::effects::programs;
use crate::hole;
use crate::path::glob::{self, Pattern};
use crate::quote;

/// Matching at every place in a text is quadratic, so a longer text than this gives an unknown result.
pub(super) const MAX_MATCHED_BYTES: usize = 1024;

/// `${x#p}`, `${x##p}`, `${x%p}` and `${x%%p}`.
pub(super) fn trim(text: &str, pattern: &str, suffix: bool, longest: bool) -> String {
    if !hole::is_known(pattern) || pattern.len() > MAX_MATCHED_BYTES {
        return hole::UNKNOWN.to_owned();
    }
    let matcher = Pattern::new(pattern);
    let matches = |at: &usize| matcher.matches(if suffix { &text[*at..] } else { &text[..*at] });
    let mut cuts = (0..=text.len()).filter(|at| text.is_char_boundary(*at));
    let cut = if suffix == longest { cuts.find(matches) } else { cuts.rfind(matches) };
    let (kept, dropped) = match cut.map(|at| text.split_at(at)) {
        Some((before, after)) => {
            if suffix {
                (before, after)
            } else {
                (after, before)
            }
        }
        None => (text, ""),
    };
    match () {
        () if pattern == "*/" && longest && !suffix => kept.replace(hole::ANY, hole::UNKNOWN_NAME),
        // The cut may really lie inside a hole that was dropped whole.
        () if dropped.contains(hole::ANY) && suffix && !longest => format!("{}{}", hole::prefix(text), hole::ANY),
        () if dropped.contains(hole::ANY) && !suffix && !longest => hole::UNKNOWN.to_owned(),
        () => kept.to_owned(),
    }
}

/// `${x/p/r}` and its kin; `anchor` is as in the syntax tree.
pub(super) fn replace(text: &str, pattern: &str, replacement: &str, anchor: u8) -> String {
    if !hole::is_known(pattern) || pattern.len().max(replacement.len()) > MAX_MATCHED_BYTES {
        return hole::UNKNOWN.to_owned();
    }
    if matches!(anchor, b'#' | b'%') {
        let kept = trim(text, pattern, anchor == b'%', true);
        return match anchor {
            _ if kept == text && !Pattern::new(pattern).matches("") => kept,
            b'#' => format!("{replacement}{kept}"),
            _ => format!("{kept}{replacement}"),
        };
    }
    if !glob::has_wildcard(pattern) && !pattern.is_empty() {
        return text.replacen(&glob::unescape(pattern), replacement, if anchor == b'/' { usize::MAX } else { 1 });
    }
    let matcher = Pattern::new(pattern);
    let (mut result, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let matched = matcher.prefixes(rest).pop().filter(|length| *length > 0);
        result.push_str(if matched.is_some() { replacement } else { &rest[..first.len_utf8()] });
        rest = &rest[matched.unwrap_or(first.len_utf8())..];
        if matched.is_some() && anchor != b'/' {
            break;
        }
    }
    result + rest
}

/// The part of `count` items that `:offset:length` picks, if both are known.
pub(super) fn slice_range(count: usize, offset: Option<i64>, length: Option<Option<i64>>) -> Option<Range<usize>> {
    let count = i64::try_from(count).ok()?;
    let start = offset.map(|offset| if offset < 0 { count.saturating_add(offset) } else { offset.min(count) })?;
    let end = match length {
        Some(length) => {
            length.map(|length| if length < 0 { count } else { start }.saturating_add(length).min(count))?
        }
        None => count,
    };
    Some(if start < 0 || end < start { 0..0 } else { start as usize..end as usize })
}

pub(super) fn slice(text: &str, offset: Option<i64>, length: Option<Option<i64>>) -> String {
    match slice_range(text.chars().count(), offset, length).filter(|_| hole::is_known(text)) {
        Some(range) => text.chars().skip(range.start).take(range.len()).collect(),
        None if text.contains(['/', hole::ANY]) => hole::UNKNOWN.to_owned(),
        None => hole::UNKNOWN_NAME.to_owned(),
    }
}

pub(super) fn change_case(text: &str, upper: bool, all: bool) -> String {
    let (changed, rest) = text.split_at(if all { text.len() } else { text.chars().next().map_or(0, char::len_utf8) });
    (if upper { changed.to_uppercase() } else { changed.to_lowercase() }) + rest
}

/// `${x@Q}` and its kin.
pub(super) fn transform(text: &str, letter: u8) -> String {
    match letter {
        b'Q' => quote::line(quote::Shell::Posix, &[text]),
        b'E' => programs::unescape(text),
        b'U' | b'u' | b'L' => change_case(text, letter != b'L', letter != b'u'),
        _ => hole::UNKNOWN.to_owned(),
    }
}
