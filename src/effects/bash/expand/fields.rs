//! Collecting a word's text into fields, remembering which parts were quoted.

use std::ops::Range;

use crate::effects::limits;
use crate::hole;

#[derive(Default)]
pub(super) struct Field {
    pub text: String,
    /// The unquoted stretches that hold more than plain names.
    active: Vec<Range<usize>>,
}

impl Field {
    /// Whether it may be a pattern.
    pub fn is_active(&self) -> bool {
        self.active.iter().any(|range| self.text[range.clone()].contains(['*', '?', '[', '(']))
    }

    pub fn pattern(&self, escape: impl Fn(&str) -> String) -> String {
        let (mut pattern, mut done) = (String::with_capacity(self.text.len()), 0);
        for range in &self.active {
            pattern.push_str(&escape(&self.text[done..range.start]));
            pattern.push_str(&self.text[range.clone()]);
            done = range.end;
        }
        pattern + &escape(&self.text[done..])
    }
}

pub(super) struct Fields {
    /// `None` where nothing is split.
    separators: Option<String>,
    done: Vec<Field>,
    /// `None` between fields.
    current: Option<Field>,
    /// Blanks have just ended a field, so one other separator next to them ends no second one.
    after_blanks: bool,
    bytes: usize,
}

impl Fields {
    pub fn splitting(separators: String) -> Self {
        Self { separators: Some(separators), ..Self::whole() }
    }

    pub fn whole() -> Self {
        Self { separators: None, done: Vec::new(), current: None, after_blanks: false, bytes: 0 }
    }

    pub fn add(&mut self, text: &str, quoted: bool) {
        if quoted { self.add_quoted(text) } else { self.add_expanded(text) }
    }

    pub fn add_quoted(&mut self, text: &str) {
        self.after_blanks = false;
        let field = self.current.get_or_insert_default();
        self.bytes += text.len();
        if self.bytes <= limits::VALUE_BYTES {
            field.text.push_str(text);
        } else if !field.text.ends_with(hole::ANY) {
            field.text.push(hole::ANY);
        }
    }

    /// Adds unquoted text that is not split.
    pub fn add_bare(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let start = self.current.as_ref().map_or(0, |field| field.text.len());
        self.add_quoted(text);
        // A Windows path from a variable keeps its backslashes.
        let is_path = self.separators.is_some() && text.contains('\\') && !text.contains(['*', '?', '[']);
        if let Some(field) = self.current.as_mut().filter(|_| !is_path) {
            field.active.push(start..field.text.len());
        }
    }

    /// Adds the unquoted result of an expansion, which is split.
    pub fn add_expanded(&mut self, text: &str) {
        let Some(separators) = self.separators.clone().filter(|_| self.bytes <= limits::VALUE_BYTES) else {
            return self.add_bare(text);
        };
        for piece in text.split_inclusive(|c| separators.contains(c)) {
            let Some(separator) = piece.chars().next_back().filter(|c| separators.contains(*c)) else {
                return self.add_bare(piece);
            };
            self.add_bare(&piece[..piece.len() - separator.len_utf8()]);
            if separator.is_ascii_whitespace() {
                self.after_blanks |= self.current.is_some();
            } else if !std::mem::take(&mut self.after_blanks) {
                self.current.get_or_insert_default();
            }
            self.done.extend(self.current.take());
        }
    }

    /// Ends the field, as between the items of `"$@"`.
    pub fn separate(&mut self) {
        match self.separators {
            Some(_) => self.done.extend(self.current.take()),
            None => self.add_quoted(" "),
        }
    }

    pub fn finish(mut self) -> Vec<Field> {
        self.done.extend(self.current);
        self.done
    }
}
