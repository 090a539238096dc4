//! Shell text → syntax tree, in one pass and linear time.

mod compound;
mod redirect;
mod simple;
mod test;
mod word;

use std::sync::{Arc, OnceLock};

use super::syntax::{Connector, List, Pipeline, Statement, Word};
use crate::effects::Machine;
use crate::effects::limits::{self, Limit};

/// Words and parts in one top-level statement, which bounds the memory of its tree.
const MAX_NODES: usize = 1_200_000;
/// Words that end a list.
const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Error {
    Syntax,
    /// The text ends where more is needed.
    Unfinished,
    Limit(Limit),
}

type Result<T> = std::result::Result<T, Error>;

struct PendingDocument {
    delimiter: String,
    strips_tabs: bool,
    expands: bool,
    text: Arc<OnceLock<String>>,
}

pub(super) struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    nodes: usize,
    documents: Vec<PendingDocument>,
    in_substitution: bool,
    /// An unclosed here-document waits for more text, as at a terminal.
    more_may_follow: bool,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, more_may_follow: bool) -> Self {
        Self { text, at: 0, depth: 0, nodes: 0, documents: Vec::new(), in_substitution: false, more_may_follow }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.at
    }

    /// The next statement, or several where a here-document follows their line. Empty at the end of the text.
    ///
    /// A shell runs each before it reads on, so those before a syntax error do run.
    pub fn next_statements(&mut self) -> Result<Vec<Statement>> {
        self.nodes = 0;
        let mut statements = Vec::new();
        loop {
            if !statements.is_empty() {
                self.skip_blanks();
                if self.peek() == Some(b'\n') {
                    self.newline()?;
                }
                if self.documents.is_empty() {
                    return Ok(statements);
                }
            }
            self.skip_lines()?;
            if self.peek().is_none() {
                return self.read_documents().map(|()| statements);
            }
            let (statement, terminated) = self.statement()?;
            if !terminated && self.peek().is_some() {
                return Err(Error::Syntax);
            }
            statements.push(statement);
        }
    }

    /// The text of a here-document, as the word that it expands like.
    pub fn document(text: &str) -> Result<Word> {
        Parser::new(text, false).word_in(word::Context::Document)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> Error {
        if self.peek().is_none() { Error::Unfinished } else { Error::Syntax }
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.rest().starts_with(keyword) && self.peek_at(keyword.len()).is_none_or(word::is_delimiter)
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(keyword)
    }

    fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Skips spaces, escaped line ends and a comment, and stops at a line's end.
    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\\') if self.peek_at(1) == Some(b'\n') => self.at += 2,
                Some(b'#') => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => return,
            }
        }
    }

    fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.peek() == Some(b'\n') {
            self.newline()?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn newline(&mut self) -> Result<()> {
        self.at += 1;
        self.read_documents()
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return Err(Error::Limit(Limit::Nesting));
        }
        self.depth += 1;
        let result = Machine::with_stack(|| parse(self));
        self.depth -= 1;
        result
    }

    fn count_node(&mut self) -> Result<()> {
        self.nodes += 1;
        if self.nodes > MAX_NODES { Err(Error::Limit(Limit::Steps)) } else { Ok(()) }
    }

    /// Statements up to a word or bracket that closes them, which is left unread.
    fn list(&mut self) -> Result<List> {
        self.nested(|parser| {
            let mut statements = Vec::new();
            loop {
                parser.skip_lines()?;
                if matches!(parser.peek(), None | Some(b')'))
                    || parser.at_arm_end()
                    || CLOSERS.iter().any(|closer| parser.at_keyword(closer))
                {
                    return Ok(statements.into());
                }
                let (statement, terminated) = parser.statement()?;
                statements.push(statement);
                if !terminated {
                    return Ok(statements.into());
                }
            }
        })
    }

    fn filled_list(&mut self) -> Result<List> {
        self.list().and_then(|list| if list.is_empty() { Err(self.unexpected()) } else { Ok(list) })
    }

    fn at_arm_end(&self) -> bool {
        self.peek() == Some(b';') && matches!(self.peek_at(1), Some(b';' | b'&'))
    }

    /// A statement, and whether a `;`, an `&` or the line's end follows it.
    fn statement(&mut self) -> Result<(Statement, bool)> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            let connector = match () {
                () if self.eat("&&") => Connector::And,
                () if self.eat("||") => Connector::Or,
                () => break,
            };
            self.skip_lines()?;
            rest.push((connector, self.pipeline()?));
        }
        let background = self.eat("&");
        let terminated = background || self.peek() == Some(b'\n') || !self.at_arm_end() && self.eat(";");
        Ok((Statement { first, rest: rest.into(), background }, terminated))
    }

    fn pipeline(&mut self) -> Result<Pipeline> {
        let (mut negated, start) = (false, self.at);
        loop {
            if self.eat_keyword("!") {
                negated = !negated;
            } else if self.eat_keyword("time") {
                self.skip_blanks();
                self.eat_keyword("-p");
            } else {
                break;
            }
            self.skip_blanks();
        }
        let mut commands = Vec::with_capacity(1);
        if self.at > start && matches!(self.peek(), None | Some(b';' | b'\n')) {
            return Ok(Pipeline { negated, commands: commands.into() });
        }
        loop {
            commands.push(self.command()?);
            self.skip_blanks();
            if self.rest().starts_with("||") || !(self.eat("|&") || self.eat("|")) {
                return Ok(Pipeline { negated, commands: commands.into() });
            }
            self.skip_lines()?;
        }
    }
}
