//! From a verdict to what a person is asked to approve, and to what a grant has to cover.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use crate::effects::Effect;
use crate::path::Location;
use crate::policy::{Action, Finding, Judgement, Policy, Zone};
use crate::store::approvals::{Access, Harm, Kind, Need, Request, Scope, Story, Verdict};
use crate::{Call, canonical, digest, secrets};

/// Arguments in which the model explains itself. They change nothing, and models reword them on a retry.
const NARRATIVE: [&str; 2] = ["description", "justification"];
const MOST_HARMS: usize = 20;
const LONGEST_CALL: usize = 2000;
const LONGEST_PHRASE: usize = 500;

/// Identifies a call by its tool, arguments, folder, effects and the text of the scripts that it would run.
pub(super) fn digest(call: &Call, judgement: &Judgement) -> String {
    let scripts: Vec<_> = judgement.scripts.iter().map(|script| json!([script.path, &*script.text])).collect();
    // What is let through anyway can differ between two tries, as a log file or a temporary name does.
    let findings = judgement.findings.iter().filter(|finding| finding.action > Action::Allow);
    let effects: Vec<_> = findings.map(|finding| json!([finding, finding.target()])).collect();
    let identity = json!([call.tool, essential_arguments(call), call.cwd, effects, scripts]);
    digest::of_bytes(canonical::compact(&identity).as_bytes())
}

pub(super) fn need(call: &Call, judgement: &Judgement) -> Need {
    let asking = judgement.findings.iter().filter(|finding| finding.action == Action::Ask);
    Need { digest: digest(call, judgement), accesses: asking.map(|finding| access(&finding.effect)).collect() }
}

/// A request bound to this exact call. `permanent` says why its targets cannot be saved.
pub(super) fn for_call(call: &Call, judgement: &Judgement, permanent: Option<String>, ttl_ms: u64) -> Request {
    let mut harms: Vec<&Finding> = judgement.findings.iter().filter(|finding| finding.action > Action::Allow).collect();
    // The gravest come first, so that a long list cannot hide them.
    harms
        .sort_by_key(|it| std::cmp::Reverse((it.action, !is_undoable(it), it.zone, it.effect.kind() == "delete-tree")));
    let verdict = Verdict {
        tool: call.tool.clone(),
        call: Some(shown(call)),
        folder: Some(call.cwd.clone()),
        omitted: harms.len().saturating_sub(MOST_HARMS),
        harms: harms.into_iter().take(MOST_HARMS).map(harm).collect(),
        permanent,
    };
    let [what, why] = NARRATIVE.map(|name| call.text(name).map(phrase));
    let story = Story { what, why, ..Story::default() };
    Request {
        session: Some(call.session.clone()),
        ..Request::new(Scope::Call(digest(call, judgement)), verdict, story, ttl_ms)
    }
}

/// A request bound to one kind of access to one path. `call` names the asker and its folder.
pub(crate) fn for_path(policy: &Policy, call: &Call, path: &str, kind: Kind, recursive: bool) -> Result<Request> {
    ensure!(!path.is_empty(), "the path is empty");
    ensure!(kind == Kind::Delete || !recursive, "a write cannot be recursive; name each file");
    let (text, path) = (path, policy.locate(&call.cwd, path));
    ensure!(!text.starts_with('~') || path.as_path().exists(), "`~` is not expanded; give the full path");
    let effect = match kind {
        Kind::Write => Policy::replacement(policy.site().resolve(&path, path.as_str(), true)),
        // Deleting a folder is recursive whether or not the asker said so, and the person is shown it as that.
        Kind::Delete => {
            let is_folder = path.as_path().symlink_metadata().ok().map(|entry| entry.is_dir());
            Policy::removal(path, is_folder.unwrap_or(recursive))
        }
    };
    let judgement = policy.judge_changes(call, [effect]);
    let finding = &judgement.findings[0];
    let Some(access) = access(&finding.effect).filter(|_| judgement.action != Action::Deny) else {
        bail!("nobody can approve this.\n{}", judgement.reason());
    };
    let verdict = Verdict { tool: call.tool.clone(), harms: vec![harm(finding)], ..Verdict::default() };
    let request = Request::new(Scope::Path(access), verdict, Story::default(), policy.config().approval_ttl_ms);
    Ok(Request { session: Some(call.session.clone()).filter(|session| !session.is_empty()), ..request })
}

