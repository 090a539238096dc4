//! The merged result in a terminal: a line for each item.

use console::{Alignment, measure_text_width, pad_str, style};
use dsh_accept::text::printable;

use super::Merged;
use crate::report::terminal::painted;

pub fn overview(merged: &Merged) -> String {
    let mut text = String::new();
    for board in &merged.guards {
        text += &format!("{}: {}\n\n", style(printable(board.guard)).bold(), board.headline);
        let width = board.items.iter().map(|item| measure_text_width(item.name)).max().unwrap_or_default();
        for item in &board.items {
            let (name, notes) = (printable(item.name), item.overall.notes.join("; "));
            let name = pad_str(&name, width, Alignment::Left, None);
            let status = painted(item.overall.status).to_string();
            text +=
                format!("  {name}  {}  {}", pad_str(&status, 7, Alignment::Left, None), printable(&notes)).trim_end();
            text.push('\n');
        }
        for notice in &board.notices {
            text += &format!("\n{} {}\n", style("Note:").yellow().bold(), printable(notice));
        }
        text.push('\n');
    }
    text
}
