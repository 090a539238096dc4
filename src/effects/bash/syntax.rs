//! The syntax tree of a shell program.

use std::sync::{Arc, OnceLock};

pub(super) type List = Box<[Statement]>;
pub(super) type Word = Box<[Part]>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub(super) struct Statement {
    pub first: Pipeline,
    pub rest: Box<[(Connector, Pipeline)]>,
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Connector {
    And,
    Or,
}

#[derive(Debug)]
pub(super) struct Pipeline {
    pub negated: bool,
    pub commands: Box<[Command]>,
}

#[derive(Debug)]
pub(super) struct Command {
    pub form: Form,
    pub redirects: Box<[Redirect]>,
}

#[derive(Debug)]
pub(super) enum Form {
    Simple { assignments: Box<[Assignment]>, words: Box<[Word]> },
    Group(List),
    Subshell(List),
    If { branches: Box<[(List, List)]>, otherwise: List },
    While { until: bool, condition: List, body: List },
    For(Box<For>),
    Count(Box<Count>),
    Case { subject: Word, arms: Box<[Arm]> },
    Arithmetic(Word),
    Test(Box<Test>),
    Function(Arc<Function>),
}

impl Form {
    /// Whether its status is simply that of the last command in it.
    pub fn passes_on_status(&self) -> bool {
        matches!(
            self,
            Self::Group(_) | Self::If { .. } | Self::While { .. } | Self::For(_) | Self::Count(_) | Self::Case { .. }
        )
    }
}

/// `for` and `select`.
#[derive(Debug)]
pub(super) struct For {
    pub name: String,
    /// Without `in`, the positional parameters.
    pub words: Option<Box<[Word]>>,
    pub body: List,
}

/// `for ((start; condition; step))`.
#[derive(Debug)]
pub(super) struct Count {
    pub start: Word,
    pub condition: Word,
    pub step: Word,
    pub body: List,
}

#[derive(Debug)]
pub(super) struct Arm {
    pub patterns: Box<[Word]>,
    pub body: List,
    pub end: ArmEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ArmEnd {
    /// `;;`
    Leave,
    /// `;&`
    FallThrough,
    /// `;;&`
    TestNext,
}

#[derive(Debug)]
pub(super) struct Function {
    pub name: String,
    pub body: Command,
    /// The whole definition, for `export -f`.
    pub source: String,
}

/// The inside of `[[ … ]]`.
#[derive(Debug)]
pub(super) enum Test {
    Unary(String, Word),
    Binary(Word, String, Word),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

#[derive(Debug)]
pub(super) struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Assigned,
}

#[derive(Debug)]
pub(super) enum Assigned {
    Word(Word),
    /// Each element, with its `[key]=` if it has one.
    Array(Box<[(Option<Word>, Word)]>),
}

#[derive(Debug)]
pub(super) struct Redirect {
    pub descriptor: u32,
    pub action: Redirection,
}

#[derive(Debug)]
pub(super) enum Redirection {
    /// `>`, and with `forced` `>|`.
    Replace {
        target: Word,
        forced: bool,
    },
    Append(Word),
    /// `<>`
    Update(Word),
    Read(Word),
    /// `>&` or `<&`
    Duplicate(Word),
    HereString(Word),
    /// The text follows the line, so it is filled in later.
    HereDocument {
        text: Arc<OnceLock<String>>,
        expands: bool,
    },
}

#[derive(Debug)]
pub(super) enum Part {
    /// Unquoted: open to brace, tilde and pathname expansion.
    Bare(Box<str>),
    Quoted(Box<str>),
    DoubleQuoted(Word),
    Parameter(Box<Parameter>),
    Command(List),
    /// Bash parses this text only when it runs it.
    Backquoted(Box<str>),
    Arithmetic(Word),
    /// `<(…)` and `>(…)`
    Process {
        list: List,
        reads: bool,
    },
    /// An assignment as an argument of `declare` and its kin.
    Declaration(Box<Assignment>),
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub index: Option<Index>,
    /// `${!name}`
    pub indirect: bool,
    pub operation: Operation,
}

#[derive(Debug)]
pub(super) enum Index {
    /// `[@]`, or with `joined` `[*]`.
    All {
        joined: bool,
    },
    One(Word),
}

#[derive(Debug)]
pub(super) enum Operation {
    Value,
    Length,
    /// `-`, `=`, `?` or `+`; with `or_empty` it follows a colon.
    Default {
        operator: u8,
        or_empty: bool,
        word: Word,
    },
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Word,
    },
    /// `anchor` is `/` for every match, `#` or `%` for one at either end, and 0 for the first.
    Replace {
        anchor: u8,
        pattern: Word,
        replacement: Word,
    },
    Slice {
        offset: Word,
        length: Option<Word>,
    },
    Case {
        upper: bool,
        all: bool,
    },
    /// `@Q` and the like.
    Transform(u8),
    /// A form that is not followed. Substitutions in it still run.
    Other(Word),
}

/// The word's text, if it is plain and unquoted.
pub(super) fn bare(word: &[Part]) -> Option<&str> {
    match word {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

/// How many bytes at the start of `text` make a variable's name.
pub(super) fn name_len(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
