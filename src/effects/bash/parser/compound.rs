//! Commands that hold other commands.

use std::sync::Arc;

use super::super::syntax::{Arm, ArmEnd, Command, Count, For, Form, Function, List, Word, bare, name_len};
use super::word::Context;
use super::{CLOSERS, Error, Parser, Result};

impl Parser<'_> {
    pub(super) fn command(&mut self) -> Result<Command> {
        self.count_node()?;
        let start = self.at;
        if self.eat_keyword("function") {
            self.skip_blanks();
            let name = self.filled_word()?;
            self.skip_blanks();
            self.eat_parentheses();
            return self.function(start, &name);
        }
        if self.eat_keyword("coproc") {
            self.skip_blanks();
            let after_name = self.rest()[name_len(self.rest())..].trim_start_matches(' ');
            if after_name.starts_with(['{', '(']) {
                self.at = self.text.len() - after_name.len();
            }
            return self.nested(Self::command);
        }
        if CLOSERS.iter().chain(&["in", "]]", "!"]).any(|keyword| self.at_keyword(keyword)) {
            return Err(Error::Syntax);
        }
        self.compound()?.map_or_else(|| self.simple(), Ok)
    }

    /// Reads `( )`, if that is what follows.
    pub(super) fn eat_parentheses(&mut self) -> bool {
        let after =
            self.rest().strip_prefix('(').and_then(|rest| rest.trim_start_matches([' ', '\t']).strip_prefix(')'));
        after.inspect(|after| self.at = self.text.len() - after.len()).is_some()
    }

    /// The body of a function whose definition began at `start`.
    pub(super) fn function(&mut self, start: usize, name: &Word) -> Result<Command> {
        self.skip_lines()?;
        let body = self.compound()?.ok_or_else(|| self.unexpected())?;
        let name = bare(name).unwrap_or_default().to_owned();
        // Definitions inside definitions would copy their text once for each level.
        let source = if self.depth < 4 { self.text[start..self.at].to_owned() } else { String::new() };
        Ok(Command { form: Form::Function(Arc::new(Function { name, body, source })), redirects: Box::default() })
    }

    fn compound(&mut self) -> Result<Option<Command>> {
        let form = if let Some(expression) = self.double_parentheses()? {
            Form::Arithmetic(expression)
        } else if self.eat("(") {
            let list = self.filled_list()?;
            self.expect(")")?;
            Form::Subshell(list)
        } else if self.eat_keyword("{") {
            Form::Group(self.list_until("}")?)
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if let Some(keyword) = ["while", "until"].into_iter().find(|keyword| self.eat_keyword(keyword)) {
            Form::While { until: keyword == "until", condition: self.list_until("do")?, body: self.list_until("done")? }
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("[[") {
            Form::Test(Box::new(self.test()?))
        } else {
            return Ok(None);
        };
        let mut redirects = Vec::new();
        self.skip_blanks();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
            self.skip_blanks();
        }
        Ok(Some(Command { form, redirects: redirects.into() }))
    }

    fn list_until(&mut self, keyword: &str) -> Result<List> {
        let list = self.filled_list()?;
        self.expect_keyword(keyword).map(|()| list)
    }

    fn conditional(&mut self) -> Result<Form> {
        let mut branches = vec![(self.list_until("then")?, self.filled_list()?)];
        while self.eat_keyword("elif") {
            branches.push((self.list_until("then")?, self.filled_list()?));
        }
        let otherwise = if self.eat_keyword("else") { self.filled_list()? } else { List::default() };
        self.expect_keyword("fi")?;
        Ok(Form::If { branches: branches.into(), otherwise })
    }

    fn for_loop(&mut self) -> Result<Form> {
        self.skip_blanks();
        if self.eat("((") {
            let mut clause = |end| self.word_in(Context::Clause).and_then(|word| self.expect(end).map(|()| word));
            let (start, condition, step) = (clause(";")?, clause(";")?, clause("))")?);
            return Ok(Form::Count(Box::new(Count { start, condition, step, body: self.loop_body()? })));
        }
        let name = bare(&self.filled_word()?).unwrap_or_default().to_owned();
        self.skip_lines()?;
        let words = if self.eat_keyword("in") {
            let mut words = Vec::new();
            self.skip_blanks();
            while !matches!(self.peek(), Some(b';' | b'\n')) {
                words.push(self.filled_word()?);
                self.skip_blanks();
            }
            Some(words.into())
        } else {
            None
        };
        Ok(Form::For(Box::new(For { name, words, body: self.loop_body()? })))
    }

    fn loop_body(&mut self) -> Result<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do")?;
        self.list_until("done")
    }

    fn case(&mut self) -> Result<Form> {
        self.skip_blanks();
        let subject = self.filled_word()?;
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        self.skip_lines()?;
        while !self.eat_keyword("esac") {
            self.eat("(");
            let mut patterns = Vec::new();
            while patterns.is_empty() || self.eat("|") {
                self.skip_blanks();
                patterns.push(self.filled_word()?);
                self.skip_blanks();
            }
            self.expect(")")?;
            let body = self.list()?;
            let ends = [(";;&", ArmEnd::TestNext), (";;", ArmEnd::Leave), (";&", ArmEnd::FallThrough)];
            let end = match ends.into_iter().find(|(token, _)| self.eat(token)) {
                Some((_, end)) => end,
                None if self.at_keyword("esac") => ArmEnd::Leave,
                None => return Err(self.unexpected()),
            };
            arms.push(Arm { patterns: patterns.into(), body, end });
            self.skip_lines()?;
        }
        Ok(Form::Case { subject, arms: arms.into() })
    }
}
