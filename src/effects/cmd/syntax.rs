//! cmd's parser. cmd expands `%NAME%` in a line before it parses it, so lines arrive one at a time, already expanded.

use crate::effects::{Machine, limits};

#[derive(Debug)]
pub enum Node {
    /// A command with its carets and redirections taken out, and its quotes left in.
    Command(String, Vec<Redirection>),
    Group(Vec<Node>, Vec<Redirection>),
    Joined(Link, Vec<Node>),
    If(Box<If>),
    For(Box<For>),
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Then,
    Or,
    And,
    Pipe,
}

#[derive(Debug)]
pub struct Redirection {
    pub stream: char,
    pub direction: Direction,
    pub target: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Read,
    Replace,
    Append,
}

#[derive(Debug)]
pub struct If {
    pub negated: bool,
    pub ignore_case: bool,
    pub left: String,
    /// `==`, `equ` and the like, or `exist`, `defined` and `errorlevel`, which have no left side.
    pub operator: String,
    pub right: String,
    pub then: Node,
    pub otherwise: Option<Node>,
}

#[derive(Debug)]
pub struct For {
    /// The letters of its switches, in lower case.
    pub switches: String,
    /// The root of `/r`, or the options of `/f`.
    pub options: String,
    pub variable: char,
    pub set: String,
    pub body: Node,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Error {
    Syntax,
    TooDeep,
}

type Parsed<T> = Result<T, Error>;

/// Reads one statement, which takes more than a line if a bracket is open or a line ends in `^`.
pub fn statement(first_line: &str, next_line: &mut dyn FnMut() -> Option<String>) -> Parsed<Node> {
    let mut parser = Parser { line: first_line.chars().collect(), at: 0, next_line, brackets: 0, depth: 0 };
    parser.joined(Link::Then)
}

pub fn is_delimiter(c: char) -> bool {
    matches!(c, ' ' | '\t' | ',' | ';' | '=' | '\x0b' | '\x0c')
}

/// Splits at delimiters outside quotes, and keeps the quotes. A backslash escapes nothing.
pub fn words(text: &str) -> Vec<&str> {
    let mut quoted = false;
    let splits = |c| {
        quoted ^= c == '"';
        !quoted && is_delimiter(c)
    };
    text.split(splits).filter(|word| !word.is_empty()).collect()
}

pub fn unquote(word: &str) -> String {
    word.replace('"', "")
}

struct Parser<'a> {
    line: Vec<char>,
    at: usize,
    next_line: &'a mut dyn FnMut() -> Option<String>,
    brackets: usize,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&self) -> Option<char> {
        self.line.get(self.at).copied()
    }

    fn sees(&self, text: &str) -> bool {
        text.chars().zip(self.at..).all(|(c, at)| self.line.get(at).is_some_and(|seen| seen.eq_ignore_ascii_case(&c)))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn skip(&mut self, class: impl Fn(char) -> bool) {
        while self.peek().is_some_and(&class) {
            self.at += 1;
        }
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip(is_delimiter);
        let after = self.line.get(self.at + keyword.len());
        after.is_none_or(|&c| is_delimiter(c) || c == '(' || c == '/') && self.eat(keyword)
    }

    fn advance_line(&mut self) -> bool {
        let Some(line) = (self.next_line)() else { return false };
        (self.line, self.at) = (line.chars().collect(), 0);
        true
    }

    fn joined(&mut self, link: Link) -> Parsed<Node> {
        let (symbol, stronger) = match link {
            Link::Then => ("&", Some(Link::Or)),
            Link::Or => ("||", Some(Link::And)),
            Link::And => ("&&", Some(Link::Pipe)),
            Link::Pipe => ("|", None),
        };
        let mut nodes = Vec::new();
        loop {
            nodes.push(match stronger {
                Some(stronger) => self.joined(stronger)?,
                None => self.nested()?,
            });
            self.skip(is_delimiter);
            if link == Link::Pipe && self.sees("||") || !self.eat(symbol) {
                return Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Joined(link, nodes) });
            }
        }
    }

    fn nested(&mut self) -> Parsed<Node> {
        if self.depth > limits::NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let node = Machine::with_stack(|| self.single());
        self.depth -= 1;
        node
    }

    fn single(&mut self) -> Parsed<Node> {
        let mut redirections = Vec::new();
        self.skip(|c| is_delimiter(c) || c == '@');
        while self.redirection(&mut redirections, true)? {
            self.skip(is_delimiter);
        }
        if self.eat("(") {
            self.group(redirections)
        } else if self.eat_keyword("if") {
            self.if_statement()
        } else if self.eat_keyword("for") {
            self.for_statement()
        } else if self.eat_keyword("rem") || self.eat(":") || self.brackets == 0 && self.eat(")") {
            self.at = self.line.len();
            Ok(Node::Group(Vec::new(), Vec::new()))
        } else {
            let mut text = self.text(|_| false);
            while self.redirection(&mut redirections, text.ends_with(|c| is_delimiter(c) || c == '"'))? {
                text += &self.text(|_| false);
            }
            Ok(Node::Command(text, redirections))
        }
    }

    fn group(&mut self, mut redirections: Vec<Redirection>) -> Parsed<Node> {
        let mut nodes = Vec::new();
        self.brackets += 1;
        loop {
            self.skip(is_delimiter);
            if self.eat(")") {
                break;
            } else if self.peek().is_some() {
                nodes.push(self.joined(Link::Then)?);
                if self.peek().is_some_and(|c| c != ')') {
                    return Err(Error::Syntax);
                }
            } else if !self.advance_line() {
                return Err(Error::Syntax);
            }
        }
        self.brackets -= 1;
        self.skip(is_delimiter);
        while self.redirection(&mut redirections, true)? {
            self.skip(is_delimiter);
        }
        Ok(Node::Group(nodes, redirections))
    }

    fn sees_stream_number(&self) -> bool {
        self.peek().is_some_and(|c| c.is_ascii_digit()) && matches!(self.line.get(self.at + 1), Some('<' | '>'))
    }

    /// Text up to an operator, a redirection or a character in `stops`, outside quotes.
    fn text(&mut self, stops: impl Fn(char) -> bool) -> String {
        let (mut text, mut quoted) = (String::new(), false);
        while let Some(c) = self.peek() {
            let numbered = self.sees_stream_number() && text.ends_with(|c| is_delimiter(c) || c == '"');
            if !quoted && (numbered || stops(c) || "&|<>".contains(c) || c == ')' && self.brackets > 0) {
                break;
            }
            self.at += 1;
            if c == '^' && !quoted {
                if self.peek().is_none() && !self.advance_line() {
                    break;
                }
                text.push(self.peek().unwrap_or('\n'));
                self.at = self.line.len().min(self.at + 1);
            } else {
                quoted ^= c == '"';
                text.push(c);
            }
        }
        text
    }

    fn word(&mut self) -> Parsed<String> {
        self.skip(is_delimiter);
        Some(self.text(is_delimiter)).filter(|word| !word.is_empty()).ok_or(Error::Syntax)
    }

    fn redirection(&mut self, redirections: &mut Vec<Redirection>, may_be_numbered: bool) -> Parsed<bool> {
        let number = self.peek().filter(|_| may_be_numbered && self.sees_stream_number());
        self.at += usize::from(number.is_some());
        let symbols = [(">>", Direction::Append), (">", Direction::Replace), ("<", Direction::Read)];
        let Some((_, direction)) = symbols.into_iter().find(|(symbol, _)| self.eat(symbol)) else { return Ok(false) };
        if self.eat("&") {
            self.skip(|c| c.is_ascii_digit());
        } else {
            let stream = number.unwrap_or(if direction == Direction::Read { '0' } else { '1' });
            redirections.push(Redirection { stream, direction, target: self.word()? });
        }
        Ok(true)
    }

    fn if_statement(&mut self) -> Parsed<Node> {
        let ignore_case = self.eat_keyword("/i");
        let negated = self.eat_keyword("not");
        let mut left = self.word()?;
        let operator = if ["exist", "defined", "errorlevel", "cmdextversion"].contains(&&*left.to_lowercase()) {
            std::mem::take(&mut left)
        } else {
            self.skip(|c| c == ' ' || c == '\t');
            if self.eat("==") { "==".to_owned() } else { self.word()? }
        };
        let (operator, right, then) = (operator.to_lowercase(), self.word()?, self.joined(Link::Then)?);
        let otherwise = if self.eat_keyword("else") { Some(self.joined(Link::Then)?) } else { None };
        Ok(Node::If(Box::new(If { negated, ignore_case, left, operator, right, then, otherwise })))
    }

    fn for_statement(&mut self) -> Parsed<Node> {
        let (mut switches, mut options) = (String::new(), String::new());
        let variable = loop {
            let word = self.word()?;
            match word.chars().collect::<Vec<_>>().as_slice() {
                ['%', variable] if self.eat_keyword("in") => break *variable,
                ['/', ..] => switches += &word.replace('/', "").to_lowercase(),
                _ => options += &format!("{word} "),
            }
        };
        options.pop();
        self.skip(is_delimiter);
        if !self.eat("(") {
            return Err(Error::Syntax);
        }
        let mut set = self.text(|c| c == ')');
        while self.peek().is_none() && self.advance_line() {
            set += " ";
            set += &self.text(|c| c == ')');
        }
        if !(self.eat(")") && self.eat_keyword("do")) {
            return Err(Error::Syntax);
        }
        Ok(Node::For(Box::new(For { switches, options, variable, set, body: self.joined(Link::Then)? })))
    }
}
