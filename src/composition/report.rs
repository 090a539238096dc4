//! What `check` found.

use std::fmt;

use serde::Serialize;

use crate::text::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// DSH will not boot, will drop a plugin, or will get a damaged setting.
    Fail,
    /// DSH boots with every plugin, yet the text cannot be what its author meant.
    Warn,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub severity: Severity,
    /// Relative to the home, if it is inside.
    pub file: String,
    pub line: usize,
    pub rule: &'static str,
    pub cause: String,
    /// For a row that takes another's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate: Option<Duplicate>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Duplicate {
    pub id: String,
    /// The first row's `file:line`.
    pub first: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    ok: bool,
    /// How many files were read.
    pub files: usize,
    /// Failures first, then by file and line.
    pub findings: Vec<Finding>,
}

impl Report {
    pub(super) fn new(files: usize, findings: Vec<Finding>) -> Self {
        Self { ok: findings.iter().all(|finding| finding.severity != Severity::Fail), files, findings }
    }

    pub fn passed(&self) -> bool {
        self.ok
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "safety_check: {}", if self.ok { "PASS" } else { "FAIL" })?;
        for Finding { severity, file, line, rule, cause, duplicate } in &self.findings {
            let label = if *severity == Severity::Fail { "FAIL" } else { "WARN" };
            write!(out, "\n{}", printable(&format!("[{label}] {file}:{line} — {rule}: {cause}")))?;
            if let Some(Duplicate { id, first }) = duplicate {
                write!(out, "\n{}", printable(&format!("DUPLICATE ROW ID: {id} at {first} , {file}:{line}")))?;
            }
        }
        Ok(())
    }
}
