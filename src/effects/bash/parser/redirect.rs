//! Redirections and here-documents.

use std::sync::Arc;

use super::super::syntax::{Redirect, Redirection, name_len};
use super::{Error, Parser, PendingDocument, Result};

/// The first descriptor that `{name}>` hands out.
const NAMED_DESCRIPTOR: u32 = 10;
const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];

impl Parser<'_> {
    pub(super) fn redirect(&mut self) -> Result<Option<Redirect>> {
        let rest = self.rest();
        let (descriptor, prefix) = match rest.as_bytes().first() {
            Some(b'<' | b'>' | b'&') => (None, 0),
            Some(b'0'..=b'9') => {
                let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
                // A number too large for a descriptor is an ordinary word.
                let Ok(number) = rest[..digits].parse::<i32>() else { return Ok(None) };
                (Some(number.unsigned_abs()), digits)
            }
            Some(b'{') if rest[1 + name_len(&rest[1..])..].starts_with('}') => {
                (Some(NAMED_DESCRIPTOR), 2 + name_len(&rest[1..]))
            }
            _ => return Ok(None),
        };
        let rest = &rest[prefix..];
        let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) else { return Ok(None) };
        if operator.len() == 1 && rest[1..].starts_with('(') || prefix > 0 && operator.starts_with('&') {
            return Ok(None);
        }
        self.at += prefix + operator.len();
        self.skip_blanks();
        let start = self.at;
        if !self.at_word() {
            return Err(Error::Syntax);
        }
        let target = self.filled_word()?;
        let action = match operator {
            "<<" | "<<-" => self.expect_document(start, operator == "<<-"),
            "<<<" => Redirection::HereString(target),
            "<&" | ">&" => Redirection::Duplicate(target),
            "<>" => Redirection::Update(target),
            "<" => Redirection::Read(target),
            ">>" | "&>>" => Redirection::Append(target),
            _ => Redirection::Replace { target, forced: operator == ">|" },
        };
        // `&>>` appends standard error too, whose text is never known.
        let usual = if operator == "&>>" { 2 } else { u32::from(!operator.starts_with('<')) };
        Ok(Some(Redirect { descriptor: descriptor.unwrap_or(usual), action }))
    }

    /// Notes a here-document whose delimiter has just been read, from `start`.
    fn expect_document(&mut self, start: usize, strips_tabs: bool) -> Redirection {
        const QUOTES: [char; 3] = ['\'', '"', '\\'];
        let written = &self.text[start..self.at];
        let (text, expands) = (Arc::default(), !written.contains(QUOTES));
        let delimiter = written.replace(QUOTES, "");
        self.documents.push(PendingDocument { delimiter, strips_tabs, expands, text: Arc::clone(&text) });
        Redirection::HereDocument { text, expands }
    }

    /// Reads the text of each here-document that the line just ended has opened.
    pub(super) fn read_documents(&mut self) -> Result<()> {
        for document in std::mem::take(&mut self.documents) {
            let text = self.document_text(&document)?;
            document.text.get_or_init(|| text);
        }
        Ok(())
    }

    fn document_text(&mut self, document: &PendingDocument) -> Result<String> {
        let mut text = String::new();
        let mut continued = false;
        for line in self.rest().split_inclusive('\n') {
            self.at += line.len();
            let line = if document.strips_tabs { line.trim_start_matches('\t') } else { line };
            match line.strip_prefix(&document.delimiter).filter(|_| !continued) {
                Some("" | "\n") => return Ok(text),
                Some(after) if self.in_substitution && after.starts_with(')') && !document.delimiter.is_empty() => {
                    self.at -= after.len();
                    return Ok(text);
                }
                _ => text.push_str(line),
            }
            let backslashes = line.bytes().rev().skip(1).take_while(|byte| *byte == b'\\').count();
            continued = document.expands && backslashes % 2 == 1;
        }
        if self.more_may_follow { Err(Error::Unfinished) } else { Ok(text) }
    }
}
