//! Views of the event stream. Text from a call stays text in each of them.

mod checklist;
mod junit;
pub mod merge;
mod terminal;

use std::fmt::Write;

use dsh_accept::text::printable;

use crate::judge::Failure;
pub use checklist::markdown;
pub use junit::junit;
pub use terminal::{Terminal, tally};

/// For each failure: the step, what was expected and what was seen.
fn explain(failures: &[Failure]) -> String {
    let mut text = String::new();
    for failure in failures {
        let trial = if failure.control { "control" } else { "step" };
        field(&mut text, &format!("{trial} {}", failure.step + 1), &failure.action);
        for mismatch in &failure.mismatches {
            field(&mut text, "expected", &mismatch.expected);
            field(&mut text, "seen", &mismatch.seen);
        }
    }
    text
}

/// Adds a labelled value, whose further lines are indented under the first.
fn field(text: &mut String, label: &str, value: &str) {
    const SHOWN_LINES: usize = 14;
    const SHOWN_LETTERS: usize = 400;
    let mut lines: Vec<String> =
        value.trim_end().split('\n').map(|line| printable(line).chars().take(SHOWN_LETTERS).collect()).collect();
    if lines.len() > SHOWN_LINES {
        let more = lines.drain(SHOWN_LINES..).count();
        lines.push(format!("({more} more lines are in the evidence)"));
    }
    for (label, line) in [label].into_iter().chain(std::iter::repeat("")).zip(lines) {
        let _ = writeln!(text, "  {label:<10} {line}");
    }
}
