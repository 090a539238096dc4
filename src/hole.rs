//! Text with parts that the guard cannot work out.
//!
//! Every front end keeps its values as plain strings and marks an unknown part with a *hole*, one of two Unicode
//! non-characters. A hole survives joining, splitting and being parsed again as code, so `sh -c "rm $x/a"` needs
//! no second kind of value, and what is known on either side of it stays known.

use std::borrow::Cow;

/// Any text at all: it may be empty, hold separators, or be an absolute path.
pub const ANY: char = '\u{FFFF}';
/// Part of one file name: never empty, and without separators.
pub const NAME: char = '\u{FFFE}';
/// A value of which nothing is known.
pub const UNKNOWN: &str = "\u{FFFF}";
/// A file name of which nothing is known.
pub const UNKNOWN_NAME: &str = "\u{FFFE}";

pub fn is_hole(character: char) -> bool {
    character >= NAME && character <= ANY
}

pub fn is_known(text: &str) -> bool {
    text.is_ascii() || !text.contains(is_hole)
}

/// The text, if it has no hole.
pub fn known(text: &str) -> Option<&str> {
    is_known(text).then_some(text)
}

/// The text before the first hole.
pub fn prefix(text: &str) -> &str {
    text.find(is_hole).map_or(text, |at| &text[..at])
}

/// The text for people, with `*` for each hole.
pub fn shown(text: &str) -> Cow<'_, str> {
    if is_known(text) { text.into() } else { text.replace(is_hole, "*").into() }
}
