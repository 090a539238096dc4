//! Pipelines and argument mode.

use super::cursor::{Parser, ends_word, is_dash, is_double_quote, is_name, is_newline, is_quote};
use super::expressions::Commas;
use super::{Action, Argument, Command, Error, Expr, Operator, Parsed, Redirection, Stage, Statement};

impl Parser<'_> {
    /// An assignment, or pipelines joined by `&&` and `||`.
    pub(super) fn chain(&mut self) -> Parsed<Statement> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        while let Some(link) = ["&&", "||"].into_iter().find(|link| self.eat(link)) {
            self.skip_lines();
            rest.push((link == "&&", self.pipeline()?));
        }
        let chain = if rest.is_empty() { first } else { Statement::Chain(Box::new(first), rest) };
        Ok(if self.eat("&") { Statement::Background(Box::new(chain)) } else { chain })
    }

    fn pipeline(&mut self) -> Parsed<Statement> {
        let first = if self.sees_expression() {
            let target = self.expression(Commas::Join)?;
            if let Some(operator) = self.assignment() {
                return Ok(Statement::Assign { target, operator, value: Box::new(self.statement()?) });
            }
            let mut redirections = Vec::new();
            while self.redirection(&mut redirections)? {}
            Stage { action: Action::Value(target), redirections }
        } else {
            self.command()?
        };
        let mut stages = vec![first];
        while self.attempt(|parser| parser.eat_ahead("|") && parser.peek() != Some('|')) {
            self.skip_lines();
            stages.push(self.command()?);
        }
        Ok(Statement::Pipeline(stages))
    }

    fn assignment(&mut self) -> Option<Option<Operator>> {
        let mut operator = None;
        let compound = |parser: &mut Self| {
            operator = parser.symbol();
            operator.is_some() && parser.eat("=")
        };
        (self.eat("=") || self.attempt(compound)).then_some(operator)
    }

    fn command(&mut self) -> Parsed<Stage> {
        let dotted = self.attempt(|parser| parser.eat(".") && parser.sees(|c| ends_word(c) || is_quote(c) || c == '$'));
        let name = if dotted || self.eat("&") {
            self.skip_blanks();
            self.operand()?.0
        } else if self.sees(|c| is_quote(c) || c == '<' || c == '>') {
            return Err(Error::Syntax);
        } else {
            // Variables in a command's name are not expanded.
            let start = self.rest();
            match self.word()? {
                Expr::Text(name) => Expr::Text(name),
                _ => Expr::Text(start[..start.len() - self.rest().len()].to_owned()),
            }
        };
        let (mut arguments, mut redirections) = (Vec::new(), Vec::new());
        let mut options_ended = false;
        loop {
            if self.redirection(&mut redirections)? {
                continue;
            }
            if self.peek().is_none_or(|c| is_newline(c) || ";|&)}".contains(c)) {
                break;
            }
            let argument = self.argument(options_ended)?;
            options_ended |= matches!(&argument, Argument::Named(name, _) if name == "-");
            arguments.push(argument);
        }
        let command = Command { name, dotted, arguments };
        #[cfg(test)]
        self.commands.push(super::differential::words(&command));
        Ok(Stage { action: Action::Command(command), redirections })
    }

    /// Reads one redirection, if one comes next.
    fn redirection(&mut self, redirections: &mut Vec<Redirection>) -> Parsed<bool> {
        self.skip_blanks();
        let mut stream = '1';
        if self.sees(|c| matches!(c, '1'..='6' | '*')) && self.second() == Some('>') {
            stream = self.bump()?;
        }
        if !self.eat(">") {
            return Ok(false);
        }
        if !(self.eat("&1") || self.eat("&2")) {
            let append = self.eat(">");
            self.skip_blanks();
            redirections.push(Redirection { output: matches!(stream, '1' | '*'), append, target: self.operand()?.0 });
        }
        Ok(true)
    }

    fn argument(&mut self, options_ended: bool) -> Parsed<Argument> {
        if self.attempt(|parser| parser.eat("--%") && parser.at_word_end()) {
            return Ok(Argument::Verbatim(self.verbatim()?));
        }
        if !options_ended {
            if self.attempt(|parser| parser.eat("--") && parser.at_word_end()) {
                return Ok(Argument::Named("-".to_owned(), None));
            }
            if let Some(name) = self.parameter_name() {
                if !self.eat(":") {
                    return Ok(Argument::Named(name, None));
                }
                self.skip_blanks();
                return Ok(Argument::Named(name, Some(self.operands()?.0)));
            }
        }
        let mut name = String::new();
        let splat = |parser: &mut Self| {
            let named = parser.peek() == Some('@') && parser.second().is_some_and(is_name);
            named && parser.variable().map(|variable| name = variable).is_ok() && parser.at_word_end()
        };
        if self.attempt(splat) {
            return Ok(Argument::Splat(name));
        }
        let (value, bare) = self.operands()?;
        Ok(if bare { Argument::Bare(value) } else { Argument::Value(value) })
    }

    fn parameter_name(&mut self) -> Option<String> {
        let mut name = "";
        let scan = |parser: &mut Self| {
            let starts = parser.bump().is_ok_and(is_dash) && parser.sees(|c| c.is_alphabetic() || c == '_' || c == '?');
            name = parser.take_while(|c| starts && !ends_word(c) && !is_quote(c) && !".[:".contains(c));
            starts && !parser.sees(is_quote)
        };
        self.attempt(scan).then(|| name.to_owned())
    }

    fn verbatim(&mut self) -> Parsed<String> {
        let (mut text, mut quoted) = (String::new(), false);
        while self.sees(|c| !is_newline(c) && (quoted || !(c == '|' || self.rest().starts_with("&&")))) {
            quoted ^= self.sees(is_double_quote);
            text.push(self.bump()?);
        }
        Ok(text.trim().to_owned())
    }

    /// One operand, or a list of them. Also says whether it is a single unquoted word.
    fn operands(&mut self) -> Parsed<(Expr, bool)> {
        let (first, bare) = self.operand()?;
        let mut items = vec![first];
        self.skip_blanks();
        while self.eat(",") {
            self.skip_lines();
            items.push(self.operand()?.0);
            self.skip_blanks();
        }
        Ok(if items.len() == 1 { (items.remove(0), bare) } else { (Expr::List(items), false) })
    }

    /// An operand that starts with a quote or a bracket ends with it, so `"$dir"/x` is two operands.
    pub(super) fn operand(&mut self) -> Parsed<(Expr, bool)> {
        let start = self.at;
        let is_value = match (self.peek(), self.second()) {
            (Some('<' | '>'), _) => return Err(Error::Syntax),
            (Some('(' | '{'), _) | (Some('$' | '@'), Some('(')) | (Some('@'), Some('{')) => true,
            (Some('@'), Some(c)) | (Some(c), _) if is_quote(c) => true,
            _ if self.sees_variable() => {
                self.variable().is_ok() && (self.at_word_end() || self.sees(|c| c == '.' || c == '['))
                    || self.rest().starts_with("::")
            }
            _ => false,
        };
        self.at = start;
        if is_value {
            let value = self.nested(|parser| {
                let value = parser.primary()?;
                parser.accesses(value, false)
            })?;
            return Ok((value, false));
        }
        Ok(match self.word()? {
            // Other spellings, such as `007`, stay text so that a path keeps them.
            Expr::Text(text) if let Some(n) = super::number(&text).filter(|n| n.to_string() == text) => {
                (Expr::Number(n), true)
            }
            word => (word, true),
        })
    }
}
