//! The position in the text, and PowerShell's classes of characters.

use std::rc::Rc;

use super::{Error, Parsed};
use crate::effects::{Machine, limits};

/// One level of nesting in the text passes through a statement, an expression and an operand.
const MAX_DEPTH: usize = 3 * limits::NESTING;

pub struct Parser<'a> {
    text: &'a str,
    pub source: Rc<str>,
    pub at: usize,
    depth: usize,
    /// The words of each command, to compare with PowerShell's own parser.
    #[cfg(test)]
    pub commands: Vec<Vec<String>>,
}

pub fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2013}'..='\u{2015}')
}

pub fn is_single_quote(c: char) -> bool {
    matches!(c, '\'' | '\u{2018}'..='\u{201b}')
}

pub fn is_double_quote(c: char) -> bool {
    matches!(c, '"' | '\u{201c}'..='\u{201e}')
}

pub fn is_quote(c: char) -> bool {
    is_single_quote(c) || is_double_quote(c)
}

pub fn is_newline(c: char) -> bool {
    matches!(c, '\r' | '\n')
}

pub fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `c` ends an unquoted word. `>` does not: `echo a>b` prints `a>b`.
pub fn ends_word(c: char) -> bool {
    c.is_whitespace() || matches!(c, '&' | '(' | ')' | ',' | ';' | '{' | '|' | '}')
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            source: text.into(),
            at: 0,
            depth: 0,
            #[cfg(test)]
            commands: Vec::new(),
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn second(&self) -> Option<char> {
        self.rest().chars().nth(1)
    }

    pub fn sees(&self, class: impl Fn(char) -> bool) -> bool {
        self.peek().is_some_and(class)
    }

    pub fn at_word_end(&self) -> bool {
        self.peek().is_none_or(ends_word)
    }

    pub fn bump(&mut self) -> Parsed<char> {
        let c = self.peek().ok_or(Error::Syntax)?;
        self.at += c.len_utf8();
        Ok(c)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    pub fn take_while(&mut self, class: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !class(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// Skips blanks, comments and continued lines, up to the end of the line.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() && !is_newline(c));
            if self.eat("<#") {
                self.at += self.rest().find("#>").map_or(self.rest().len(), |end| end + 2);
            } else if self.eat("#") {
                self.take_while(|c| !is_newline(c));
            } else if !(self.eat("`\r\n") || self.eat("`\n") || self.eat("`\r") || self.eat("` ") || self.eat("`\t")) {
                return;
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while !self.take_while(is_newline).is_empty() {
            self.skip_blanks();
        }
    }

    pub fn skip_separators(&mut self) {
        self.skip_lines();
        while self.eat(";") {
            self.skip_lines();
        }
    }

    /// Takes `text` if it comes next, on this line or a later one.
    pub fn eat_ahead(&mut self, text: &str) -> bool {
        self.attempt(|parser| {
            parser.skip_lines();
            parser.eat(text)
        })
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat_ahead(text) { Ok(()) } else { Err(Error::Syntax) }
    }

    /// The next word in lower case, if it is all letters and so may be a keyword.
    pub fn keyword(&self) -> String {
        let rest = self.rest();
        let (word, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        if after.chars().next().is_none_or(ends_word) { word.to_ascii_lowercase() } else { String::new() }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.attempt(|parser| {
            parser.skip_lines();
            let found = parser.keyword() == keyword;
            parser.at += keyword.len();
            found
        })
    }

    /// Runs `scan`, and goes back if it finds nothing. `scan` must not parse anything nested.
    pub fn attempt(&mut self, scan: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let found = scan(self);
        if !found {
            self.at = start;
        }
        found
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let parsed = Machine::with_stack(|| parse(self));
        self.depth -= 1;
        parsed
    }

    /// Items separated by commas, up to a `)`.
    pub fn comma_separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat_ahead(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            self.skip_lines();
            items.push(item(self)?);
        }
        Ok(items)
    }
}
