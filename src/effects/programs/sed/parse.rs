//! `sed`'s scripts.

use std::cell::OnceCell;

use regex::Regex;

use crate::effects::programs::expression::{self, Syntax};

pub(super) struct Command {
    pub addresses: Vec<Address>,
    pub negated: bool,
    pub operation: Operation,
    /// The file of `w`, which `sed` empties before it reads anything.
    pub file: Option<String>,
    pub executes: bool,
}

pub(super) enum Address {
    Line(usize),
    Last,
    Matching(Expression),
    Other,
}

pub(super) enum Operation {
    /// `end` is the index of the first command after it.
    Block {
        end: usize,
    },
    Substitute {
        pattern: Expression,
        replacement: String,
        nth: usize,
        global: bool,
        print: bool,
    },
    Print,
    Delete,
    Quit,
    Insert(String),
    Append(String),
    Change(String),
    Execute(String),
    Nothing,
    Other,
}

/// A regular expression that is compiled only if a line is matched against it.
pub(super) struct Expression {
    text: String,
    ignore_case: bool,
    compiled: OnceCell<Option<Regex>>,
}

impl Expression {
    pub fn regex(&self) -> Option<&Regex> {
        let compile = || expression::compile(&self.text, self.ignore_case).filter(|_| !self.text.is_empty());
        self.compiled.get_or_init(compile).as_ref()
    }
}

/// A replacement's text, with `group` giving `&` and `\1`.
pub(super) fn expand<'a>(replacement: &str, group: impl Fn(usize) -> &'a str) -> String {
    let (mut text, mut rest) = (String::new(), replacement.chars());
    while let Some(character) = rest.next() {
        match (character, (character == '\\').then(|| rest.next()).flatten()) {
            ('&', _) => text += group(0),
            (_, Some(digit @ '0'..='9')) => text += group(digit as usize - '0' as usize),
            (_, Some('n')) => text.push('\n'),
            (_, Some('t')) => text.push('\t'),
            (_, Some('U' | 'L' | 'u' | 'l' | 'E' | 'x')) => text.push(crate::hole::NAME),
            (plain, escaped) => text.push(escaped.unwrap_or(plain)),
        }
    }
    text
}

/// `None` if the guard cannot read the script.
pub(super) fn script(text: &str, extended: bool) -> Option<Vec<Command>> {
    let mut parser = Parser { rest: text, syntax: if extended { Syntax::Extended } else { Syntax::Basic } };
    let (mut commands, mut open) = (Vec::<Command>::new(), Vec::<usize>::new());
    loop {
        parser.span(|c| c.is_whitespace() || c == ';');
        if parser.rest.is_empty() {
            return open.is_empty().then_some(commands);
        }
        if parser.take('}') {
            commands[open.pop()?].operation = Operation::Block { end: commands.len() };
            continue;
        }
        let command = parser.command()?;
        if matches!(command.operation, Operation::Block { .. }) {
            open.push(commands.len());
        }
        commands.push(command);
    }
}

struct Parser<'a> {
    rest: &'a str,
    syntax: Syntax,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn take(&mut self, wanted: char) -> bool {
        self.rest.starts_with(wanted) && self.next().is_some()
    }

    fn span(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn line(&mut self) -> String {
        self.span(|c| c != '\n').trim_start().to_owned()
    }

    /// The text up to `delimiter`.
    fn delimited(&mut self, delimiter: char, is_pattern: bool) -> Option<String> {
        let (mut text, mut in_set) = (String::new(), false);
        loop {
            match self.next()? {
                end if end == delimiter && !in_set => return Some(text),
                '\\' if self.take(delimiter) => text.push(delimiter),
                '\\' => text.extend(['\\', self.next()?]),
                other => {
                    in_set = is_pattern && (other == '[' || in_set && (other != ']' || text.ends_with(['[', ':'])));
                    text.push(other);
                }
            }
        }
    }

    fn expression(&self, text: &str, ignore_case: bool) -> Expression {
        Expression { text: expression::translate(text, self.syntax), ignore_case, compiled: OnceCell::new() }
    }

    fn address(&mut self) -> Option<Option<Address>> {
        self.span(|c| c == ' ');
        if self.take('$') {
            return Some(Some(Address::Last));
        }
        if self.take('\\') || self.rest.starts_with('/') {
            let delimiter = self.next()?;
            let text = self.delimited(delimiter, true)?;
            let ignore_case = self.take('I');
            return Some(Some(Address::Matching(self.expression(&text, ignore_case))));
        }
        let number = self.span(|c| c.is_ascii_digit() || matches!(c, '~' | '+') || crate::hole::is_hole(c));
        Some(
            (!number.is_empty()).then(|| {
                number.parse().ok().filter(|_| !number.starts_with('+')).map_or(Address::Other, Address::Line)
            }),
        )
    }

    fn command(&mut self) -> Option<Command> {
        let mut addresses = Vec::from_iter(self.address()?);
        if self.take(',') {
            addresses.push(self.address()??);
        }
        let negated = self.span(|c| c == ' ' || c == '!').contains('!');
        let mut command = Command { addresses, negated, operation: Operation::Other, file: None, executes: false };
        command.operation = match self.next()? {
            '{' => Operation::Block { end: 0 },
            's' => self.substitution(&mut command)?,
            'p' => Operation::Print,
            'd' => Operation::Delete,
            'q' => self.skipping(|c| c.is_ascii_digit() || c == ' ', Operation::Quit),
            'i' => Operation::Insert(self.text()),
            'a' => Operation::Append(self.text()),
            'c' => Operation::Change(self.text()),
            '#' => self.skipping(|c| c != '\n', Operation::Nothing),
            'r' | 'R' => self.skipping(|c| c != '\n', Operation::Other),
            ':' | 'b' | 't' | 'T' | 'Q' | 'l' => self.skipping(|c| !"\n;}".contains(c), Operation::Other),
            'w' | 'W' => {
                command.file = Some(self.line());
                Operation::Nothing
            }
            'e' => {
                command.executes = true;
                Operation::Execute(self.line())
            }
            'y' => {
                let delimiter = self.next()?;
                self.delimited(delimiter, false).and(self.delimited(delimiter, false)).map(|_| Operation::Other)?
            }
            other => "=DgGhHnNPxzF".contains(other).then_some(Operation::Other)?,
        };
        Some(command)
    }

    fn skipping(&mut self, test: impl Fn(char) -> bool, operation: Operation) -> Operation {
        self.span(test);
        operation
    }

    /// The text of `a`, `i` or `c`.
    fn text(&mut self) -> String {
        self.span(|c| c == ' ');
        if self.take('\\') {
            self.take('\n');
        }
        let mut text = self.span(|c| c != '\n').to_owned();
        while text.ends_with('\\') && self.take('\n') {
            text.pop();
            text.extend(["\n", self.span(|c| c != '\n')]);
        }
        text.replace("\\n", "\n")
    }

    fn substitution(&mut self, command: &mut Command) -> Option<Operation> {
        let delimiter = self.next()?;
        let (pattern, replacement) = (self.delimited(delimiter, true)?, self.delimited(delimiter, false)?);
        let flags = self.span(|c| c.is_ascii_digit() || "gpiIemM".contains(c));
        command.executes = flags.contains('e');
        command.file = self.take('w').then(|| self.line());
        Some(Operation::Substitute {
            pattern: self.expression(&pattern, flags.contains(['i', 'I'])),
            replacement,
            nth: flags.trim_matches(char::is_alphabetic).parse().unwrap_or(1),
            global: flags.contains('g'),
            print: flags.contains('p'),
        })
    }
}
