//! What other releases of DSH lack. A case that needs it says nothing about the guard.

use crate::evidence::{Plan, Start};
use crate::host::releases::EARLIER;
use crate::scenario::{Case, Outcome, Profile};

pub fn plan(case: &Case, start: &Start) -> Option<Plan> {
    let version = start.dsh_version.as_deref()?;
    if let Some(feature) = lacks_earlier(case).filter(|_| version == EARLIER) {
        return Some(Plan::Skip(format!("DSH {version} has no {feature}")));
    }
    let gone = start.missing_rows.iter().find(|row| needs(case, row))?;
    Some(Plan::Block(format!("{}: DSH {version} has no row `{gone}`", crate::judge::DRIFT)))
}

/// The earlier release will not start with a broken plugin at all, so it never prints the cure in the guard's row.
pub fn expectations(case: &Case, start: &Start) -> Case {
    let mut case = case.clone();
    if start.dsh_version.as_deref() == Some(EARLIER) {
        let unstarted = case.steps.iter_mut().filter(|step| step.outcome() == Outcome::NoAgent);
        unstarted.for_each(|step| step.expect.says = Default::default());
    }
    case
}

fn lacks_earlier(case: &Case) -> Option<&'static str> {
    if case.uses("working_directory") {
        Some("working_directory tool")
    } else if case.uses("terminal_open") {
        Some("terminal tools")
    } else if case.calls().any(|call| call.subagent.is_some_and(|extra| extra.contains_key("cwd"))) {
        Some("`cwd` for a subagent")
    } else {
        None
    }
}

fn needs(case: &Case, row: &str) -> bool {
    match row {
        "agent-loop" => case.steps.iter().any(|step| step.outcome() == Outcome::NoAgent),
        "approval" => case.host.prompts || case.calls().any(|call| call.answer.is_some()),
        "tools" => case.uses("run_code"),
        // The runner switches this one off to mount the other.
        "tool-bash" | "tool-pwsh" => case.uses("pwsh"),
        _ => case.host.profile != Profile::SdkMinimal,
    }
}
