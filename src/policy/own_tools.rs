//! Verdicts on what the guard's own tools do. They keep their own copies, so nothing here is `save`.

use super::{Action, Finding, Judgement, Policy, Rule, Zone, rules};
use crate::Call;
use crate::effects::{Deletion, Doubt, Effect, WriteMode};
use crate::path::{Location, Platform};

impl Policy {
    /// The `path` argument of one of the guard's tools, where a leading `~` is the user's home.
    pub fn locate_argument(&self, cwd: &str, path: &str) -> Location {
        match path.strip_prefix('~') {
            Some(rest) if rest.chars().next().is_none_or(|next| self.site.platform.is_separator(next)) => {
                self.locate(self.site.user_home.as_str(), &format!(".{rest}"))
            }
            _ => self.locate(cwd, path),
        }
    }

    /// `safe_delete` needs an approval in the protected and confirm zones only.
    pub fn judge_safe_delete(&self, call: &Call) -> Judgement {
        let Some(path) = call.text("path").filter(|path| !path.is_empty()) else {
            return self.judge_changes(call, [Effect::Unknown(Doubt::Argument("path"))]);
        };
        let path = self.locate_argument(&call.cwd, path);
        let is_folder = match path.platform() == Platform::CURRENT {
            true => path.as_path().symlink_metadata().ok().map(|entry| entry.is_dir()),
            false => Some(true),
        };
        let moves = is_folder.filter(|_| call.arguments["preview"] != true);
        self.judge_changes(call, moves.map(|is_folder| Self::removal(path, is_folder)))
    }

    /// The effect of moving `path` to the trash.
    pub fn removal(path: Location, tree: bool) -> Effect {
        Effect::Delete(Deletion { path, tree, existed: true, walked: false, indirect: true })
    }

    /// The effect of putting a kept file back at `path`.
    pub fn replacement(path: Location) -> Effect {
        Effect::Write { path, mode: WriteMode::Edit, existed: true, text: None }
    }

    pub fn judge_changes(&self, call: &Call, effects: impl IntoIterator<Item = Effect>) -> Judgement {
        let find = |effect| {
            let finding = rules::judge(self, effect, &|_| true);
            match (finding.action, &finding.rule, finding.zone) {
                (Action::Save, ..) => Finding { action: Action::Allow, rule: Rule::LosesNothing, ..finding },
                (_, Rule::ScriptTreeDelete, Some(Zone::Confirm)) => Finding { rule: Rule::ConfirmDelete, ..finding },
                (_, Rule::ScriptTreeDelete, _) => Finding { rule: Rule::ProtectedDelete, ..finding },
                _ => finding,
            }
        };
        let findings: Vec<Finding> = effects.into_iter().map(find).collect();
        let action = findings.iter().map(|finding| finding.action).max().unwrap_or(Action::Allow);
        let workspace = Some(self.folder(call.workspace.as_ref().unwrap_or(&call.cwd)));
        Judgement { action, findings, scripts: Vec::new(), shell: None, workspace }
    }
}
