//! The inside of `[[ … ]]`.

use super::super::syntax::{Test, bare};
use super::word::Context;
use super::{Parser, Result};

const BINARY: [&str; 15] =
    ["==", "!=", "=~", "=", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef", "<", ">"];

impl Parser<'_> {
    pub(super) fn test(&mut self) -> Result<Test> {
        let test = self.any_test()?;
        self.expect_keyword("]]").map(|()| test)
    }

    fn any_test(&mut self) -> Result<Test> {
        self.tests("||", |parser| parser.tests("&&", Self::one_test).map(Test::All)).map(Test::Any)
    }

    fn tests(&mut self, connector: &str, parse: impl Fn(&mut Self) -> Result<Test>) -> Result<Vec<Test>> {
        let mut tests = Vec::new();
        while tests.is_empty() || self.eat(connector) {
            tests.push(parse(self)?);
            self.skip_lines()?;
        }
        Ok(tests)
    }

    fn one_test(&mut self) -> Result<Test> {
        self.skip_lines()?;
        if self.eat_keyword("!") {
            return self.nested(Self::one_test).map(|test| Test::Not(Box::new(test)));
        }
        if self.eat("(") {
            let test = self.nested(Self::any_test)?;
            return self.expect(")").map(|()| test);
        }
        if self.at_keyword("]]") {
            return Err(self.unexpected());
        }
        let left = self.filled_word()?;
        self.skip_blanks();
        let eats = |operator: &&str| {
            if operator.starts_with(['<', '>']) { self.eat(operator) } else { self.eat_keyword(operator) }
        };
        if let Some(operator) = BINARY.into_iter().find(eats) {
            self.skip_blanks();
            let right = if operator == "=~" { self.word_in(Context::Regex)? } else { self.filled_word()? };
            return Ok(Test::Binary(left, operator.to_owned(), right));
        }
        match bare(&left) {
            Some(operator) if operator.len() == 2 && operator.starts_with('-') && !self.at_keyword("]]") => {
                Ok(Test::Unary(operator.to_owned(), self.filled_word()?))
            }
            _ => Ok(Test::Unary("-n".to_owned(), left)),
        }
    }
}
