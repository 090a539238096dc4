//! `awk`'s programs. Statements and expressions share one tree.

use crate::effects::limits;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Text(String),
    Regex(String),
    Name(String),
    /// An operator, a keyword or a function, with its operands.
    Apply(String, Vec<Node>),
}

const OPERATORS: [&str; 15] =
    ["&&", "||", "==", "!=", "<=", ">=", ">>", "!~", "++", "--", "+=", "-=", "*=", "/=", "%="];
/// From loosest to tightest. The empty operator is concatenation.
const LEVELS: [&[&str]; 10] = [
    &["=", "+=", "-=", "*=", "/=", "%="],
    &["?"],
    &["||"],
    &["&&"],
    &["in"],
    &["~", "!~"],
    &["<", "<=", "==", "!=", ">", ">=", "|"],
    &[""],
    &["+", "-"],
    &["*", "/", "%", "^"],
];

/// Each rule as its pattern and its action. `None` if the guard cannot read the program.
pub(super) fn program(text: &str) -> Option<Vec<(Node, Node)>> {
    let (mut parser, mut rules) = (Parser { rest: text, depth: 0, in_print: false }, Vec::new());
    while !parser.skip_ends().peek().is_empty() {
        let pattern = if parser.peek() == "{" { Node::Text("1".into()) } else { parser.expression(0)? };
        let pattern = if parser.take(",") { apply("range", vec![pattern, parser.expression(0)?]) } else { pattern };
        rules.push((pattern, if parser.peek() == "{" { parser.statement()? } else { apply("print", Vec::new()) }));
    }
    Some(rules)
}

fn apply(name: &str, operands: Vec<Node>) -> Node {
    Node::Apply(name.to_owned(), operands)
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    /// There `>` and `|` redirect.
    in_print: bool,
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> &'a str {
        self.rest =
            self.rest.trim_start_matches([' ', '\t', '\r']).trim_start_matches("\\\n").trim_start_matches([' ', '\t']);
        if self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|c| c != '\n');
        }
        let word =
            self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.').unwrap_or(self.rest.len());
        let symbol = OPERATORS.iter().find(|operator| self.rest.starts_with(**operator)).map(|operator| operator.len());
        &self.rest[..symbol.unwrap_or(word.max(self.rest.chars().next().map_or(0, char::len_utf8)))]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    fn take(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    fn skip_ends(&mut self) -> &mut Self {
        while self.take(";") || self.take("\n") {}
        self
    }

    /// Counts a level of the tree, so that neither parsing nor evaluating can overflow the stack.
    fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        self.depth += 1;
        let node = (self.depth < limits::NESTING / 8).then(|| work(self))?;
        self.depth -= 1;
        node
    }

    fn statement(&mut self) -> Option<Node> {
        self.skip_ends().deeper(|parser| {
            let (keyword, mut parts) = (parser.peek(), Vec::new());
            if !matches!(
                keyword,
                "{" | "if" | "while" | "for" | "print" | "printf" | "next" | "exit" | "delete" | "break" | "continue"
            ) {
                return parser.expression(0);
            }
            match parser.next() {
                "{" => {
                    while !parser.skip_ends().take("}") {
                        parts.push(parser.statement()?);
                    }
                }
                "if" | "while" | "for" => {
                    parser.take("(").then_some(())?;
                    while !parser.skip_ends().take(")") {
                        parts.push(parser.expression(0)?);
                    }
                    parts.push(parser.statement()?);
                    if keyword == "if" && parser.skip_ends().take("else") {
                        parts.push(parser.statement()?);
                    }
                }
                _ => {
                    parser.in_print = true;
                    parts = parser.list(&["", ";", "\n", "}", ">", ">>", "|"])?;
                    if let [Node::Apply(name, inner)] = &parts[..]
                        && name == "("
                    {
                        parts = inner.clone();
                    }
                    let redirection = [">", ">>", "|"].into_iter().find(|operator| parser.take(operator));
                    let target = redirection.map(|_| parser.expression(7));
                    parser.in_print = false;
                    if let Some((operator, target)) = redirection.zip(target) {
                        return Some(apply(&format!("to{operator}"), vec![apply(keyword, parts), target?]));
                    }
                }
            }
            Some(apply(keyword, parts))
        })
    }

    fn list(&mut self, ends: &[&str]) -> Option<Vec<Node>> {
        let mut items = Vec::new();
        while !ends.contains(&self.peek()) {
            items.push(self.expression(0)?);
            _ = self.take(",") && self.take("\n");
        }
        Some(items)
    }

    fn enclosed(&mut self, end: &str) -> Option<Vec<Node>> {
        let outer = std::mem::replace(&mut self.in_print, false);
        let items = self.list(&[end]);
        self.in_print = outer;
        items.filter(|_| self.take(end))
    }

    fn expression(&mut self, level: usize) -> Option<Node> {
        let Some(operators) = LEVELS.get(level) else { return self.deeper(Self::operand) };
        let mut left = self.expression(level + 1)?;
        for _ in 0..limits::NESTING / 8 {
            let token = self.peek();
            let starts_operand = token != "in"
                && token != "else"
                && token.starts_with(|c: char| c.is_alphanumeric() || "\"$(_".contains(c));
            let operator = match operators.iter().find(|operator| **operator == token) {
                _ if operators == &[""] && starts_operand => "",
                Some(&(">" | "|")) if self.in_print => return Some(left),
                Some(operator) if !operator.is_empty() => self.next(),
                _ => return Some(left),
            };
            _ = matches!(operator, "&&" | "||") && self.take("\n");
            let mut parts =
                vec![left, self.deeper(|parser| parser.expression(if level < 2 { level } else { level + 1 }))?];
            if operator == "?" {
                parts.push(self.take(":").then(|| self.deeper(|parser| parser.expression(level)))??);
            }
            left = apply(operator, parts);
        }
        None
    }

    fn delimited(&mut self, end: char) -> Option<&'a str> {
        let mut escaped = false;
        let length = self.rest.find(|c| {
            !std::mem::replace(&mut escaped, false) && {
                escaped = c == '\\';
                c == end
            }
        })?;
        let (text, rest) = self.rest.split_at(length);
        self.rest = &rest[1..];
        Some(text)
    }

    fn operand(&mut self) -> Option<Node> {
        let node = match self.next() {
            "\"" => Node::Text(crate::effects::programs::unescape(self.delimited('"')?)),
            "/" => Node::Regex(self.delimited('/')?.to_owned()),
            "(" => apply("(", self.enclosed(")")?),
            prefix @ ("$" | "!") => apply(prefix, vec![self.deeper(Self::operand)?]),
            sign @ ("-" | "+") => apply(sign, vec![Node::Text("0".into()), self.deeper(Self::operand)?]),
            step @ ("++" | "--") => {
                apply(&format!("{}=", &step[1..]), vec![self.deeper(Self::operand)?, Node::Text("1".into())])
            }
            number if number.starts_with(|c: char| c.is_ascii_digit() || crate::hole::is_hole(c)) => {
                Node::Text(number.to_owned())
            }
            "function" => return None,
            name if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') => return None,
            name if self.rest.starts_with('(') && self.take("(") => apply(&format!("{name}()"), self.enclosed(")")?),
            name if self.take("[") => apply("[", [vec![Node::Text(name.to_owned())], self.enclosed("]")?].concat()),
            name => Node::Name(name.to_owned()),
        };
        Some(match ["++", "--"].into_iter().find(|step| self.take(step)) {
            Some(step) => apply(step, vec![node]),
            None => node,
        })
    }
}
