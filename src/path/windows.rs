//! Paths on Windows.

use std::borrow::Cow;

use super::{Device, Location, Platform, Route};

const SEPARATORS: [char; 2] = ['\\', '/'];

fn drive(text: &str) -> Option<char> {
    match text.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => Some(letter.to_ascii_uppercase().into()),
        _ => None,
    }
}

fn is_share(text: &str) -> bool {
    text.strip_prefix(SEPARATORS).is_some_and(|rest| rest.starts_with(SEPARATORS))
}

pub(super) fn is_absolute(text: &str) -> bool {
    is_share(text) || drive(text).is_some() && text[2..].starts_with(SEPARATORS)
}

pub(super) fn route<'a>(cwd: &Location, text: &'a str) -> Route<'a> {
    let root = |text: String| Location::root(&text, Platform::Windows);
    let (mut start, rest) = if is_share(text) {
        let mut parts = text[2..].splitn(3, SEPARATORS);
        let (server, share) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        (root(format!(r"\\{server}\{share}\")), parts.next().unwrap_or_default())
    } else if let Some(letter) = drive(text) {
        let in_cwd = !is_absolute(text) && drive(cwd.as_str()) == Some(letter);
        (if in_cwd { cwd.clone() } else { root(format!(r"{letter}:\")) }, &text[2..])
    } else if text.starts_with(SEPARATORS) {
        (cwd.top(), text)
    } else {
        (cwd.clone(), text)
    };
    // Windows folds `..` in the text, before it follows any link.
    let mut names = Vec::new();
    for name in rest.split(SEPARATORS) {
        match name {
            "" | "." => {}
            ".." if names.pop().is_none() => start.pop(),
            ".." => {}
            name => names.push(Cow::from(name)),
        }
    }
    Route { start, names }
}

pub(super) fn root_len(text: &str) -> usize {
    if is_share(text) {
        text.match_indices('\\').nth(3).map_or(text.len(), |(at, _)| at + 1)
    } else if drive(text).is_some() {
        3
    } else {
        0
    }
}

pub(super) fn device(text: &str) -> Option<Device> {
    let name = text.rsplit('\\').next().unwrap_or_default();
    if ["nul", "con"].iter().any(|stream| name.eq_ignore_ascii_case(stream)) {
        return Some(Device::Stream);
    }
    text.starts_with(r"\\.\").then_some(Device::Storage)
}
