//! Perl's statements. A node that gives a list is wrapped in [`Node::Spread`], so that lists flatten.

use super::{Failure, Parsed, Parser, call, special};
use crate::effects::script::tree::{Node, Parameter, Takes, label};

/// Functions that give all their items at once, where Perl gives one for each round of a `while`.
const ITERATORS: [&str; 4] = ["readline", "readdir", "glob", "each"];

fn is_iterator(node: &Node) -> bool {
    matches!(node, Node::Call(callee, _) if matches!(&**callee, Node::Variable(name) if ITERATORS.contains(&&**name)))
}

/// `node` where one value is wanted.
pub(super) fn scalar(node: Node) -> Node {
    match node {
        Node::Spread(list) if is_iterator(&list) => list.index(Node::number(0.0)),
        Node::Spread(list) if matches!(*list, Node::Variable(_)) => Node::native("length", [*list]),
        Node::Spread(list) => *list,
        _ => node,
    }
}

pub(super) fn assignment(target: Node, value: Node) -> Node {
    match target {
        Node::Spread(list) => match &*list {
            Node::Variable(name) | Node::Local(name) if name.starts_with('%') => list.assign(call("pairs", [value])),
            _ => list.assign(Node::List(vec![value])),
        },
        _ => target.assign(scalar(value)),
    }
}

/// The caller labels it for `break`.
pub(super) fn while_loop(test: Node, body: Node, step: Node) -> Node {
    match test {
        Node::Spread(source) if is_iterator(&source) => source.each(special("topic"), body),
        Node::Assign(target, value) => match *value {
            Node::Index(source, _) if is_iterator(&source) => source.each(*target, body),
            Node::List(mut values) if matches!(values.as_slice(), [Node::Spread(source)] if is_iterator(source)) => {
                values.remove(0).each(*target, body)
            }
            value => target.assign(value).repeat(body, step),
        },
        _ => test.repeat(body, step),
    }
}

impl Parser<'_> {
    pub(super) fn perl_block(&mut self) -> Parsed {
        self.expect("{")?;
        let body = self.statements()?;
        self.expect("}").map(|()| body.scoped())
    }

    fn condition(&mut self) -> Parsed {
        self.expect("(")?;
        let test = if self.sees(")") { Node::boolean(true) } else { self.expression(1)? };
        self.expect(")").map(|()| test)
    }

    pub(super) fn perl_statement(&mut self) -> Parsed {
        if self.at == 0 && self.take("=") {
            self.at += self.rest().find("\n=cut").map_or(self.rest().len(), |end| end + "\n=cut".len());
            return Ok(Node::NIL);
        }
        let start = self.at;
        let word = self.word();
        match word {
            "" if self.sees("{") => return Ok(self.perl_block()?.labelled(label::BREAK | label::CONTINUE)),
            "BEGIN" | "END" => return self.perl_block(),
            "use" if self.eat("constant") => {
                let values = if self.eat("{") { self.items_until("}")? } else { self.items()? };
                return Ok(Node::native("import_all", [call("pairs", values)]));
            }
            "use" | "no" | "package" | "require" => {
                self.take_while(|character| !matches!(character, ';' | '}'));
                return Ok(Node::NIL);
            }
            "sub" if !self.sees("{") => return Ok(Node::Hoisted(self.word().into()).assign(self.perl_function()?)),
            "if" => return self.branches(false),
            "unless" => return self.branches(true),
            "while" | "until" => {
                let test = if word == "until" { self.condition()?.negated() } else { self.condition()? };
                let body = self.perl_block()?;
                let step = if self.eat("continue") { self.perl_block()? } else { Node::NIL };
                return Ok(while_loop(test, body, step).labelled(label::BREAK));
            }
            "for" | "foreach" => return Ok(self.for_loop()?.scoped().labelled(label::BREAK)),
            _ if !word.is_empty() && self.rest().starts_with(": ") => return self.expect(":").map(|()| Node::NIL),
            _ => self.at = start,
        }
        let mut parts =
            self.row(|this| if this.at == start || this.eat(",") { this.expression(1).map(Some) } else { Ok(None) })?;
        let statement = if parts.len() == 1 { parts.remove(0) } else { Node::Block(parts) };
        let statement = self.modified(statement)?;
        if self.sees(";") || self.sees("}") || self.rest().is_empty() { Ok(statement) } else { Err(Failure::Syntax) }
    }

    fn branches(&mut self, is_negated: bool) -> Parsed {
        let (test, then) = (self.condition()?, self.perl_block()?);
        let otherwise = if self.eat("elsif") {
            self.nested(|this| this.branches(false))?
        } else if self.eat("else") {
            self.perl_block()?
        } else {
            Node::NIL
        };
        Ok(if is_negated { test.negated() } else { test }.choose(then, otherwise))
    }

    fn for_loop(&mut self) -> Parsed {
        let mut target = special("topic");
        if !self.sees("(") {
            self.eat("my");
            self.expect("$")?;
            target = Node::local(&format!("${}", self.word()));
        }
        self.expect("(")?;
        let items = self.items()?;
        if !self.eat(";") {
            self.expect(")")?;
            return Ok(Node::List(items).each(target, self.perl_block()?));
        }
        let test = if self.sees(";") { Node::boolean(true) } else { self.expression(1)? };
        self.expect(";")?;
        let step = Node::Block(self.items_until(")")?);
        Ok(Node::Block(vec![Node::Block(items), test.repeat(self.perl_block()?, step)]))
    }

    /// What follows `sub` and its name.
    pub(super) fn perl_function(&mut self) -> Parsed {
        let signature = if self.sees("(") { self.delimited()? } else { "" };
        let names = signature.split(',').map(str::trim).filter(|name| name.contains(char::is_alphabetic));
        let mut parameters: Vec<Parameter> = names
            .map(|name| Parameter::new(Node::local(name), if name.starts_with('@') { Takes::Rest } else { Takes::One }))
            .collect();
        parameters.push(Parameter::new(Node::local("@_"), Takes::Rest));
        self.function(parameters, |this| {
            // A body that does not parse matters only if the function is called.
            this.skip();
            let before = (this.at, this.skipped, this.height);
            match this.perl_block() {
                Err(Failure::Syntax) => {
                    (this.at, this.skipped, this.height) = before;
                    this.delimited().map(|body| Node::native("unparsed", [Node::text(body)]))
                }
                body => body,
            }
        })
    }
}
