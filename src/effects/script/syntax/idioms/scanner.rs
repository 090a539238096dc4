//! Words, symbols and strings.

use super::{Failure, Parsed, Parser};
use crate::effects::script::syntax::literal;
use crate::effects::script::tree::Node;

/// Words that cannot start an operand.
const CONNECTIVES: [&str; 20] = [
    "if", "unless", "while", "until", "for", "foreach", "or", "and", "xor", "x", "eq", "ne", "do", "end", "then",
    "rescue", "else", "cmp", "lt", "gt",
];

pub(super) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// How the text between quotes is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Plain,
    Interpolated,
    /// Interpolated, with its backslashes kept.
    Pattern,
}

impl<'a> Parser<'a> {
    pub(super) fn rest(&self) -> &'a str {
        &self.code[self.at..]
    }

    fn skip_over(&mut self, lines: bool) {
        while let Some(character) = self.rest().chars().next() {
            let to_line_end = |rest: &str| rest.find('\n').unwrap_or(rest.len());
            match (character, self.skipped) {
                ('\n', _) if !lines => return,
                ('\n', Some((from, to))) if from == self.at => (self.at, self.skipped) = (to, None),
                ('\n', _) if self.rest()[1..].starts_with('=') && self.rest()[2..].starts_with(char::is_alphabetic) => {
                    let end = self.rest().find(if self.is_perl() { "\n=cut" } else { "\n=end" });
                    self.at += end.map_or(self.rest().len(), |end| end + "\n=cut".len());
                }
                ('#', _) => self.at += to_line_end(self.rest()),
                ('\\', _) if self.rest().starts_with("\\\n") => self.at += 2,
                _ if character.is_whitespace() => self.at += character.len_utf8(),
                _ => return,
            }
        }
    }

    /// Skips spaces and comments, and in Perl line breaks.
    pub(super) fn skip(&mut self) {
        self.skip_over(self.is_perl());
    }

    pub(super) fn skip_lines(&mut self) {
        self.skip_over(true);
    }

    /// Whether `token` comes next, and is not the start of a longer word.
    pub(super) fn is_at(&self, token: &str) -> bool {
        self.rest().strip_prefix(token).is_some_and(|after| !token.ends_with(is_word) || !after.starts_with(is_word))
    }

    pub(super) fn sees(&mut self, token: &str) -> bool {
        self.skip();
        self.is_at(token)
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.sees(token) && self.take(token)
    }

    /// As [`Self::eat`], with no space before the token.
    pub(super) fn take(&mut self, token: &str) -> bool {
        let is_there = self.rest().starts_with(token);
        self.at += if is_there { token.len() } else { 0 };
        is_there
    }

    pub(super) fn eat_across_lines(&mut self, token: &str) -> bool {
        let before = (self.at, self.skipped);
        self.skip_lines();
        self.eat(token) || {
            (self.at, self.skipped) = before;
            false
        }
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat_across_lines(token) { Ok(()) } else { Err(Failure::Syntax) }
    }

    pub(super) fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !test(character)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub(super) fn word(&mut self) -> &'a str {
        self.take_while(is_word)
    }

    pub(super) fn starts_operand(&mut self) -> bool {
        self.skip();
        let rest = self.rest();
        let is_key = || {
            rest.trim_start_matches(is_word).trim_start_matches(' ').starts_with(if self.is_perl() {
                "=>"
            } else {
                ":"
            })
        };
        let is_connective = CONNECTIVES.iter().any(|word| self.is_at(word) && !self.locals.contains(word)) && !is_key();
        let is_operator = ["&&", "!=", "!~", "<=", "< ", ": ", "+ ", "- ", "* ", "% ", "// "]
            .iter()
            .any(|symbol| rest.starts_with(symbol));
        !is_connective && !is_operator && rest.starts_with(|character| !")]};,=?|.>^\n".contains(character))
    }

    pub(super) fn number(&mut self) -> Node {
        let start = self.at;
        self.word();
        if self.rest().strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
            self.at += 1;
            self.word();
        }
        Node::number(self.code[start..self.at].replace('_', "").parse().unwrap_or(f64::NAN))
    }

    /// The text between the delimiter that comes next and its partner.
    pub(super) fn delimited(&mut self) -> Parsed<&'a str> {
        let mut characters = self.rest().char_indices();
        let (_, open) = characters.next().ok_or(Failure::Syntax)?;
        let close = "([{<".find(open).map_or(open, |at| char::from(b")]}>"[at]));
        let mut depth = 0_usize;
        while let Some((at, character)) = characters.next() {
            match character {
                '\\' => _ = characters.next(),
                _ if character == close && depth == 0 => {
                    let text = &self.rest()[open.len_utf8()..at];
                    self.at += at + close.len_utf8();
                    return Ok(text);
                }
                _ if character == close => depth -= 1,
                _ if character == open => depth += 1,
                // Ruby's interpolated code may hold the quote.
                '#' if !self.is_perl() && open == '"' && characters.as_str().starts_with('{') => {
                    characters.find(|(_, character)| *character == '}');
                }
                _ => {}
            }
        }
        Err(Failure::Syntax)
    }

    pub(super) fn quoted(&mut self, quoting: Quoting) -> Parsed {
        let text = self.delimited()?;
        self.string(text, quoting)
    }

    pub(super) fn words(&mut self) -> Parsed {
        Ok(Node::List(self.delimited()?.split_whitespace().map(literal).collect()))
    }

    /// Reads `text`, which is a part of the code, with `parse`.
    pub(super) fn within<T>(&mut self, text: &'a str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = (self.code, self.at, self.skipped.take());
        (self.code, self.at) = (text, 0);
        let parsed = self.nested(parse);
        (self.code, self.at, self.skipped) = outer;
        parsed
    }

    pub(super) fn string(&mut self, text: &'a str, quoting: Quoting) -> Parsed {
        if quoting == Quoting::Plain {
            return Ok(literal(&text.replace("\\'", "'").replace("\\\\", "\\")));
        }
        self.within(text, |this| this.row(|this| this.string_part(quoting)).map(Node::Template))
    }

    fn string_part(&mut self, quoting: Quoting) -> Parsed<Option<Node>> {
        let mut characters = self.rest().chars();
        let Some(first) = characters.next() else { return Ok(None) };
        let part = match (first, characters.next()) {
            ('\\', Some(escaped)) => {
                self.at += 1 + escaped.len_utf8();
                literal(&match escaped {
                    'Q' | 'E' => String::new(),
                    _ if quoting == Quoting::Pattern => format!("\\{escaped}"),
                    'n' => "\n".to_owned(),
                    't' => "\t".to_owned(),
                    '0' => "\0".to_owned(),
                    _ => escaped.to_string(),
                })
            }
            ('#', Some('{')) if !self.is_perl() => {
                self.at += 2;
                let code = self.statements()?;
                self.expect("}").map(|()| code)?
            }
            ('$' | '@', Some(next))
                if self.is_perl() && (is_word(next) || next == '{' || first == '$' && "$&!".contains(next)) =>
            {
                self.perl_interpolation(quoting)?
            }
            _ => {
                let start = self.at;
                self.at += first.len_utf8();
                self.take_while(|character| !"\\#$@".contains(character));
                literal(&self.code[start..self.at])
            }
        };
        Ok(Some(part))
    }

    /// A here-document, whose `<<` has been read.
    pub(super) fn here_document(&mut self) -> Parsed {
        self.take_while(|character| matches!(character, '~' | '-'));
        let quoting = if self.rest().starts_with('\'') { Quoting::Plain } else { Quoting::Interpolated };
        let name = if self.rest().starts_with(['\'', '"']) { self.delimited()? } else { self.word() };
        let line_end = self.at + self.rest().find('\n').ok_or(Failure::Syntax)?;
        let start = self.skipped.map_or(line_end + 1, |(_, to)| to);
        let mut end = start;
        for line in self.code[start..].split_inclusive('\n') {
            if line.trim() == name {
                self.skipped = Some((line_end, end + line.len()));
                return self.string(&self.code[start..end], quoting);
            }
            end += line.len();
        }
        Err(Failure::Syntax)
    }
}
