//! Expressions and targets.

use ruff_python_ast::{self as ast, Expr};

use super::Lowering;
use crate::effects::script::syntax::{collected, literal};
use crate::effects::script::tree::{BASE, Node, Role};
use crate::effects::script::value::Shape;

impl Lowering {
    pub(super) fn optional(&mut self, expression: Option<&Expr>) -> Node {
        expression.map_or(Node::NIL, |expression| self.expression(expression))
    }

    fn all(&mut self, expressions: &[Expr]) -> Vec<Node> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    pub(super) fn expression(&mut self, expression: &Expr) -> Node {
        if !self.depth.enter() {
            return Node::NIL;
        }
        let node = self.any_expression(expression);
        self.depth.leave(node)
    }

    fn any_expression(&mut self, expression: &Expr) -> Node {
        match expression {
            Expr::Name(name) => Node::variable(&name.id),
            Expr::StringLiteral(it) => literal(it.value.to_str()),
            Expr::BytesLiteral(it) => literal(&String::from_utf8_lossy(&it.value.bytes().collect::<Vec<u8>>())),
            Expr::NumberLiteral(it) => Node::number(match &it.value {
                ast::Number::Int(number) => number.as_i64().map_or(f64::NAN, |number| number as f64),
                ast::Number::Float(number) => *number,
                ast::Number::Complex { .. } => f64::NAN,
            }),
            Expr::BooleanLiteral(it) => Node::boolean(it.value),
            Expr::NoneLiteral(_) => Node::NIL,
            Expr::FString(it) => {
                let part = |part: &ast::FStringPart| match part {
                    ast::FStringPart::Literal(text) => literal(&text.value),
                    ast::FStringPart::FString(it) => self.interpolated(&it.elements),
                };
                Node::Template(it.value.iter().map(part).collect())
            }
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => Node::List(self.all(elts)),
            Expr::Dict(it) => {
                let entry = |item: &ast::DictItem| {
                    (item.key.as_ref().map(|key| self.expression(key)), self.expression(&item.value))
                };
                Node::Map(Shape::Dict, it.items.iter().map(entry).collect())
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                collected(self.expression(elt), |add| self.clauses(generators, add))
            }
            Expr::DictComp(it) => {
                let pair = Node::List(vec![self.optional(it.key.as_deref()), self.expression(&it.value)]);
                Node::variable("__pairs__").call([collected(pair, |add| self.clauses(&it.generators, add))])
            }
            Expr::Starred(it) => self.expression(&it.value).spread(),
            Expr::Attribute(it) => self.attribute(it),
            Expr::Subscript(it) => match &*it.slice {
                Expr::Slice(slice) => {
                    let bounds = [&slice.lower, &slice.upper, &slice.step].map(|bound| self.optional(bound.as_deref()));
                    Node::native("slice", [self.expression(&it.value)].into_iter().chain(bounds).collect::<Vec<_>>())
                }
                key => self.expression(&it.value).index(self.expression(key)),
            },
            Expr::Call(call) => {
                let mut arguments = self.all(&call.arguments.args);
                for keyword in &call.arguments.keywords {
                    let name = keyword.arg.as_ref().map(|name| name.as_str().into());
                    arguments.push(Node::Keyword(name, self.expression(&keyword.value).into()));
                }
                self.expression(&call.func).call(arguments)
            }
            Expr::Lambda(it) => {
                self.function(it.parameters.as_deref(), Role::Plain, |this| this.expression(&it.body).returned()).into()
            }
            Expr::BinOp(it) => self.expression(&it.left).binary(it.op.as_str(), self.expression(&it.right)),
            Expr::BoolOp(it) => self
                .all(&it.values)
                .into_iter()
                .reduce(|all, next| all.binary(it.op.as_str(), next))
                .unwrap_or(Node::NIL),
            Expr::Compare(it) => match (&*it.ops, &*it.comparators) {
                ([operator], [right]) => self.expression(&it.left).binary(operator.as_str(), self.expression(right)),
                (operators, others) => {
                    // Each operand but the first is kept for the comparison after it.
                    let first = Node::local("<operand>").assign(self.expression(&it.left));
                    let compare = |(operator, right): (&ast::CmpOp, Node)| {
                        Node::variable("<operand>").binary(operator.as_str(), Node::local("<operand>").assign(right))
                    };
                    let tests = operators.iter().zip(self.all(others)).map(compare).collect();
                    Node::Block(vec![first, Node::variable("all").call([Node::List(tests)])])
                }
            },
            Expr::UnaryOp(it) => match it.op {
                ast::UnaryOp::Not => self.expression(&it.operand).negated(),
                ast::UnaryOp::Invert => Node::opaque([self.expression(&it.operand)]),
                sign => Node::number(0.0).binary(sign.as_str(), self.expression(&it.operand)),
            },
            Expr::If(it) => self.expression(&it.test).choose(self.expression(&it.body), self.expression(&it.orelse)),
            Expr::Named(it) => self.expression_into(&it.target, &it.value),
            Expr::Await(it) => self.expression(&it.value),
            Expr::Yield(it) => {
                self.function.yields = true;
                Node::Yield(self.optional(it.value.as_deref()).into())
            }
            Expr::YieldFrom(it) => {
                self.function.yields = true;
                self.expression(&it.value).each(Node::local("<item>"), Node::Yield(Node::variable("<item>").into()))
            }
            Expr::TString(_) | Expr::EllipsisLiteral(_) | Expr::Slice(_) | Expr::IpyEscapeCommand(_) => Node::UNKNOWN,
        }
    }

