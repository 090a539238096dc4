//! Ruby's statements and control.

use super::{Failure, ITEM, Parsed, Parser, call};
use crate::effects::script::tree::{Node, Parameter, Takes, label};

/// Words that end a list of statements.
pub(super) const CLOSERS: [&str; 6] = ["end", "else", "elsif", "when", "rescue", "ensure"];
/// The keyword argument that a block is passed as.
pub(super) const BLOCK: &str = "block";

impl Parser<'_> {
    pub(super) fn ruby_statement(&mut self) -> Parsed {
        let line = self.rest();
        let names = &line[..line.find(|c| !super::scanner::is_word(c) && !", *".contains(c)).unwrap_or(line.len())];
        let statement = if names.contains(',') && line[names.len()..].starts_with("= ") {
            let targets = self
                .parameters()?
                .into_iter()
                .map(|it| if it.takes == Takes::Rest { it.target.spread() } else { it.target });
            let targets = Node::List(targets.collect());
            self.expect("=")?;
            let mut values = self.items()?;
            targets.assign(if values.len() == 1 { values.remove(0) } else { Node::List(values) })
        } else {
            self.expression(1)?
        };
        let statement = self.modified(statement)?;
        let is_over = self.rest().is_empty() || ["\n", ";", "}", ")"].iter().chain(&CLOSERS).any(|end| self.sees(end));
        if is_over { Ok(statement) } else { Err(Failure::Syntax) }
    }

    /// Statements with their `rescue` and `ensure`, up to `end`.
    pub(super) fn body(&mut self) -> Parsed {
        let mut body = vec![self.statements()?];
        let handlers = self.row(|this| {
            if !this.eat("rescue") {
                return Ok(None);
            }
            let caught = this.take_while(|c| !matches!(c, '\n' | ';'));
            this.locals.extend(caught.split_once("=>").map(|(_, name)| name.trim()));
            Ok(Some(Node::UNKNOWN.choose(this.statements()?, Node::NIL)))
        })?;
        if self.eat("else") {
            body.push(self.statements()?);
        }
        let cleanup = if self.eat("ensure") { self.statements()? } else { Node::NIL };
        self.expect("end")?;
        Ok(Node::Try(
            Node::Block(body).into(),
            (!handlers.is_empty()).then(|| Node::Block(handlers).into()),
            cleanup.into(),
        ))
    }

    pub(super) fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        let mut parameters = Vec::new();
        while self.starts_operand() || self.sees("x") {
            let mark = self.take_while(|c| "*&(".contains(c));
            let name = self.word();
            self.locals.insert(name);
            let takes = match mark {
                "**" => Takes::OtherKeywords,
                "*" => Takes::Rest,
                _ if mark == "&" || self.take(":") => Takes::Keyword,
                _ => Takes::One,
            };
            let has_default =
                self.stops_at == Some("|") && self.eat("=") || takes == Takes::Keyword && self.starts_operand();
            let default = has_default.then(|| self.expression(ITEM)).transpose()?;
            parameters.push(Parameter { target: Node::local(if mark == "&" { BLOCK } else { name }), default, takes });
            if !self.eat(",") {
                break;
            }
        }
        Ok(parameters)
    }

    /// Parameters that may have defaults, up to `close`.
    pub(super) fn parameters_until(&mut self, close: &str) -> Parsed<Vec<Parameter>> {
        let outer = self.stops_at.replace("|");
        let parameters = self.parameters();
        self.stops_at = outer;
        self.expect(close).and(parameters)
    }

    /// The head of a loop or a branch, with the word that may end it.
    fn head(&mut self) -> Parsed {
        let outer = self.stops_at.replace("do");
        let head = self.expression(1);
        self.stops_at = outer;
        _ = self.eat("do") || self.eat("then");
        head
    }

    fn ruby_branches(&mut self, is_negated: bool) -> Parsed {
        let (test, then) = (self.head()?, self.statements()?);
        let otherwise =
            if self.eat("elsif") { self.nested(|this| this.ruby_branches(false))? } else { self.last_branch()? };
        Ok(if is_negated { test.negated() } else { test }.choose(then, otherwise))
    }

    fn last_branch(&mut self) -> Parsed {
        let otherwise = if self.eat("else") { self.statements()? } else { Node::NIL };
        self.expect("end").map(|()| otherwise)
    }

    fn cases(&mut self) -> Parsed {
        if !self.eat_across_lines("when") {
            return self.last_branch();
        }
        let test = call("fits", [Node::variable("<subject>"), Node::List(self.items()?)]);
        self.eat("then");
        Ok(test.choose(self.statements()?, self.nested(Self::cases)?))
    }

    /// What the keyword `word`, which has been read, starts. `None` if it is no keyword.
    pub(super) fn ruby_keyword(&mut self, word: &str) -> Parsed<Option<Node>> {
        Ok(Some(match word {
            "nil" => Node::NIL,
            "true" | "false" => Node::boolean(word == "true"),
            "__FILE__" => Node::variable("__file__"),
            "__dir__" => Node::native("folder_of", [Node::variable("__file__")]),
            "if" | "unless" => self.ruby_branches(word == "unless")?,
            "while" => self.head()?.repeat(self.body()?, Node::NIL).labelled(label::BREAK),
            "until" => self.head()?.negated().repeat(self.body()?, Node::NIL).labelled(label::BREAK),
            "for" => {
                let target = self.parameters()?.pop().ok_or(Failure::Syntax)?.target;
                self.expect("in")?;
                self.head()?.each(target, self.body()?).labelled(label::BREAK)
            }
            "case" => Node::Block(vec![Node::local("<subject>").assign(self.head()?), self.cases()?]),
            "begin" => self.body()?,
            "break" => Node::Jump(label::BREAK),
            "next" => Node::Jump(label::CONTINUE),
            "return" => self.items()?.pop().unwrap_or(Node::NIL).returned(),
            "raise" | "fail" => Node::Block(self.items()?).throw(),
            "def" => {
                self.eat("self.");
                let name = self.word();
                self.take_while(|c| "?!".contains(c));
                let mut parameters = if self.eat("(") { self.parameters_until(")")? } else { self.parameters()? };
                parameters.push(Parameter::new(Node::local("<block>"), Takes::OtherKeywords));
                Node::local(name).assign(self.function(parameters, Self::body)?)
            }
            "yield" => {
                let arguments = if self.take("(") { self.items_until(")")? } else { self.items()? };
                Node::variable("<block>").index(Node::text(BLOCK)).call(arguments)
            }
            "class" | "module" => {
                self.skip();
                let name = self.word();
                let base = if self.eat("<") { self.expression(ITEM)? } else { Node::NIL };
                Node::local(name).assign(Node::Class(base.into(), self.body()?.into()))
            }
            _ => return Ok(None),
        }))
    }
}
