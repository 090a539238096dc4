//! JUnit XML: a suite for each checklist item.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::explain;
use crate::evidence::{Status, Summary};

/// With `strict`, what makes the run fail is an error here too.
pub fn junit(summary: &Summary, strict: bool) -> Result<String> {
    let mut suites = BTreeMap::new();
    for (id, entry) in &summary.cases {
        for result in &entry.rounds {
            let judgement = &result.judgement;
            let mut status = match judgement.status {
                Status::Pass => TestCaseStatus::success(),
                Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
                Status::Partial | Status::Blocked if strict || !summary.complete => {
                    TestCaseStatus::non_success(NonSuccessKind::Error)
                }
                Status::Partial | Status::Blocked | Status::Skipped => TestCaseStatus::skipped(),
            };
            status.set_message(format!("{}: {}", judgement.status, judgement.reason.as_ref().unwrap_or(&entry.title)));
            if !judgement.failures.is_empty() {
                status.set_description(explain(&judgement.failures));
            }
            let name = if entry.rounds.len() > 1 { format!("{id} (round {})", result.round) } else { id.clone() };
            let mut case = TestCase::new(name, status);
            case.set_classname(&entry.item).set_time(Duration::from_millis(result.duration_ms));
            suites.entry(&entry.item).or_insert_with(|| TestSuite::new(&entry.item)).add_test_case(case);
        }
    }
    let mut report = Report::new("accept");
    report.set_time(Duration::from_millis(summary.duration_ms)).add_test_suites(suites.into_values());
    // The usual schema, Jenkins's junit-10.xsd, allows `skipped` on a suite and not on the root, which comes first.
    Ok(report.to_string()?.replacen(&format!(" skipped=\"{}\"", report.skipped), "", 1))
}
