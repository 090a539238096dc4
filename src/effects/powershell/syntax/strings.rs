//! Quoted strings, here-strings, unquoted words and the variables inside them.

use super::cursor::{Parser, is_double_quote, is_name, is_newline, is_single_quote};
use super::{Error, Expr, Parsed};

/// The pieces of a string that may hold variables.
#[derive(Default)]
struct Pieces(Vec<Expr>);

impl Pieces {
    fn push(&mut self, c: char) {
        match self.0.last_mut() {
            Some(Expr::Text(text)) => text.push(c),
            _ => self.0.push(Expr::Text(c.into())),
        }
    }

    fn finish(mut self) -> Expr {
        match self.0.as_slice() {
            [] => Expr::Text(String::new()),
            [Expr::Text(_)] => self.0.remove(0),
            _ => Expr::Interpolated(self.0),
        }
    }
}

impl Parser<'_> {
    pub(super) fn quoted(&mut self) -> Parsed<Expr> {
        let mut pieces = Pieces::default();
        self.quoted_into(&mut pieces)?;
        Ok(pieces.finish())
    }

    fn quoted_into(&mut self, pieces: &mut Pieces) -> Parsed<()> {
        let expands = is_double_quote(self.bump()?);
        let closes = if expands { is_double_quote } else { is_single_quote };
        loop {
            if self.sees(closes) {
                self.bump()?;
                if !self.sees(closes) {
                    return Ok(());
                }
                pieces.push(self.bump()?);
            } else {
                self.piece(pieces, expands)?;
            }
        }
    }

    pub(super) fn here_string(&mut self) -> Parsed<Expr> {
        self.bump()?;
        let expands = is_double_quote(self.bump()?);
        let closes = if expands { is_double_quote } else { is_single_quote };
        self.take_while(|c| c.is_whitespace() && !is_newline(c));
        if !self.sees(is_newline) {
            return Err(Error::Syntax);
        }
        let line_break = |parser: &mut Self| parser.eat("\r\n") || parser.eat("\n") || parser.eat("\r");
        let footer = |parser: &mut Self| line_break(parser) && parser.bump().is_ok_and(closes) && parser.eat("@");
        let mut pieces = Pieces::default();
        if !self.attempt(footer) {
            line_break(self);
            while !self.attempt(footer) {
                self.piece(&mut pieces, expands)?;
            }
        }
        Ok(pieces.finish())
    }

    /// An unquoted word, which may have quoted parts and variables inside.
    pub(super) fn word(&mut self) -> Parsed<Expr> {
        if self.at_word_end() {
            return Err(Error::Syntax);
        }
        let mut pieces = Pieces::default();
        while !self.at_word_end() {
            if self.sees(super::cursor::is_quote) {
                self.quoted_into(&mut pieces)?;
            } else {
                self.piece(&mut pieces, true)?;
            }
        }
        Ok(pieces.finish())
    }

    fn piece(&mut self, pieces: &mut Pieces, expands: bool) -> Parsed<()> {
        if expands && self.eat("$(") {
            pieces.0.push(Expr::Output(self.statements_until(")")?));
        } else if expands && self.sees_variable() {
            pieces.0.push(Expr::Variable(self.variable()?));
        } else if expands && self.eat("`") {
            pieces.push(self.escape());
        } else {
            pieces.push(self.bump()?);
        }
        Ok(())
    }

    fn escape(&mut self) -> char {
        match self.bump().unwrap_or('`') {
            '0' => '\0',
            'a' => '\x07',
            'b' => '\x08',
            'e' => '\x1b',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            'u' if self.eat("{") => {
                let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16);
                self.eat("}");
                code.ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            c => c,
        }
    }

    pub(super) fn sees_variable(&self) -> bool {
        self.peek() == Some('$') && self.second().is_some_and(|c| is_name(c) || "{$?^:".contains(c))
    }

    /// The name after `$` or `@`, with its scope or drive.
    pub(super) fn variable(&mut self) -> Parsed<String> {
        self.bump()?;
        let mut name = String::new();
        if self.eat("{") {
            while !self.eat("}") {
                name.push(if self.eat("`") { self.escape() } else { self.bump()? });
            }
        } else if self.sees(|c| "$?^".contains(c)) {
            name.push(self.bump()?);
        } else {
            while self.sees(|c| is_name(c) || c == '?' || c == ':') && !self.rest().starts_with("::") {
                name.push(self.bump()?);
            }
        }
        if name.is_empty() || name.ends_with(':') {
            return Err(Error::Syntax);
        }
        // Environment variables and paths keep their case, which matters on Unix.
        Ok(match name.split_once(':') {
            Some((drive, item)) if drive.eq_ignore_ascii_case("env") || item.contains(['/', '\\']) => {
                format!("{}:{item}", drive.to_lowercase())
            }
            _ => name.to_lowercase(),
        })
    }
}
