//! `accept report`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Exit, print};
use crate::evidence;
use crate::report::merge::{self, Evidence, Merged};

const EXAMPLES: &str = "Examples:
  accept report verification-results           every run and check in the folder
  accept report linux/ windows/ --out site     chosen runs
  accept report shards/ --strict               in CI: fail if a case failed or a shard is missing";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Runs, manual checks, or folders that hold them
    #[arg(value_name = "DIR", default_value = "verification-results")]
    folders: Vec<PathBuf>,
    /// Where SUMMARY.md and index.html go
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    /// Exit with 2 if a case or a check failed, a run is incomplete or a shard is missing
    #[arg(long)]
    strict: bool,
    /// Print the merged results as JSON
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(self) -> Result<Exit> {
        let folders = self.folders.iter().map(|root| evidence::find(root)).collect::<Result<Vec<_>>>()?.concat();
        self.check_out(&folders)?;
        let mut all = Evidence::default();
        for folder in &folders {
            if let Err(error) = all.add(folder) {
                let context = format!("{} does not verify, so no report was written", folder.display());
                return Ok(Exit::Failed.because(&error.context(context)));
            }
        }
        let merged = Merged::new(&all);
        let (summary, page) = (self.out.join(merge::SUMMARY), self.out.join(merge::PAGE));
        for (file, text) in [(&summary, merge::markdown(&merged)?), (&page, merge::html(&merged)?)] {
            let written = fs::create_dir_all(&self.out).and_then(|()| fs::write(file, text));
            written.with_context(|| format!("cannot write {}", file.display()))?;
        }
        print(&if self.json {
            serde_json::to_string_pretty(&merged)? + "\n"
        } else {
            format!("{}Summary: {}\nPage:    {}\n", merge::overview(&merged), summary.display(), page.display())
        })?;
        Ok(match self.strict && !merged.guards.iter().all(|board| board.is_sound) {
            true => Exit::Failed.because(&"--strict accepts no failure, incomplete run or missing shard"),
            false => Exit::Passed,
        })
    }

    /// A report replaces nothing but an earlier report, and does not spoil the evidence.
    fn check_out(&self, folders: &[PathBuf]) -> Result<()> {
        let out = std::path::absolute(&self.out)?;
        let holds_out = |folder: &PathBuf| std::path::absolute(folder).is_ok_and(|folder| out.starts_with(folder));
        ensure!(
            !folders.iter().any(holds_out) && !evidence::is_evidence(&out),
            "--out must lie outside a run's folder, where `accept verify` allows no other file"
        );
        let is_ours = |file: &Path| fs::read_to_string(file).is_ok_and(|text| text.contains(merge::MARK));
        for file in [merge::SUMMARY, merge::PAGE].map(|name| self.out.join(name)) {
            ensure!(!file.exists() || is_ours(&file), "{} is not a report; move it, or choose --out", file.display());
        }
        Ok(())
    }
}
