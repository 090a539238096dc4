//! Text as people save it, and as a terminal may safely show it.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

/// The bytes are not text in the encoding that their byte-order mark (or the lack of one) declares.
#[derive(Debug, thiserror::Error)]
#[error("not valid {encoding} text; save it as UTF-8")]
pub struct NotText {
    encoding: &'static str,
}

/// Decodes UTF-8, or the UTF-16 that a byte-order mark announces. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
        .map(Cow::into_owned)
        .ok_or(NotText { encoding: encoding.name() })
}

/// Reads a file that a person may have written, as [`decode`] does.
pub fn read(path: &Path) -> io::Result<String> {
    decode(&std::fs::read(path)?).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// `text` on one line, with each character that could move the cursor or reorder the line shown as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers_display) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if steers_display(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

/// A parser's `message` about `line` (from 1), with the likely cause if a character there only looks like ASCII.
///
/// Web pages and Chinese input methods supply these, and a parser often notices one line late.
pub fn with_lookalike(message: &str, text: &str, line: usize) -> String {
    let is_lookalike =
        |letter: &char| (letter.is_whitespace() && !letter.is_ascii()) || "“”‘’＝：\u{200b}".contains(*letter);
    let nearby = (1..).zip(text.lines()).take(line).skip(line.saturating_sub(2));
    match nearby.filter_map(|(number, line)| Some((number, line.chars().find(is_lookalike)?))).last() {
        Some((number, letter)) => {
            format!(
                "{message} (line {number} has `{letter}`, U+{:04X}, which only looks like ASCII)",
                u32::from(letter)
            )
        }
        None => message.to_owned(),
    }
}

fn steers_display(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lookalike_on_the_line_or_the_one_before_is_named() {
        let text = "a = 1\nb =\u{a0}2\nc = 3\nd = 4\n";
        let names_it = |line| with_lookalike("bad", text, line).contains("line 2 has `\u{a0}`, U+00A0");
        assert_eq!([1, 2, 3, 4].map(names_it), [false, true, true, false]);
    }

    #[test]
    fn a_mark_chooses_the_encoding_and_is_dropped() {
        let units = || "\u{feff}账本\r\n".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in ["账本\r\n".as_bytes(), "\u{feff}账本\r\n".as_bytes(), &little, &big] {
            assert_eq!(decode(bytes).unwrap(), "账本\r\n");
        }
    }

    #[test]
    fn other_encodings_are_refused() {
        assert_eq!(decode(b"caf\xe9").unwrap_err().to_string(), "not valid UTF-8 text; save it as UTF-8");
    }

    #[test]
    fn escapes_and_direction_marks_are_shown() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}b"), r"a\u{1b}[2J\n\u{202e}b");
        assert_eq!(printable(r"C:\账本 'é'"), r"C:\账本 'é'");
    }
}
