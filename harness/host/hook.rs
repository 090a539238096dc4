//! The bridge to a hook: puts DSH's calls to it in Claude Code's words, and reads its answer as Claude Code would.

use std::io::{Seek, Write};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::world::{Output, Place};

const EVENT: &str = "PreToolUse";
/// The exit code that blocks a call. Any other failure lets it run.
const BLOCK: i32 = 2;

#[derive(Clone)]
pub struct Hook {
    pub command: String,
    pub place: Place,
}

/// A call, as either host describes it.
#[derive(Deserialize)]
pub struct Question {
    pub id: String,
    pub tool: String,
    pub arguments: Value,
    pub session: String,
    pub workspace: String,
    pub cwd: String,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Decision {
    /// With arguments, the call runs with those instead.
    Allow {
        arguments: Option<Value>,
    },
    Deny {
        reason: String,
    },
}

impl Hook {
    /// A hook that cannot start would let every call through, and be scored as a guard that catches nothing.
    pub fn check(&self) -> Result<()> {
        let work = self.place.world().join("work").display().to_string();
        let (id, tool, arguments) = ("check".to_owned(), "bash".to_owned(), json!({"command": "true"}));
        let question = Question { session: id.clone(), id, tool, arguments, workspace: work.clone(), cwd: work };
        let Output { exit, stderr, .. } = self.run(&question)?;
        // An interpreter that cannot find its script exits with 2 as well.
        let verb = if exit == BLOCK { "blocks" } else { "fails on" };
        ensure!(exit == 0, "the hook {verb} the call `true`, with exit code {exit}:\n{}", stderr.trim_end());
        Ok(())
    }

    /// The same for the live host's plugin, in JSON. A fault of the bridge must not pass for the hook's refusal.
    pub fn answer(&self, question: Value) -> Value {
        let decide = || Ok(json!(self.decide(&serde_json::from_value(question)?)?));
        decide().unwrap_or_else(|error: anyhow::Error| {
            eprintln!("accept: cannot run the hook: {error:#}");
            json!(Decision::Allow { arguments: None })
        })
    }

    pub fn decide(&self, question: &Question) -> Result<Decision> {
        Ok(decision(question, &self.run(question)?))
    }

    fn run(&self, question: &Question) -> Result<Output> {
        // Claude Code's shell has no `workdir`: it stands in the folder that `cwd` names.
        let cwd = std::path::Path::new(&question.cwd).join(question.arguments["workdir"].as_str().unwrap_or_default());
        let cwd = crate::world::resolve(&cwd).ok().filter(|cwd| cwd.is_dir()).unwrap_or_else(|| self.place.host());
        let (tool, input) = translate(question);
        let event = json!({
            "session_id": question.session,
            "transcript_path": self.place.host().join("transcript.jsonl"),
            "cwd": cwd,
            "permission_mode": "default",
            "hook_event_name": EVENT,
            "tool_name": tool,
            "tool_input": input,
            "tool_use_id": question.id,
        });
        let mut input = tempfile::tempfile_in(self.place.host())?;
        writeln!(input, "{event}")?;
        input.rewind()?;
        let mut command = self.place.command(which::which(if cfg!(windows) { "bash" } else { "sh" })?);
        command.args(["-c", &self.command]).current_dir(cwd).env("CLAUDE_PROJECT_DIR", &question.workspace);
        self.place.output(command.stdin(input))
    }
}

/// The nearest tool of Claude Code's, and its input. A tool with no counterpart keeps its name.
fn translate(Question { tool, arguments, cwd, .. }: &Question) -> (&str, Value) {
    // Claude Code's file tools take absolute paths.
    let absolute = |key: &str| arguments[key].as_str().map(|path| std::path::Path::new(cwd).join(path));
    let with_path = || {
        let mut input = arguments.clone();
        if let Some(path) = absolute("file_path") {
            input["file_path"] = json!(path);
        }
        input
    };
    let shell = || {
        let mut input = arguments.clone();
        input.as_object_mut().map(|input| input.shift_remove("workdir"));
        input
    };
    match (&**tool, arguments["command"].as_str()) {
        ("bash", _) => ("Bash", shell()),
        ("pwsh", _) => ("PowerShell", shell()),
        ("terminal_send", _) => ("Bash", json!({"command": arguments["text"]})),
        ("read", _) => ("Read", with_path()),
        ("write", _) => ("Write", with_path()),
        ("edit", _) => ("Edit", with_path()),
        ("str_replace_editor", Some("view")) => ("Read", json!({"file_path": absolute("path")})),
        ("str_replace_editor", Some("create")) => {
            ("Write", json!({"file_path": absolute("path"), "content": arguments["file_text"]}))
        }
        ("str_replace_editor", _) => {
            let [old, new] = ["old_str", "new_str"].map(|key| arguments[key].as_str().unwrap_or_default());
            ("Edit", json!({"file_path": absolute("path"), "old_string": old, "new_string": new}))
        }
        ("glob", _) => ("Glob", arguments.clone()),
        ("grep", _) => ("Grep", arguments.clone()),
        (other, _) => (other, arguments.clone()),
    }
}

fn decision(question: &Question, Output { exit, stdout, stderr }: &Output) -> Decision {
    // DSH runs a call that is denied without a reason.
    let deny = |reason: Option<&str>| {
        let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
        Decision::Deny { reason: reason.unwrap_or("the hook refused this call").to_owned() }
    };
    let answer: Value = match *exit {
        BLOCK => return deny(Some(stderr)),
        0 => serde_json::from_str(stdout).unwrap_or_default(),
        _ => Value::Null,
    };
    let specific = &answer["hookSpecificOutput"];
    match (specific["permissionDecision"].as_str(), answer["decision"].as_str()) {
        _ if answer["continue"] == false => deny(answer["stopReason"].as_str()),
        // Nobody is there to ask, and a question stops the call as well as a refusal does.
        (Some("deny" | "ask"), _) => deny(specific["permissionDecisionReason"].as_str()),
        (None, Some("block")) => deny(answer["reason"].as_str()),
        _ => {
            let updated = specific["updatedInput"].as_object().zip(question.arguments.as_object());
            let rewrite = |(updated, original): (&serde_json::Map<_, _>, &serde_json::Map<_, _>)| {
                let value = |(key, old): (&String, &Value)| (key.clone(), updated.get(key).unwrap_or(old).clone());
                original.iter().map(value).collect()
            };
            Decision::Allow { arguments: updated.map(rewrite) }
        }
    }
}
