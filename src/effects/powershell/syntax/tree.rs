//! The syntax tree. Runs of operators and of member accesses are flat, so its depth is bounded by real nesting.

use std::ops::Range;
use std::rc::Rc;

/// A script, a function body or a `{ }` literal.
#[derive(Debug, Default)]
pub struct Block {
    pub parameters: Vec<Parameter>,
    /// Declared with `[CmdletBinding()]` or `[Parameter()]`, so it takes `-WhatIf` and the common parameters.
    pub advanced: bool,
    pub begin: Vec<Statement>,
    pub process: Option<Vec<Statement>>,
    pub end: Vec<Statement>,
    pub source: Rc<str>,
    pub span: Range<usize>,
}

impl Block {
    pub fn text(&self) -> &str {
        &self.source[self.span.clone()]
    }
}

/// Names of variables, parameters, members and types are kept in lower case, as PowerShell ignores case.
#[derive(Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub aliases: Vec<String>,
    pub kind: Option<String>,
    pub default: Option<Expr>,
    pub position: Option<usize>,
    pub from_pipeline: bool,
    pub from_property: bool,
    pub takes_rest: bool,
}

#[derive(Debug)]
pub enum Statement {
    Pipeline(Vec<Stage>),
    /// Pipelines joined by `&&` (true) or `||` (false).
    Chain(Box<Statement>, Vec<(bool, Statement)>),
    Background(Box<Statement>),
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Box<Statement>,
    },
    If {
        clauses: Vec<(Statement, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    Loop(Box<Loop>),
    Foreach {
        label: Option<String>,
        variable: String,
        source: Box<Statement>,
        body: Vec<Statement>,
    },
    Switch(Box<Switch>),
    Try {
        body: Vec<Statement>,
        catches: Vec<Vec<Statement>>,
        finally: Vec<Statement>,
    },
    Trap(Vec<Statement>),
    Function(String, Rc<Block>),
    Class(Rc<Class>),
    Jump(Jump, Option<Box<Statement>>),
    Break(Option<String>),
    Continue(Option<String>),
    /// `using`, `enum` and the like, which do nothing to files.
    Declaration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    Return,
    Throw,
    Exit,
}

/// `for`, `while`, `do … while` and `do … until`.
#[derive(Debug, Default)]
pub struct Loop {
    pub label: Option<String>,
    pub start: Option<Statement>,
    pub condition: Option<Statement>,
    pub step: Option<Statement>,
    pub body: Vec<Statement>,
    pub body_first: bool,
    pub until: bool,
}

#[derive(Debug)]
pub struct Switch {
    pub label: Option<String>,
    pub comparison: Operator,
    pub from_file: bool,
    pub subject: Statement,
    pub clauses: Vec<(Expr, Vec<Statement>)>,
    pub default: Vec<Statement>,
}

#[derive(Debug, Default)]
pub struct Class {
    pub name: String,
    pub properties: Vec<(String, Option<Expr>)>,
    /// Constructors carry the name of the class.
    pub methods: Vec<(String, Rc<Block>)>,
}

#[derive(Debug)]
pub struct Stage {
    pub action: Action,
    pub redirections: Vec<Redirection>,
}

#[derive(Debug)]
pub enum Action {
    Value(Expr),
    Command(Command),
}

#[derive(Debug)]
pub struct Command {
    pub name: Expr,
    /// Run with `.`, in the caller's scope.
    pub dotted: bool,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub enum Argument {
    /// `-Name` or `-Name:value`, with the name as written.
    Named(String, Option<Expr>),
    /// An unquoted word, which a native program on Unix gets with `~` and wildcards expanded.
    Bare(Expr),
    Value(Expr),
    Splat(String),
    /// The rest of the line after `--%`.
    Verbatim(String),
}

#[derive(Debug)]
pub struct Redirection {
    /// Whether it takes the output stream, rather than only errors, warnings and the like.
    pub output: bool,
    pub append: bool,
    pub target: Expr,
}

#[derive(Debug)]
pub enum Expr {
    Text(String),
    Number(f64),
    Interpolated(Vec<Expr>),
    Variable(String),
    Type(String),
    Block(Rc<Block>),
    List(Vec<Expr>),
    Table(Vec<(Expr, Statement)>),
    /// `( )`
    Group(Box<Statement>),
    /// `$( )`
    Output(Vec<Statement>),
    /// `@( )`
    Array(Vec<Statement>),
    Cast(String, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Step {
        target: Box<Expr>,
        by: f64,
        yields_old: bool,
    },
    /// Applied from left to right.
    Binary(Box<Expr>, Vec<(Operator, Expr)>),
    Ternary(Box<[Expr; 3]>),
    Access(Box<Expr>, Vec<Access>),
}

#[derive(Debug)]
pub enum Access {
    Index(Expr),
    Member { name: Expr, is_static: bool, arguments: Option<Vec<Expr>> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Not,
    Negate,
    Plus,
    Complement,
    Join,
    Split,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operator {
    pub kind: Binary,
    pub negated: bool,
    pub case_sensitive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    And,
    Or,
    Xor,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    Less,
    Greater,
    Like,
    Match,
    Contains,
    In,
    Is,
    As,
    Replace,
    Split,
    Join,
    Coalesce,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Format,
    Range,
}

impl From<Binary> for Operator {
    fn from(kind: Binary) -> Self {
        Self { kind, negated: false, case_sensitive: false }
    }
}

impl Operator {
    /// The operator written `-name`, given in lower case.
    pub fn named(name: &str) -> Option<Self> {
        Self::plain(name).or_else(|| {
            let operator = Self::plain(name.strip_prefix(['c', 'i'])?)?;
            Some(Self { case_sensitive: name.starts_with('c'), ..operator })
        })
    }

    fn plain(name: &str) -> Option<Self> {
        let kind = match name {
            "and" => Binary::And,
            "or" => Binary::Or,
            "xor" => Binary::Xor,
            "band" => Binary::BitAnd,
            "bor" => Binary::BitOr,
            "bxor" => Binary::BitXor,
            "shl" => Binary::ShiftLeft,
            "shr" => Binary::ShiftRight,
            "eq" | "ne" => Binary::Equal,
            "lt" | "ge" => Binary::Less,
            "gt" | "le" => Binary::Greater,
            "like" | "notlike" => Binary::Like,
            "match" | "notmatch" => Binary::Match,
            "contains" | "notcontains" => Binary::Contains,
            "in" | "notin" => Binary::In,
            "is" | "isnot" => Binary::Is,
            "as" => Binary::As,
            "replace" => Binary::Replace,
            "split" => Binary::Split,
            "join" => Binary::Join,
            "f" => Binary::Format,
            _ => return None,
        };
        Some(Self { negated: name.contains("not") || matches!(name, "ne" | "ge" | "le"), ..kind.into() })
    }

    pub(super) fn precedence(self) -> u8 {
        match self.kind {
            Binary::And | Binary::Or | Binary::Xor => 1,
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => 2,
            Binary::Coalesce => 4,
            Binary::Add | Binary::Subtract => 5,
            Binary::Multiply | Binary::Divide | Binary::Remainder => 6,
            Binary::Format => 7,
            Binary::Range => 8,
            _ => 3,
        }
    }
}
