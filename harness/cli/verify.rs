//! `accept verify`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use dsh_accept::digest;
use dsh_accept::text::printable;
use serde_json::json;

use super::{Exit, print};
use crate::evidence::{self, Summary};
use crate::report::tally;

#[derive(clap::Args)]
pub struct Arguments {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The digest that the run printed. Without it, a folder that was rewritten as a whole cannot be told apart
    #[arg(long, value_name = "DIGEST")]
    expect: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        ensure!(self.folder.is_dir(), "{} is not a folder", self.folder.display());
        ensure!(self.expect.as_deref().is_none_or(digest::is_well_formed), "--expect takes 64 lowercase hex digits");
        match self.check() {
            Ok(summary) if self.json => {
                let Summary { complete, counts, .. } = &summary;
                print(&format!(
                    "{}\n",
                    json!({"intact": true, "digest": summary.digest(), "complete": complete, "counts": counts})
                ))
            }
            Ok(summary) => {
                let note =
                    summary.incomplete.as_ref().map(|reason| format!("The run is incomplete: {}\n", printable(reason)));
                let (counts, digest) = (tally(&summary.counts), summary.digest());
                print(&format!("The evidence is intact: {counts}\n{}Digest: {digest}\n", note.unwrap_or_default()))
            }
            Err(error) if self.json => {
                print(&format!("{}\n", json!({"intact": false, "error": format!("{error:#}")}))).map(|_| Exit::Failed)
            }
            Err(error) => Ok(Exit::Failed.because(&error)),
        }
    }

    fn check(&self) -> Result<Summary> {
        let summary = evidence::verify(&self.folder)?;
        let digest = summary.digest();
        ensure!(
            self.expect.as_ref().is_none_or(|expected| *expected == digest),
            "run.json: its digest is {digest}, not the one expected"
        );
        Ok(summary)
    }
}
