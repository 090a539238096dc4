//! Statement lists and control flow.

use super::cursor::{Parser, is_dash, is_name, is_newline};
use super::{Action, Binary, Error, Expr, Jump, Loop, Operator, Parsed, Stage, Statement, Switch};

impl Parser<'_> {
    /// Statements up to a closing bracket or the end of the text.
    pub(super) fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        loop {
            self.skip_separators();
            if self.peek().is_none_or(|c| c == ')' || c == '}') {
                return Ok(statements);
            }
            let statement = self.statement()?;
            if matches!(statement, Statement::Pipeline(_) | Statement::Chain(..)) && !self.at_statement_end() {
                return Err(Error::Syntax);
            }
            statements.push(statement);
        }
    }

    pub(super) fn statements_until(&mut self, closer: &str) -> Parsed<Vec<Statement>> {
        let statements = self.statements()?;
        self.expect(closer)?;
        Ok(statements)
    }

    pub(super) fn body(&mut self) -> Parsed<Vec<Statement>> {
        self.expect("{")?;
        self.statements_until("}")
    }

    pub(super) fn parenthesized(&mut self) -> Parsed<Statement> {
        self.expect("(")?;
        let statement = self.condition()?;
        self.expect(")")?;
        Ok(statement)
    }

    /// A pipeline where no keyword can stand: in `(foreach x)`, `foreach` is a command.
    fn condition(&mut self) -> Parsed<Statement> {
        self.skip_lines();
        self.nested(Self::chain)
    }

    fn at_statement_end(&mut self) -> bool {
        self.skip_blanks();
        self.peek().is_none_or(|c| is_newline(c) || ";)}".contains(c))
    }

    pub(super) fn statement(&mut self) -> Parsed<Statement> {
        self.nested(|parser| {
            parser.skip_lines();
            let label = parser.loop_label();
            let (start, keyword) = (parser.at, parser.keyword());
            parser.at += keyword.len();
            match keyword.as_str() {
                "if" => parser.if_statement(),
                "foreach" => parser.foreach(label),
                "for" | "while" | "do" => parser.loop_statement(&keyword, label),
                "switch" => parser.switch(label),
                "try" => parser.try_statement(),
                "trap" => Ok(Statement::Trap(parser.handler()?)),
                "function" | "filter" | "workflow" => parser.function(keyword == "filter"),
                "class" => parser.class(),
                "enum" => parser.enumeration(),
                "using" => {
                    parser.take_while(|c| !is_newline(c) && c != ';');
                    Ok(Statement::Declaration)
                }
                "data" => {
                    parser.take_while(|c| !is_newline(c) && c != '{');
                    parser.body().map(|_| Statement::Declaration)
                }
                "return" => parser.jump(Jump::Return),
                "throw" => parser.jump(Jump::Throw),
                "exit" => parser.jump(Jump::Exit),
                "break" => parser.label().map(Statement::Break),
                "continue" => parser.label().map(Statement::Continue),
                _ => {
                    parser.at = start;
                    parser.chain()
                }
            }
        })
    }

    fn loop_label(&mut self) -> Option<String> {
        let mut label = "";
        let mut scan = |parser: &mut Self| {
            label = parser.take_while(is_name);
            parser.skip_lines();
            matches!(parser.keyword().as_str(), "foreach" | "for" | "while" | "do" | "switch")
        };
        self.attempt(|parser| parser.eat(":") && scan(parser)).then(|| label.to_lowercase())
    }

    fn jump(&mut self, jump: Jump) -> Parsed<Statement> {
        let value = if self.at_statement_end() { None } else { Some(Box::new(self.chain()?)) };
        Ok(Statement::Jump(jump, value))
    }

    fn label(&mut self) -> Parsed<Option<String>> {
        if self.at_statement_end() {
            return Ok(None);
        }
        Ok(match self.operand()?.0 {
            Expr::Text(label) => Some(label.to_lowercase()),
            _ => None,
        })
    }

    fn if_statement(&mut self) -> Parsed<Statement> {
        let mut clauses = vec![(self.parenthesized()?, self.body()?)];
        while self.eat_keyword("elseif") {
            clauses.push((self.parenthesized()?, self.body()?));
        }
        let otherwise = if self.eat_keyword("else") { self.body()? } else { Vec::new() };
        Ok(Statement::If { clauses, otherwise })
    }

    fn foreach(&mut self, label: Option<String>) -> Parsed<Statement> {
        self.expect("(")?;
        self.skip_lines();
        if !self.sees_variable() {
            return Err(Error::Syntax);
        }
        let variable = self.variable()?;
        self.skip_lines();
        if !self.take_while(|c| c.is_ascii_alphabetic()).eq_ignore_ascii_case("in") {
            return Err(Error::Syntax);
        }
        let source = Box::new(self.condition()?);
        self.expect(")")?;
        Ok(Statement::Foreach { label, variable, source, body: self.body()? })
    }

    fn loop_statement(&mut self, keyword: &str, label: Option<String>) -> Parsed<Statement> {
        let mut parsed = Loop { label, body_first: keyword == "do", ..Loop::default() };
        if parsed.body_first {
            parsed.body = self.body()?;
            parsed.until = self.eat_keyword("until");
            if !parsed.until && !self.eat_keyword("while") {
                return Err(Error::Syntax);
            }
        }
        if keyword == "for" {
            self.expect("(")?;
            for part in [&mut parsed.start, &mut parsed.condition, &mut parsed.step] {
                self.skip_lines();
                *part = if self.at_statement_end() { None } else { Some(self.chain()?) };
                self.eat_ahead(";");
            }
            self.expect(")")?;
        } else {
            parsed.condition = Some(self.parenthesized()?);
        }
        if !parsed.body_first {
            parsed.body = self.body()?;
        }
        Ok(Statement::Loop(Box::new(parsed)))
    }

    fn switch(&mut self, label: Option<String>) -> Parsed<Statement> {
        let (mut comparison, mut file) = (Operator::from(Binary::Equal), None);
        self.skip_lines();
        while self.sees(is_dash) {
            self.bump()?;
            match self.take_while(is_name).chars().next().map(|c| c.to_ascii_lowercase()) {
                Some('r') => comparison.kind = Binary::Match,
                Some('w') => comparison.kind = Binary::Like,
                Some('c') => comparison.case_sensitive = true,
                Some('f') => {
                    self.skip_lines();
                    let action = Action::Value(self.operand()?.0);
                    file = Some(Statement::Pipeline(vec![Stage { action, redirections: Vec::new() }]));
                }
                _ => {}
            }
            self.skip_lines();
        }
        let from_file = file.is_some();
        let subject = file.map_or_else(|| self.parenthesized(), Ok)?;
        let mut switch = Switch { label, comparison, from_file, subject, clauses: Vec::new(), default: Vec::new() };
        self.expect("{")?;
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Ok(Statement::Switch(Box::new(switch)));
            } else if self.eat_keyword("default") {
                switch.default = self.body()?;
            } else {
                switch.clauses.push((self.operand()?.0, self.body()?));
            }
        }
    }

    fn try_statement(&mut self) -> Parsed<Statement> {
        let (body, mut catches) = (self.body()?, Vec::new());
        while self.eat_keyword("catch") || self.attempt(Self::eat_catch_before_type) {
            catches.push(self.handler()?);
        }
        let finally = if self.eat_keyword("finally") { self.body()? } else { Vec::new() };
        Ok(Statement::Try { body, catches, finally })
    }

    fn eat_catch_before_type(&mut self) -> bool {
        self.skip_lines();
        self.take_while(is_name).eq_ignore_ascii_case("catch") && self.peek() == Some('[')
    }

    /// The body of a `catch` or `trap`, after its exception types.
    fn handler(&mut self) -> Parsed<Vec<Statement>> {
        self.skip_lines();
        while self.peek() == Some('[') {
            self.bracket()?;
            self.eat_ahead(",");
            self.skip_lines();
        }
        self.body()
    }
}