/// The model's story, cut short and without secrets.
pub(super) fn told(Story { what, why, consequence, alternative }: Story) -> Story {
    let [what, why, consequence, alternative] =
        [what, why, consequence, alternative].map(|part| part.as_deref().map(phrase));
    Story { what, why, consequence, alternative }
}

/// What every journal record about a call says.
pub(super) fn journal_fields(call: &Call, finding: &Finding) -> Value {
    json!({
        "session": call.session,
        "tool": call.tool,
        "target": finding.target(),
        "cls": finding.zone,
        "recursive": finding.effect.kind() == "delete-tree",
        "rule": finding.rule.id(),
        "call": shown(call),
        "cwd": call.cwd,
    })
}

/// The access that a grant of a path could cover. A move is not one: the person would not have seen where to.
fn access(effect: &Effect) -> Option<Access> {
    let target = effect.path().filter(|path| path.is_known())?.key().into_owned();
    match effect {
        Effect::Delete(deletion) => {
            let recursive = deletion.tree || deletion.path.as_path().symlink_metadata().is_ok_and(|it| it.is_dir());
            Some(Access { kind: Kind::Delete, target, recursive })
        }
        Effect::Write { .. } => Some(Access { kind: Kind::Write, target, recursive: false }),
        _ => None,
    }
}

fn is_undoable(finding: &Finding) -> bool {
    finding.effect.path().is_some_and(Location::is_known)
}

fn harm(finding: &Finding) -> Harm {
    // A file's size is measured when the request is shown, so only a loss that is more than that is kept.
    let is_plain = is_undoable(finding) && finding.zone < Some(Zone::Protected);
    let loss = if is_plain { String::new() } else { format!(" {}", finding.loss()) };
    let target =
        finding.effect.path().map(|path| if path.is_known() { path.as_str().to_owned() } else { path.to_string() });
    Harm {
        kind: finding.effect.kind().to_owned(),
        target,
        zone: finding.zone.map(|zone| zone.to_string()),
        reason: format!("{}: {}.{loss}", finding.rule.id(), phrase(&finding.summary())),
        undoable: is_undoable(finding),
    }
}

fn essential_arguments(call: &Call) -> Value {
    let mut arguments = call.arguments.clone();
    if let Value::Object(members) = &mut arguments {
        members.retain(|name, _| !NARRATIVE.contains(&name.as_str()));
    }
    arguments
}

/// The command or code of a call, else its arguments.
fn shown(call: &Call) -> String {
    let name = match call.tool.as_str() {
        "bash" | "pwsh" => "command",
        "run_code" => "code",
        "terminal_send" => "text",
        _ => "",
    };
    let text = call.text(name).map(str::to_owned).unwrap_or_else(|| {
        let mut arguments = essential_arguments(call);
        secrets::mask_json(&mut arguments);
        arguments.to_string()
    });
    let workdir = call.text("workdir").map(|workdir| format!("\n(workdir: {})", phrase(workdir))).unwrap_or_default();
    cut(&secrets::mask(&text), LONGEST_CALL) + &workdir
}

fn phrase(text: &str) -> String {
    cut(&secrets::mask(text), LONGEST_PHRASE)
}

fn cut(text: &str, longest: usize) -> String {
    let (kept, rest) = text.split_at(text.floor_char_boundary(longest));
    if rest.is_empty() { kept.to_owned() } else { format!("{kept}… ({} more bytes not shown)", rest.len()) }
}
