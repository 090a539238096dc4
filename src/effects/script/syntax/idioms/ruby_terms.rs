//! Ruby's literals and calls. A method's name loses its `?` or `!`, and `@name` is a global variable.

use super::ruby::BLOCK;
use super::scanner::{Quoting, is_word};
use super::{Failure, ITEM, Parsed, Parser, call, special};
use crate::effects::script::tree::{Node, Parameter, Takes, label};
use crate::effects::script::value::Shape;

/// The hash of `entries`, which were read as arguments.
fn hash(entries: Vec<Node>) -> Node {
    let entry = |node| match node {
        Node::Keyword(name, value) => (name.map(|name| Node::text(&name)), *value),
        other => (None, other),
    };
    Node::Map(Shape::Dict, entries.into_iter().map(entry).collect())
}

impl Parser<'_> {
    pub(super) fn ruby_argument(&mut self) -> Parsed {
        if self.eat("&:") {
            let method = Node::variable("it").member(self.method_name().0).call([]);
            return Ok(Node::Keyword(
                Some(BLOCK.into()),
                self.closure(vec![Parameter::new(Node::local("it"), Takes::One)], method).into(),
            ));
        }
        for (mark, name) in [("**", None), ("&", Some(BLOCK.into()))] {
            if self.eat(mark) {
                return Ok(Node::Keyword(name, self.expression(ITEM)?.into()));
            }
        }
        if self.eat("*") {
            return Ok(self.expression(ITEM)?.spread());
        }
        let after = self.rest().trim_start_matches(is_word);
        if after.len() < self.rest().len() && after.starts_with(':') && !after.starts_with("::") {
            let name = self.word();
            self.at += 1;
            self.skip_lines();
            return Ok(Node::Keyword(Some(name.into()), self.expression(ITEM)?.into()));
        }
        let key = self.expression(ITEM)?;
        if !self.eat("=>") {
            return Ok(key);
        }
        Ok(Node::Keyword(None, Node::Map(Shape::Dict, vec![(Some(key), self.expression(ITEM)?)]).into()))
    }

    /// The name, and whether it ends with `!`.
    fn method_name(&mut self) -> (&str, bool) {
        let name = self.word();
        let is_marked = self.rest().starts_with(['?', '!']) && !self.rest()[1..].starts_with('=');
        let changes = is_marked && !self.take("?") && self.take("!");
        (name, changes)
    }

    /// Calls `callee` with the arguments and the block that follow.
    fn ruby_call(&mut self, callee: Node) -> Parsed {
        let has_space = self.rest().starts_with(' ');
        let is_operator = |rest: &str| {
            ["/ ", "{", "<< ", "& ", "*=", "+=", "-=", "** "].iter().any(|symbol| rest.starts_with(symbol))
        };
        let mut arguments = if self.take("(") {
            self.items_until(")")?
        } else if has_space && self.starts_operand() && !is_operator(self.rest()) {
            let outer = self.stops_at.replace("do");
            let items = self.items();
            self.stops_at = outer;
            items?
        } else {
            Vec::new()
        };
        let is_braced = self.eat("{");
        if !is_braced && (self.stops_at == Some("do") || !self.eat("do")) {
            return Ok(callee.call(arguments));
        }
        let implicit =
            ["_1", "it"].into_iter().find(|name| self.rest().split('}').next().is_some_and(|body| body.contains(name)));
        self.locals.extend(["_1", "it"]);
        let parameters = match self.eat("|") {
            true => self.parameters_until("|")?,
            false => implicit.map(|name| Parameter::new(Node::local(name), Takes::One)).into_iter().collect(),
        };
        let body =
            if is_braced { self.statements().and_then(|body| self.expect("}").map(|()| body))? } else { self.body()? };
        arguments.push(Node::Keyword(Some(BLOCK.into()), self.closure(parameters, body).into()));
        Ok(callee.call(arguments).labelled(label::BREAK))
    }

    pub(super) fn ruby_term(&mut self) -> Parsed {
        let mut node = self.ruby_primary()?;
        loop {
            self.grow()?;
            if self.take("[") {
                let mut keys = self.items_until("]")?;
                node = match &node {
                    Node::Variable(name) if &**name == "Dir" => node.member("glob").call([Node::List(keys)]),
                    _ if keys.len() == 1 && !matches!(keys[0], Node::Call(..)) || self.sees("= ") => {
                        node.index(keys.pop().unwrap_or(Node::NIL))
                    }
                    _ => call("part", [node].into_iter().chain(keys).collect::<Vec<_>>()),
                };
            } else if !self.rest().trim_start().starts_with("..")
                && (self.take("::") || self.take("&.") || self.eat_across_lines("."))
            {
                let (name, changes) = self.method_name();
                let name = name.to_owned();
                node = match name.as_str() {
                    _ if name.starts_with(char::is_uppercase) || self.rest().starts_with(" = ") => node.member(&name),
                    "new" | "call" => self.ruby_call(node)?,
                    _ if changes && node.is_plain_place() => node.clone().assign(self.ruby_call(node.member(&name))?),
                    _ => self.ruby_call(node.member(&name))?,
                };
            } else {
                return Ok(node);
            }
        }
    }

    fn pattern(&mut self) -> Parsed {
        Ok(call("Regexp", [self.quoted(Quoting::Pattern)?, Node::text(self.word())]))
    }

    fn ruby_primary(&mut self) -> Parsed {
        self.skip();
        let first = self.rest().chars().next().ok_or(Failure::Syntax)?;
        match first {
            '0'..='9' => return Ok(self.number()),
            '\'' => return self.quoted(Quoting::Plain),
            '"' => return self.quoted(Quoting::Interpolated),
            '`' => return Ok(call("readpipe", [self.quoted(Quoting::Interpolated)?])),
            '/' => return self.pattern(),
            _ if is_word(first) => return self.ruby_word(),
            _ => self.at += first.len_utf8(),
        }
        Ok(match first {
            '(' => self.statements().and_then(|body| self.expect(")").map(|()| body))?,
            '[' => Node::List(self.items_until("]")?),
            '{' => hash(self.items_until("}")?),
            ':' if self.take(":") => self.ruby_word()?,
            ':' => Node::text(self.method_name().0),
            '<' if self.take("<") => self.here_document()?,
            '@' => Node::variable(&format!("@{}", self.word())),
            '$' => match self.word() {
                "_" => special("topic"),
                "0" | "PROGRAM_NAME" => Node::variable("__file__"),
                "stdin" | "stdout" => {
                    Node::variable(if self.code[..self.at].ends_with('n') { "STDIN" } else { "STDOUT" })
                }
                "" if self.take("$") => Node::native("noise", []),
                "" => (self.take_while(|c| "?!.~&:,;/\\".contains(c)), Node::UNKNOWN).1,
                name if name.starts_with(|c: char| c.is_ascii_digit()) => special("groups").index(Node::text(name)),
                name => Node::variable(&format!("${name}")),
            },
            '%' => match self.word() {
                "w" | "i" => self.words()?,
                "W" => {
                    let text = self.delimited()?;
                    Node::List(
                        text.split_whitespace()
                            .map(|word| self.string(word, Quoting::Interpolated))
                            .collect::<Parsed<_>>()?,
                    )
                }
                "q" => self.quoted(Quoting::Plain)?,
                "x" => call("readpipe", [self.quoted(Quoting::Interpolated)?]),
                "r" => self.pattern()?,
                _ => self.quoted(Quoting::Interpolated)?,
            },
            _ => return Err(Failure::Syntax),
        })
    }

    fn ruby_word(&mut self) -> Parsed {
        let start = self.at;
        let word = self.word();
        if let Some(node) = self.ruby_keyword(word)? {
            return Ok(node);
        }
        let after = self.rest().trim_start_matches(' ');
        let is_assigned =
            after.starts_with("||=") || after.strip_prefix('=').is_some_and(|rest| !rest.starts_with(['=', '~', '>']));
        if is_assigned && self.locals.insert(word) {
            return Ok(if after.starts_with('=') { Node::local(word) } else { Node::Hoisted(word.into()) });
        }
        if (self.locals.contains(word) || word.starts_with(char::is_uppercase) || !word.is_ascii())
            && !self.rest().starts_with('(')
        {
            return Ok(Node::variable(word));
        }
        self.at = start;
        let callee = Node::variable(self.method_name().0);
        self.ruby_call(callee)
    }
}
