//! Simple commands and assignments.

use super::super::syntax::{Assigned, Assignment, Command, Form, Part, Word, bare, name_len};
use super::word::Context;
use super::{Parser, Result};

/// Builtins whose arguments are read as assignments.
const DECLARERS: [&str; 5] = ["declare", "typeset", "local", "export", "readonly"];

impl Parser<'_> {
    pub(super) fn simple(&mut self) -> Result<Command> {
        let start = self.at;
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
        let mut declares = false;
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if let Some(assignment) = self.assignment_if(words.is_empty() || declares)? {
                match declares {
                    true => words.push([Part::Declaration(Box::new(assignment))].into()),
                    false => assignments.push(assignment),
                }
            } else if self.at_word() {
                let word = self.word_in(Context::Command)?;
                declares |= words.is_empty() && bare(&word).is_some_and(|name| DECLARERS.contains(&name));
                words.push(word);
            } else if words.len() == 1 && assignments.is_empty() && redirects.is_empty() && self.eat_parentheses() {
                return self.function(start, &words[0]);
            } else if self.at == start || self.peek() == Some(b'(') {
                return Err(self.unexpected());
            } else {
                let form = Form::Simple { assignments: assignments.into(), words: words.into() };
                return Ok(Command { form, redirects: redirects.into() });
            }
        }
    }

    fn assignment_if(&mut self, possible: bool) -> Result<Option<Assignment>> {
        let (name, after) = self.rest().split_at(name_len(self.rest()));
        if !possible || name.is_empty() || !(starts_value(after) || starts_keyed_value(after)) {
            return Ok(None);
        }
        self.at += name.len();
        let index = self.key()?;
        let append = self.eat("+");
        self.expect("=")?;
        let value = if self.eat("(") { self.array()? } else { Assigned::Word(self.word_in(Context::Command)?) };
        Ok(Some(Assignment { name: name.to_owned(), index, append, value }))
    }

    fn key(&mut self) -> Result<Option<Word>> {
        if !self.eat("[") {
            return Ok(None);
        }
        let key = self.word_in(Context::Subscript)?;
        self.expect("]").map(|()| Some(key))
    }

    fn array(&mut self) -> Result<Assigned> {
        let mut elements = Vec::new();
        self.skip_lines()?;
        while !self.eat(")") {
            if starts_keyed_value(self.rest()) {
                let key = self.key()?;
                self.eat("+");
                self.expect("=")?;
                elements.push((key, self.word_in(Context::Command)?));
            } else {
                elements.push((None, self.filled_word()?));
            }
            self.skip_lines()?;
        }
        Ok(Assigned::Array(elements.into()))
    }
}

fn starts_value(text: &str) -> bool {
    text.starts_with('=') || text.starts_with("+=")
}

/// Whether `text` starts `[key]=`. The search is bounded, so that many unclosed brackets stay cheap.
fn starts_keyed_value(text: &str) -> bool {
    const MAX_KEY: usize = 256;
    let mut open = 0;
    let closes = |byte: u8| {
        open += i32::from(byte == b'[') - i32::from(byte == b']');
        open == 0
    };
    text.starts_with('[') && text.bytes().take(MAX_KEY).position(closes).is_some_and(|at| starts_value(&text[at + 1..]))
}
