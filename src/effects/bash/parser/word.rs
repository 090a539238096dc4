//! Words: quotes and the expansions that start with `$` or a backquote.

use super::super::syntax::{Index, List, Operation, Parameter, Part, Word, name_len};
use super::{Error, Parser, Result};
use crate::effects::programs;

/// Where a word stands, which decides what ends it and what is special in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Command,
    /// The right side of `=~`.
    Regex,
    DoubleQuotes,
    Document,
    /// Inside `${…}`, up to `}` or `stop`.
    Braces {
        stop: u8,
    },
    Subscript,
    /// Arithmetic, up to `;` or a `)` that it did not open.
    Clause,
}

pub(super) fn is_delimiter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

/// A word's parts so far, and the run of plain text that ends them.
struct Parts {
    parts: Vec<Part>,
    text: String,
    quoted: bool,
}

impl Parts {
    fn push(&mut self, part: Part) {
        self.flush();
        self.parts.push(part);
    }

    fn flush(&mut self) {
        if !self.text.is_empty() {
            let text = std::mem::take(&mut self.text).into();
            self.parts.push(if self.quoted { Part::Quoted(text) } else { Part::Bare(text) });
        }
    }
}

impl Parser<'_> {
    pub(super) fn at_word(&self) -> bool {
        self.peek().is_some_and(|byte| !is_delimiter(byte)) || self.at_process()
    }

    fn at_process(&self) -> bool {
        matches!(self.peek(), Some(b'<' | b'>')) && self.peek_at(1) == Some(b'(')
    }

    pub(super) fn filled_word(&mut self) -> Result<Word> {
        if self.at_word() { self.word_in(Context::Command) } else { Err(self.unexpected()) }
    }

    /// Reads a word, which may be empty, and leaves what ends it unread.
    pub(super) fn word_in(&mut self, context: Context) -> Result<Word> {
        let quoted = matches!(context, Context::DoubleQuotes | Context::Document);
        let mut word = Parts { parts: Vec::with_capacity(1), text: String::new(), quoted };
        let mut open = 0_usize;
        while let Some(byte) = self.peek() {
            let plain = self.rest().bytes().take_while(|byte| !is_special(*byte)).count();
            if plain > 0 {
                word.text.push_str(&self.rest()[..plain]);
                self.at += plain;
                continue;
            }
            if let Some(part) = self.special(context, &mut word)? {
                self.count_node()?;
                word.push(part);
                continue;
            }
            if self.rest().starts_with("\\\n") {
                self.at += 2;
                continue;
            }
            let in_group = open > 0 || byte == b'(' && word.text.ends_with(['?', '*', '+', '@', '!']);
            let (opener, closer, ends) = match context {
                Context::Command => (b'(', b')', !in_group && is_delimiter(byte)),
                Context::Regex => (b'(', b')', open == 0 && is_delimiter(byte) && !matches!(byte, b'(' | b'|')),
                Context::DoubleQuotes => (0, 0, byte == b'"'),
                Context::Document => (0, 0, false),
                Context::Braces { stop } => (0, 0, byte == b'}' || byte == stop),
                Context::Subscript => (b'[', b']', open == 0 && byte == b']'),
                Context::Clause => (b'(', b')', open == 0 && matches!(byte, b')' | b';')),
            };
            if ends {
                break;
            }
            open = open + usize::from(byte == opener) - usize::from(byte == closer && open > 0);
            word.text.push(char::from(byte));
            self.at += 1;
        }
        if open > 0 {
            return Err(Error::Unfinished);
        }
        self.count_node()?;
        word.flush();
        Ok(word.parts.into())
    }

    /// The quoted text or the expansion that starts here, if one does.
    fn special(&mut self, context: Context, word: &mut Parts) -> Result<Option<Part>> {
        let rest = self.rest();
        Ok(Some(match rest.as_bytes() {
            [b'\\', b'\n', ..] | [b'\\'] => return Ok(None),
            [b'\\', escaped, ..] => {
                let escapable =
                    matches!(escaped, b'$' | b'`' | b'\\') || *escaped == b'"' && context != Context::Document;
                if word.quoted && !escapable {
                    return Ok(None);
                }
                let length = rest[1..].chars().next().map_or(0, char::len_utf8);
                self.at += 1 + length;
                Part::Quoted(rest[1..=length].into())
            }
            [b'\'', ..] if !word.quoted => {
                let length = rest[1..].find('\'').ok_or(Error::Unfinished)?;
                self.at += length + 2;
                Part::Quoted(rest[1..=length].into())
            }
            [b'$', b'\'', ..] if !word.quoted => {
                self.at += 1;
                Part::Quoted(programs::unescape(self.delimited(b'\'')?).into())
            }
            [b'"', ..] | [b'$', b'"', ..] if !word.quoted => {
                self.eat("$");
                self.at += 1;
                let inside = self.nested(|parser| parser.word_in(Context::DoubleQuotes))?;
                self.expect("\"")?;
                Part::DoubleQuoted(inside)
            }
            [b'`', ..] => Part::Backquoted(backquoted(self.delimited(b'`')?, context == Context::DoubleQuotes).into()),
            [b'$', ..] => return self.dollar(),
            [direction, ..] if context == Context::Command && self.at_process() => {
                self.at += 2;
                Part::Process { list: self.substitution()?, reads: *direction == b'>' }
            }
            _ => return Ok(None),
        }))
    }

    /// The text between the `quote` that stands here and the next one that no backslash escapes.
    fn delimited(&mut self, quote: u8) -> Result<&str> {
        let start = self.at + 1;
        let mut at = start;
        loop {
            match self.text.as_bytes().get(at).ok_or(Error::Unfinished)? {
                b'\\' => at += 2,
                byte if *byte == quote => break,
                _ => at += 1,
            }
        }
        self.at = at + 1;
        Ok(&self.text[start..at])
    }

    fn dollar(&mut self) -> Result<Option<Part>> {
        self.at += 1;
        if let Some(expression) = self.double_parentheses()? {
            return Ok(Some(Part::Arithmetic(expression)));
        }
        let part = if self.eat("(") {
            Part::Command(self.substitution()?)
        } else if self.eat("{") {
            Part::Parameter(Box::new(self.nested(Self::braced)?))
        } else if self.eat("[") {
            let expression = self.nested(|parser| parser.word_in(Context::Subscript))?;
            self.expect("]")?;
            Part::Arithmetic(expression)
        } else if let Some(name) = self.parameter_name(1) {
            Part::Parameter(Box::new(Parameter { name, index: None, indirect: false, operation: Operation::Value }))
        } else {
            self.at -= 1;
            return Ok(None);
        };
        Ok(Some(part))
    }

    /// `((…))`, unless the parentheses close apart, which makes them two subshells.
    pub(super) fn double_parentheses(&mut self) -> Result<Option<Word>> {
        let Some(inside) = self.rest().strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let end = inside.bytes().position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        if !end.is_some_and(|end| inside[end..].starts_with("))")) {
            return Ok(None);
        }
        self.at += 2;
        let expression = self.nested(|parser| parser.word_in(Context::Clause))?;
        self.expect("))").map(|()| Some(expression))
    }

    /// The commands of a substitution, whose `(` has been read.
    fn substitution(&mut self) -> Result<List> {
        let outer = (std::mem::take(&mut self.documents), std::mem::replace(&mut self.in_substitution, true));
        let list = self.list()?;
        let unread = std::mem::take(&mut self.documents);
        (self.documents, self.in_substitution) = outer;
        self.documents.extend(unread);
        self.expect(")").map(|()| list)
    }

    fn parameter_name(&mut self, max_digits: usize) -> Option<String> {
        let rest = self.rest();
        let length = match rest.as_bytes().first()? {
            b'0'..=b'9' => rest.bytes().take(max_digits).take_while(u8::is_ascii_digit).count(),
            b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!' => 1,
            _ => name_len(rest),
        };
        self.at += length;
        (length > 0).then(|| rest[..length].to_owned())
    }

    /// The inside of `${…}`, with the closing brace.
    fn braced(&mut self) -> Result<Parameter> {
        let is_prefix = self.peek_at(1).is_some_and(|next| next.is_ascii_alphanumeric() || b"_@*#".contains(&next));
        let (counts, indirect) = (is_prefix && self.eat("#"), is_prefix && self.eat("!"));
        let name = self.parameter_name(usize::MAX).unwrap_or_default();
        let index = if let Some(all) = ["[@]", "[*]"].into_iter().find(|all| self.eat(all)) {
            Some(Index::All { joined: all == "[*]" })
        } else if self.eat("[") {
            let index = self.word_in(Context::Subscript)?;
            self.expect("]")?;
            Some(Index::One(index))
        } else {
            None
        };
        let operation = match self.peek() {
            Some(b'}') if counts => Operation::Length,
            _ if name.is_empty() => Operation::Other(self.operand(0)?),
            _ => self.operation()?,
        };
        self.expect("}").map(|()| Parameter { name, index, indirect, operation })
    }

    fn operand(&mut self, stop: u8) -> Result<Word> {
        self.word_in(Context::Braces { stop })
    }

    fn operation(&mut self) -> Result<Operation> {
        let or_empty = matches!(self.peek_at(1), Some(b'-' | b'=' | b'?' | b'+')) && self.eat(":");
        let operator = self.peek().ok_or(Error::Unfinished)?;
        let doubled = self.peek_at(1) == Some(operator);
        Ok(match operator {
            b'}' => Operation::Value,
            b'-' | b'=' | b'?' | b'+' => {
                self.at += 1;
                Operation::Default { operator, or_empty, word: self.operand(0)? }
            }
            b'#' | b'%' => {
                self.at += 1 + usize::from(doubled);
                Operation::Trim { suffix: operator == b'%', longest: doubled, pattern: self.operand(0)? }
            }
            b'/' => {
                let anchor = self.peek_at(1).filter(|anchor| b"/#%".contains(anchor)).unwrap_or(0);
                self.at += 1 + usize::from(anchor != 0);
                let pattern = self.operand(b'/')?;
                self.eat("/");
                Operation::Replace { anchor, pattern, replacement: self.operand(0)? }
            }
            b':' => {
                self.at += 1;
                let offset = self.operand(b':')?;
                Operation::Slice { offset, length: self.eat(":").then(|| self.operand(0)).transpose()? }
            }
            b'^' | b',' if self.peek_at(1 + usize::from(doubled)) == Some(b'}') => {
                self.at += 1 + usize::from(doubled);
                Operation::Case { upper: operator == b'^', all: doubled }
            }
            b'@' if self.peek_at(2) == Some(b'}') => {
                self.at += 2;
                Operation::Transform(self.text.as_bytes()[self.at - 1])
            }
            _ => Operation::Other(self.operand(0)?),
        })
    }
}

/// Whether a byte can end a word or start something in it, in any context.
fn is_special(byte: u8) -> bool {
    is_delimiter(byte) || matches!(byte, b'\\' | b'\'' | b'"' | b'`' | b'$' | b'}' | b'[' | b']' | b'/' | b':')
}

/// The code between backquotes, without the backslashes that belong to the quoting.
fn backquoted(text: &str, in_double_quotes: bool) -> String {
    let mut characters = text.chars().peekable();
    let escapable = |c: &char| matches!(c, '$' | '`' | '\\') || in_double_quotes && *c == '"';
    std::iter::from_fn(|| {
        characters.next().map(|c| if c == '\\' { characters.next_if(escapable).unwrap_or(c) } else { c })
    })
    .collect()
}
