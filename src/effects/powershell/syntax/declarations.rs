//! Script blocks, functions, parameters, attributes and classes.

use std::rc::Rc;

use super::cursor::{Parser, ends_word, is_name};
use super::expressions::{Commas, type_name};
use super::{Block, Class, Error, Expr, Parameter, Parsed, Statement};

/// `[Type]`, or `[Attribute(arguments)]` with each argument's name, if it has one.
pub(super) struct Bracket {
    pub name: String,
    pub arguments: Option<Vec<(String, Expr)>>,
}

impl Parser<'_> {
    pub(super) fn script(&mut self) -> Parsed<Rc<Block>> {
        let block = self.block_contents()?;
        if self.peek().is_some() { Err(Error::Syntax) } else { Ok(block.into()) }
    }

    pub(super) fn block(&mut self) -> Parsed<Block> {
        self.expect("{")?;
        let block = self.block_contents()?;
        self.expect("}")?;
        Ok(block)
    }

    fn block_contents(&mut self) -> Parsed<Block> {
        let mut block = Block { source: self.source.clone(), span: self.at..self.at, ..Block::default() };
        self.skip_separators();
        while self.keyword() == "using" {
            self.statement()?;
            self.skip_separators();
        }
        while self.sees_attribute() {
            block.advanced |= self.bracket()?.name == "cmdletbinding";
            self.skip_lines();
        }
        if self.attempt(|parser| parser.eat_keyword("param") && parser.eat_ahead("(")) {
            self.parameters(&mut block)?;
        }
        while let Some(section) = self.section() {
            let statements = self.statements_until("}")?;
            match section.as_str() {
                "dynamicparam" | "begin" => block.begin.extend(statements),
                "process" => block.process = Some(statements),
                _ => block.end.extend(statements),
            }
        }
        block.end.extend(self.statements()?);
        block.span.end = self.at;
        Ok(block)
    }

    fn section(&mut self) -> Option<String> {
        self.skip_separators();
        let keyword = self.keyword();
        let opens = matches!(keyword.as_str(), "dynamicparam" | "begin" | "process" | "end" | "clean")
            && self.attempt(|parser| parser.eat_keyword(&keyword) && parser.eat_ahead("{"));
        opens.then_some(keyword)
    }

    fn sees_attribute(&self) -> bool {
        let inside = self.rest().strip_prefix('[');
        inside.is_some_and(|inside| inside.trim_start_matches(|c| is_name(c) || c == '.').starts_with('('))
    }

    pub(super) fn bracket(&mut self) -> Parsed<Bracket> {
        self.expect("[")?;
        let start = self.rest();
        let mut depth = 0;
        loop {
            self.take_while(|c| is_name(c) || ".,+`= \t".contains(c));
            let name = &start[..start.len() - self.rest().len()];
            match self.bump()? {
                '[' => depth += 1,
                ']' if depth > 0 => depth -= 1,
                ']' if !name.is_empty() => return Ok(Bracket { name: type_name(name), arguments: None }),
                '(' => {
                    let arguments = Some(self.comma_separated(Self::attribute_argument)?);
                    self.expect("]")?;
                    return Ok(Bracket { name: type_name(name), arguments });
                }
                _ => return Err(Error::Syntax),
            }
        }
    }

    fn attribute_argument(&mut self) -> Parsed<(String, Expr)> {
        let name = if self.sees(char::is_alphabetic) { self.take_while(is_name).to_lowercase() } else { String::new() };
        if name.is_empty() || self.eat_ahead("=") {
            return Ok((name, self.expression(Commas::Separate)?));
        }
        Ok((name, Expr::Variable("true".to_owned())))
    }

    /// The parameters after a `(`.
    fn parameters(&mut self, block: &mut Block) -> Parsed<()> {
        let parameters = self.comma_separated(|parser| {
            let mut parameter = Parameter::default();
            while parser.peek() == Some('[') {
                let bracket = parser.bracket()?;
                block.advanced |= bracket.name == "parameter";
                describe(&mut parameter, bracket);
                parser.skip_lines();
            }
            if !parser.sees_variable() {
                return Err(Error::Syntax);
            }
            parameter.name = parser.variable()?;
            parameter.default = parser.initial_value(Commas::Separate)?;
            Ok(parameter)
        })?;
        block.parameters = parameters;
        Ok(())
    }

    fn initial_value(&mut self, commas: Commas) -> Parsed<Option<Expr>> {
        self.eat_ahead("=").then(|| self.expression(commas)).transpose()
    }

    pub(super) fn function(&mut self, is_filter: bool) -> Parsed<Statement> {
        self.skip_lines();
        let name = self.take_while(|c| !ends_word(c)).to_lowercase();
        let mut block = self.routine()?;
        if is_filter && block.process.is_none() {
            block.process = Some(std::mem::take(&mut block.end));
        }
        let unscoped = name.rsplit_once(':').map(|(_, name)| name).filter(|name| !name.is_empty());
        Ok(Statement::Function(unscoped.unwrap_or(&name).to_owned(), block.into()))
    }

    /// A body, with the parameters that may come before it.
    fn routine(&mut self) -> Parsed<Block> {
        let mut head = Block::default();
        if self.eat_ahead("(") {
            self.parameters(&mut head)?;
        }
        // A constructor's `: base(…)`.
        if self.eat_ahead(":") && self.eat_keyword("base") {
            self.expect("(")?;
            self.comma_separated(|parser| parser.expression(Commas::Separate))?;
        }
        let mut block = self.block()?;
        block.parameters.append(&mut head.parameters);
        block.advanced |= head.advanced;
        Ok(block)
    }

    pub(super) fn class(&mut self) -> Parsed<Statement> {
        self.skip_lines();
        let mut class = Class { name: self.take_while(is_name).to_lowercase(), ..Class::default() };
        self.take_while(|c| c != '{');
        self.expect("{")?;
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Ok(Statement::Class(class.into()));
            } else if self.peek() == Some('[') {
                self.bracket()?;
            } else if self.sees_variable() {
                class.properties.push((self.variable()?, self.initial_value(Commas::Join)?));
            } else {
                match self.take_while(is_name).to_lowercase().as_str() {
                    "" => return Err(Error::Syntax),
                    "static" | "hidden" => {}
                    name => class.methods.push((name.to_owned(), self.routine()?.into())),
                }
            }
        }
    }

    pub(super) fn enumeration(&mut self) -> Parsed<Statement> {
        self.take_while(|c| c != '}');
        self.expect("}").map(|()| Statement::Declaration)
    }
}

fn describe(parameter: &mut Parameter, bracket: Bracket) {
    let Some(arguments) = bracket.arguments else {
        parameter.kind = Some(bracket.name);
        return;
    };
    for (name, value) in arguments {
        let on = !matches!(&value, Expr::Variable(name) if name == "false");
        match (bracket.name.as_str(), name.as_str(), value) {
            ("alias", _, Expr::Text(alias)) => parameter.aliases.push(alias.to_lowercase()),
            ("parameter", "position", Expr::Number(position)) => parameter.position = Some(position as usize),
            ("parameter", "valuefrompipeline", _) => parameter.from_pipeline = on,
            ("parameter", "valuefrompipelinebypropertyname", _) => parameter.from_property = on,
            ("parameter", "valuefromremainingarguments", _) => parameter.takes_rest = on,
            _ => {}
        }
    }
}
