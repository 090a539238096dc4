//! `accept list`

use anyhow::Result;
use dsh_accept::text::printable;
use serde_json::{Value, json};

use super::selection::Selection;
use super::{Exit, print};
use crate::scenario::Case;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print a Markdown page with a table for each item
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let cases = self.selection.cases()?;
        if self.json {
            return print(&format!("{:#}\n", cases.iter().map(describe).collect::<Value>()));
        }
        if self.markdown {
            return print(&crate::report::markdown(&cases));
        }
        let width = cases.iter().map(|case| case.id.chars().count()).max().unwrap_or_default();
        let line = |case: &Case| format!("{:<width$}  {}\n", printable(&case.id), printable(&case.title));
        print(&cases.iter().map(line).collect::<String>())
    }
}

fn describe(case: &Case) -> Value {
    json!({
        "id": case.id,
        "item": case.item(),
        "title": case.title,
        "family": case.family,
        "scope": case.scope,
        "probes": case.probes().count(),
        "source": case.source,
    })
}
