//! Brace expansion: `{a,b}` and `{1..9}`.

use std::borrow::Cow;

use super::super::syntax::Part;
use crate::effects::{Machine, limits};
use crate::hole;

/// The words that one word may become, and the bytes in all of them. What does not fit becomes a hole.
const MAX_WORDS: usize = 10_000;
const MAX_BYTES: usize = 1 << 20;

/// A part of a word after brace expansion.
#[derive(Clone)]
pub(super) enum Piece<'a> {
    Bare(Cow<'a, str>),
    Other(&'a Part),
}

impl<'a> From<&'a Part> for Piece<'a> {
    fn from(part: &'a Part) -> Self {
        if let Part::Bare(text) = part { Self::Bare(Cow::Borrowed(text)) } else { Self::Other(part) }
    }
}

type Pieces<'a> = Vec<Piece<'a>>;

/// The word cut at each unquoted brace and comma.
struct Tokens<'a> {
    tokens: Vec<Piece<'a>>,
    /// For each `{` that is closed, the places of its own commas and of its `}`.
    groups: Vec<Option<Vec<usize>>>,
}

/// The words that `word` stands for, or `None` if it has no braces to expand.
pub(super) fn expand(word: &[Part]) -> Option<Vec<Pieces<'_>>> {
    word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))).then(|| {
        let tokens = Tokens::new(word);
        tokens.expand(0, tokens.tokens.len(), 0)
    })
}

impl<'a> Tokens<'a> {
    fn new(word: &'a [Part]) -> Self {
        let (mut tokens, mut groups) = (Vec::new(), Vec::new());
        let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
        for part in word {
            let Part::Bare(text) = part else {
                tokens.push(Piece::Other(part));
                continue;
            };
            for run in text.split_inclusive(['{', ',', '}']) {
                let (plain, mark) = run.split_at(run.len() - usize::from(run.ends_with(['{', ',', '}'])));
                tokens.extend(
                    [plain, mark].into_iter().filter(|text| !text.is_empty()).map(|text| Piece::Bare(text.into())),
                );
                let at = tokens.len() - 1;
                match (mark, open.last_mut()) {
                    ("{", _) => open.push((at, Vec::new())),
                    ("," | "}", Some((_, marks))) => marks.push(at),
                    _ => {}
                }
                if let Some((start, marks)) = open.pop_if(|_| mark == "}") {
                    groups.resize(groups.len().max(start + 1), None);
                    groups[start] = Some(marks);
                }
            }
        }
        Self { tokens, groups }
    }

    fn expand(&self, mut at: usize, end: usize, depth: usize) -> Vec<Pieces<'a>> {
        let (mut words, mut bytes) = (vec![Vec::new()], 0);
        while at < end {
            let marks = self.groups.get(at).and_then(Option::as_ref);
            let (mut choices, next) =
                match marks.and_then(|marks| Some((self.choices(at, marks, depth)?, marks.last()? + 1))) {
                    Some(group) => group,
                    None => (vec![vec![self.tokens[at].clone()]], at + 1),
                };
            let widest = choices.iter().map(|choice| size(choice)).max().unwrap_or(0);
            let count = words.len() * choices.len();
            if count > 1 && (count > MAX_WORDS || count * (bytes + widest) > MAX_BYTES) {
                words.iter_mut().for_each(|word| append(word, &[Piece::Bare(hole::UNKNOWN.into())]));
                break;
            }
            if choices.len() == 1 {
                let only = choices.remove(0);
                words.iter_mut().for_each(|word| append(word, &only));
            } else {
                let joined = |word: &Pieces<'a>, choice: &Pieces<'a>| {
                    let mut word = word.clone();
                    append(&mut word, choice);
                    word
                };
                words = words.iter().flat_map(|word| choices.iter().map(|choice| joined(word, choice))).collect();
            }
            (bytes, at) = (bytes + widest, next);
        }
        words
    }

    /// What the group that opens at `start` stands for. `None` if it is plain text, as `{}` and `{a}` are.
    fn choices(&self, start: usize, marks: &[usize], depth: usize) -> Option<Vec<Pieces<'a>>> {
        let text = |text: String| vec![Piece::Bare(text.into())];
        match (marks, &self.tokens[start + 1]) {
            ([close], Piece::Bare(inside)) if *close == start + 2 => {
                Some(sequence(inside)?.into_iter().map(text).collect())
            }
            ([_], _) => None,
            _ if depth > limits::NESTING => Some(vec![text(hole::UNKNOWN.to_owned())]),
            _ => {
                let starts = std::iter::once(&start).chain(marks);
                let expand =
                    |(from, to): (&usize, &usize)| Machine::with_stack(|| self.expand(from + 1, *to, depth + 1));
                Some(starts.zip(marks).flat_map(expand).take(MAX_WORDS + 1).collect())
            }
        }
    }
}

fn size(pieces: &[Piece<'_>]) -> usize {
    pieces.iter().map(|piece| if let Piece::Bare(text) = piece { text.len() } else { size_of::<Piece<'_>>() }).sum()
}

fn append<'a>(word: &mut Pieces<'a>, pieces: &[Piece<'a>]) {
    for piece in pieces {
        match (word.last_mut(), piece) {
            (Some(Piece::Bare(last)), Piece::Bare(text)) => last.to_mut().push_str(text),
            _ => word.push(piece.clone()),
        }
    }
}

/// `1..9`, `01..10..2` or `a..f`. A long one keeps its ends, with a hole between them.
fn sequence(text: &str) -> Option<Vec<String>> {
    let mut bounds = text.split("..");
    let (first, last) = (bounds.next()?, bounds.next()?);
    let step = bounds.next().map_or(Some(1), |step| step.parse::<i64>().ok())?.unsigned_abs().max(1);
    let letter = |bound: &str| bound.bytes().next().filter(|byte| bound.len() == 1 && byte.is_ascii_alphabetic());
    let letters = letter(first).zip(letter(last)).map(|(from, to)| (i64::from(from), i64::from(to)));
    let (from, to) = letters.or_else(|| first.parse().ok().zip(last.parse().ok()))?;
    let count = from.abs_diff(to) / step;
    if count >= MAX_WORDS as u64 / 10 {
        return Some(vec![first.to_owned(), hole::UNKNOWN_NAME.to_owned(), last.to_owned()]);
    }
    let is_padded = [first, last].iter().any(|bound| bound.len() > 1 && bound.trim_start_matches('-').starts_with('0'));
    let width = if is_padded { first.len().max(last.len()).min(64) } else { 0 };
    let item = |index: u64| {
        let number = if from <= to {
            from.wrapping_add_unsigned(index * step)
        } else {
            from.wrapping_sub_unsigned(index * step)
        };
        if letters.is_some() { char::from(number as u8).to_string() } else { format!("{number:0width$}") }
    };
    Some((0..=count).map(item).collect())
}