    fn attribute(&mut self, it: &ast::ExprAttribute) -> Node {
        let is_named = |expression: &Expr, name: &str| expression.as_name_expr().is_some_and(|it| it.id == name);
        match (&*it.value, &self.function.first_parameter) {
            (object, _) if self.dialect.library && is_named(object, "native") => Node::primitive(&it.attr),
            (Expr::Call(call), Some(this)) if is_named(&call.func, "super") => {
                Node::native("inherited", [Node::variable(BASE), Node::variable(this), Node::text(&it.attr)])
            }
            (object, _) => self.expression(object).member(&it.attr),
        }
    }

    fn interpolated(&mut self, elements: &ast::InterpolatedStringElements) -> Node {
        let part = |element: &ast::InterpolatedStringElement| match element {
            ast::InterpolatedStringElement::Literal(text) => literal(&text.value),
            ast::InterpolatedStringElement::Interpolation(it) => {
                match (self.expression(&it.expression), &it.format_spec) {
                    (value, _) if it.conversion == ast::ConversionFlag::Repr => Node::variable("repr").call([value]),
                    (value, Some(format)) => {
                        Node::native("pad", [Node::Template(vec![value]), self.interpolated(&format.elements)])
                    }
                    (value, None) => value,
                }
            }
        };
        Node::Template(elements.iter().map(part).collect())
    }

    /// The loops and conditions of a comprehension, around `body`.
    fn clauses(&mut self, clauses: &[ast::Comprehension], body: Node) -> Node {
        clauses.iter().rfold(body, |body, clause| {
            let body = clause.ifs.iter().rfold(body, |body, test| self.expression(test).choose(body, Node::NIL));
            self.expression(&clause.iter).each(self.target(&clause.target), body)
        })
    }

    pub(super) fn target(&mut self, target: &Expr) -> Node {
        match target {
            Expr::Name(name) => self.name(&name.id),
            Expr::Starred(it) => self.target(&it.value).spread(),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                Node::List(elts.iter().map(|target| self.target(target)).collect())
            }
            _ => self.expression(target),
        }
    }

    pub(super) fn expression_into(&mut self, target: &Expr, value: &Expr) -> Node {
        let value = self.expression(value);
        self.assignment(target, value)
    }

    pub(super) fn assignment(&mut self, target: &Expr, value: Node) -> Node {
        match target.as_subscript_expr().and_then(|it| Some((&it.value, it.slice.as_slice_expr()?))) {
            Some((list, slice)) => {
                let [start, end] = [&slice.lower, &slice.upper].map(|bound| self.optional(bound.as_deref()));
                Node::native("splice", [self.expression(list), start, end, value])
            }
            None => self.target(target).assign(value),
        }
    }

    pub(super) fn deletion(&mut self, target: &Expr) -> Node {
        match target {
            Expr::Subscript(it) if it.slice.is_slice_expr() => self.assignment(target, Node::NIL),
            Expr::Subscript(it) => Node::native("delete", [self.expression(&it.value), self.expression(&it.slice)]),
            _ => Node::NIL,
        }
    }
}
