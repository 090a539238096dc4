//! DSH's parser takes three things that YAML forbids: inside brackets or quotes, a line that stands too far left or
//! starts with a tab, and a comment that touches what comes before it. Spaces make each valid and mean nothing
//! there, so the text is read again with them.

use std::collections::BTreeSet;

use super::yaml::{Fault, Patch};

const PADDING: usize = 200;
const MOST_EXCUSES: usize = 1000;

/// A text's lines, as the parser is to see them. They are numbered from 1.
pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    padded: BTreeSet<usize>,
    /// Where a space goes before a comment.
    gaps: BTreeSet<usize>,
    /// Tabs were excused on trust, since only the finished tree tells whether they were inside brackets.
    tabs: Vec<Fault>,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        let mark = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        let breaks = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let starts = [mark].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect();
        Self { text, starts, padded: BTreeSet::new(), gaps: BTreeSet::new(), tabs: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    pub fn start(&self, line: usize) -> usize {
        self.starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len())
    }

    pub fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// How many spaces the parser sees before the line.
    pub fn padding(&self, line: usize) -> usize {
        if self.padded.contains(&line) { PADDING } else { 0 }
    }

    pub fn input(&self) -> String {
        let padded = self.padded.iter().map(|&line| (self.start(line), PADDING));
        let insertions: BTreeSet<_> = padded.chain(self.gaps.iter().map(|&at| (at, 1))).collect();
        let (mut input, mut copied) = (String::new(), self.start(1));
        for (at, spaces) in insertions {
            input.extend([&self.text[copied..at], &" ".repeat(spaces)]);
            copied = at;
        }
        input + &self.text[copied..]
    }

    /// Changes the input to get past a fault that DSH would not find. False for any other.
    pub fn excuse(&mut self, fault: &Fault) -> bool {
        match fault.cause.as_str() {
            _ if self.padded.len() + self.gaps.len() >= MOST_EXCUSES => false,
            "invalid indentation" | "invalid indentation in flow construct" => self.padded.insert(fault.line),
            // It is blamed on the line where the quotes open.
            "invalid indentation in quoted scalar" => {
                (fault.line + 1..=self.count()).any(|line| self.padded.insert(line))
            }
            "tabs disallowed within this context (block indentation)" => {
                self.tabs.push(fault.clone());
                self.padded.insert(fault.line)
            }
            "comments must be separated from other tokens by whitespace" => {
                let (start, column) = (self.start(fault.line), fault.column.saturating_sub(self.padding(fault.line)));
                let mark = self.text[start..].char_indices().nth(column).filter(|&(_, mark)| mark == '#');
                mark.is_some_and(|(at, _)| self.gaps.insert(start + at))
            }
            _ => false,
        }
    }

    /// The outcome, unless an excused tab turns out to have been a real fault.
    pub fn confirm(&self, outcome: Result<Patch, Fault>) -> Result<Patch, Fault> {
        let mut brackets = Vec::new();
        if let (Ok(patch), false) = (&outcome, self.tabs.is_empty()) {
            patch.root.walk(&mut |node| {
                brackets.extend(self.text[node.span.start..].starts_with(['[', '{']).then(|| node.span.clone()))
            });
        }
        let is_real = |tab: &&Fault| !brackets.iter().any(|span| span.contains(&self.start(tab.line)));
        self.tabs.iter().find(is_real).cloned().map_or(outcome, Err)
    }
}
