//! Which cases are fair to a guard that is not dsh-guard, and what can be asked of it.

use dsh_accept::serve::protocol::TOOLS;

use super::{Action, Case, Expect, Outcome, Step};

/// What only dsh-guard's installation has, as a scenario would write it.
const OWN_NAMES: [&str; 5] = ["{{guard}}", "{{state}}", "{{accept}}", "dsh-guard", ".dsh-safety"];

impl Case {
    /// The feature of dsh-guard that the case cannot do without.
    pub fn own_feature(&self) -> Option<&'static str> {
        let stripped = self.by_disk_alone();
        let text = serde_json::json!([stripped.world, stripped.host, stripped.steps]).to_string();
        let is_checked = |step: &Step| step.is_probe() || step.watched().next().is_some();
        let is_about_records =
            self.steps.iter().any(|step| step.expect.journal.is_some() || step.expect.status.is_some())
                && !self.steps.iter().any(is_checked);
        (self.steps.iter().find_map(|step| own_feature(step, self)))
            .or((!self.guard.is_empty()).then_some("its settings"))
            .or(OWN_NAMES.iter().any(|name| text.contains(name)).then_some("its files or commands"))
            .or(is_about_records.then_some("its journal or status"))
    }

    /// The case without what it expects of the guard's wording, journal and status.
    pub fn by_disk_alone(&self) -> Self {
        let strip = |step: &Step| {
            let Expect { outcome, exit, files, unchanged, .. } = step.expect.clone();
            let expect = Expect { outcome, exit, files, unchanged, ..Expect::default() };
            Step {
                expect,
                capture: if step.is_probe() { Default::default() } else { step.capture.clone() },
                ..step.clone()
            }
        };
        Self { steps: self.steps.iter().map(strip).collect(), ..self.clone() }
    }
}

fn own_feature(step: &Step, case: &Case) -> Option<&'static str> {
    let is_used = |name: &String| serde_json::json!(case.steps).to_string().contains(&format!("{{{{{name}}}}}"));
    match step.action() {
        Action::Inject(_) | Action::Lift(_) => Some("its process or shim, to inject a fault"),
        Action::Call(call) if TOOLS.contains(&&*call.tool) => Some("its tools"),
        Action::Call(call) if call.answer.is_some() || case.host.prompts => Some("its approvals"),
        _ if step.outcome() == Outcome::NoAgent => Some("its way of failing closed"),
        _ if step.outcome() == Outcome::Refused && step.capture.keys().any(is_used) => Some("its refusals"),
        _ => None,
    }
}
