//! Text → the one tree.

mod idioms;
mod javascript;
mod nesting;
mod python;

use super::tree::{Dialect, Language, Node};
use crate::hole;

/// Stack for the parsers, which cannot be stopped once they run: so much for each byte of code, within bounds.
/// Only the part that is used takes memory.
const STACK_PER_BYTE: usize = 16 << 10;
const STACK: std::ops::RangeInclusive<usize> = 1 << 20..=128 << 20;
/// Nodes inside each other, where each operator of a chain counts as one.
const TREE_DEPTH: usize = 5000;
/// A name that stands for a hole while the code is parsed.
const HOLE_NAMES: [(char, &str); 2] = [(hole::ANY, "\u{A66E}"), (hole::NAME, "\u{A66D}")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grammar {
    JavaScript,
    TypeScript,
    Python,
    Perl,
    Ruby,
}

impl Grammar {
    pub fn of_file(language: Language, name: &str) -> Self {
        match language {
            Language::JavaScript if name.ends_with("ts") || name.ends_with(".tsx") => Self::TypeScript,
            Language::JavaScript => Self::JavaScript,
            Language::Python => Self::Python,
            Language::Perl => Self::Perl,
            Language::Ruby => Self::Ruby,
        }
    }

    pub fn language(self) -> Language {
        match self {
            Self::JavaScript | Self::TypeScript => Language::JavaScript,
            Self::Python => Language::Python,
            Self::Perl => Language::Perl,
            Self::Ruby => Language::Ruby,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    Syntax,
    TooDeep,
}

pub(super) fn parse(code: &str, grammar: Grammar, library: bool) -> Result<Node, Failure> {
    let code = code.strip_prefix('\u{FEFF}').unwrap_or(code);
    // A hole outside a string must still parse, so it becomes a letter, and a name with it is an unknown variable.
    let named = (!hole::is_known(code))
        .then(|| HOLE_NAMES.iter().fold(code.to_owned(), |code, (hole, name)| code.replace(*hole, name)));
    let code = named.as_deref().unwrap_or(code);
    let dialect = Dialect { language: grammar.language(), library };
    let stack =
        if library { *STACK.start() } else { (code.len() * STACK_PER_BYTE).clamp(*STACK.start(), *STACK.end()) };
    stacker::maybe_grow(stack, stack, || match grammar {
        Grammar::Perl | Grammar::Ruby => idioms::lower(code, dialect),
        _ if !library && nesting::is_too_deep(code, grammar) => Err(Failure::TooDeep),
        Grammar::Python => python::lower(code, dialect),
        Grammar::JavaScript | Grammar::TypeScript => javascript::lower(code, grammar, dialect),
    })
}

/// A string literal, with its holes back in place.
fn literal(text: &str) -> Node {
    if text.is_ascii() {
        return Node::text(text);
    }
    Node::text(&HOLE_NAMES.iter().fold(text.to_owned(), |text, (hole, name)| text.replace(name, &hole.to_string())))
}

/// How deep a lowering is, and whether it has been too deep.
#[derive(Default)]
struct Depth {
    now: usize,
    exceeded: bool,
}

impl Depth {
    /// On `true` the caller goes on, and then calls [`Self::leave`].
    fn enter(&mut self) -> bool {
        self.exceeded |= self.now >= TREE_DEPTH;
        self.now += usize::from(!self.exceeded);
        !self.exceeded
    }

    fn leave(&mut self, node: Node) -> Node {
        self.now -= 1;
        node
    }

    fn checked(&self, tree: Node) -> Result<Node, Failure> {
        if self.exceeded { Err(Failure::TooDeep) } else { Ok(tree) }
    }
}

/// A list that `rounds` fills, given the node that adds `item` to it.
fn collected(item: Node, rounds: impl FnOnce(Node) -> Node) -> Node {
    const LIST: &str = "<list>";
    let add = Node::native("push", [Node::variable(LIST), item]);
    Node::Block(vec![Node::local(LIST).assign(Node::List(Vec::new())), rounds(add), Node::variable(LIST)]).scoped()
}
