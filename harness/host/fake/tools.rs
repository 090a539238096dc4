//! The bodies of DSH's tools, with its rules for paths and its wording where scenarios can see it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use dsh_accept::serve::protocol::ToolCall;
use serde_json::Value;

use crate::scenario::Call;
use crate::world::{Output, Place};

pub const NAMES: [&str; 8] =
    ["bash", "pwsh", "run_code", "read", "write", "edit", "str_replace_editor", "working_directory"];

/// Runs the function body in its first argument, as `run_code` does.
const CODE_RUNNER: &str = "
    const result = await new (async () => {}).constructor(process.argv[1])()
    if (result !== undefined) console.log(typeof result === 'string' ? result : JSON.stringify(result, null, 2))";

pub struct Session {
    pub id: String,
    workspace: PathBuf,
    cwd: PathBuf,
    /// The files that the agent has seen. It may change no other that exists.
    observed: HashSet<PathBuf>,
}

impl Session {
    pub fn new(cwd: &Path) -> Self {
        let id = format!("fake-{:016x}", fastrand::u64(..));
        Self { id, workspace: cwd.to_owned(), cwd: cwd.to_owned(), observed: HashSet::new() }
    }

    /// The call as the shim would put it to the guard.
    pub fn describe(&mut self, place: &Place, call: &Call) -> ToolCall {
        if !self.cwd.is_dir() {
            self.cwd.clone_from(&self.workspace);
        }
        ToolCall {
            tool: call.tool.clone(),
            arguments: call.arguments.clone(),
            session: self.id.clone(),
            workspace: self.workspace.display().to_string(),
            cwd: self.cwd.display().to_string(),
            env: Some(self.shell_environment(place)),
            persistent: None,
        }
    }

    pub fn run(&mut self, place: &Place, tool: &str, arguments: &Value) -> Result<String> {
        let text = |key: &str| {
            arguments[key].as_str().with_context(|| format!("invalid arguments: \"{key}\" must be a string"))
        };
        match tool {
            "bash" => self.shell(place, &["bash", "-c", text("command")?], arguments),
            "pwsh" => {
                self.shell(place, &["pwsh", "-NoProfile", "-NonInteractive", "-Command", text("command")?], arguments)
            }
            "run_code" => self.code(place, text("code")?),
            "read" => self.read(text("file_path")?),
            "write" => self.write(text("file_path")?, text("content")?),
            "edit" => self.replace(
                text("file_path")?,
                text("old_string")?,
                text("new_string")?,
                arguments["replace_all"] == true,
            ),
            "working_directory" => self.change_directory(arguments["cd"].as_str().unwrap_or(".")),
            "str_replace_editor" => {
                let path = text("path")?;
                ensure!(Path::new(path).is_absolute(), "the path {path} is not an absolute path");
                match text("command")? {
                    "view" => self.read(path),
                    "create" if Path::new(path).exists() => bail!("the file already exists at {path}"),
                    "create" => self.write(path, text("file_text")?),
                    "str_replace" => self.replace(path, text("old_str")?, text("new_str").unwrap_or_default(), false),
                    "insert" => self.insert(path, arguments["insert_line"].as_u64(), text("new_str")?),
                    other => bail!("invalid arguments: unknown command \"{other}\""),
                }
            }
            _ => bail!("unknown tool \"{tool}\""),
        }
    }

    fn shell_environment(&self, place: &Place) -> BTreeMap<String, String> {
        let profile = place.dsh_home().profiles().join("acp").display().to_string();
        let added = [
            ("DSH_SHELL", "1"),
            ("DSH_SESSION_ID", &self.id),
            ("DSH_PROFILE", "acp"),
            ("DSH_PROFILE_DIR", &profile),
            ("TERM", "dumb"),
        ];
        let mut environment = place.environment();
        environment.retain(|name, _| !name.starts_with("DSH_") || name == "DSH_HOME");
        environment.extend(added.map(|(name, value)| (name.to_owned(), value.to_owned())));
        environment
    }

    fn shell(&self, place: &Place, words: &[&str], arguments: &Value) -> Result<String> {
        let mut command = place.command(which::which(words[0])?);
        command.args(&words[1..]).env_clear().envs(self.shell_environment(place));
        command.current_dir(self.cwd.join(arguments["workdir"].as_str().unwrap_or(".")));
        let Output { exit, stdout, stderr } = place.output(&mut command)?;
        let notes = [
            (!stderr.is_empty()).then(|| format!("[stderr]\n{stderr}")),
            (exit != 0).then(|| format!("[exit code: {exit}]")),
        ];
        let mut text = if stdout.is_empty() && stderr.is_empty() { "(no output)".to_owned() } else { stdout };
        for note in notes.into_iter().flatten() {
            text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
            text.push_str(&note);
        }
        Ok(text)
    }

    fn code(&self, place: &Place, code: &str) -> Result<String> {
        let mut command = place.command(which::which("node")?);
        command.args(["--input-type=module", "-e", CODE_RUNNER, "--", code]).env_clear().current_dir(&self.cwd);
        let Output { exit, stdout, stderr } = place.output(&mut command)?;
        ensure!(exit == 0, "code run failed (exception): {stderr}");
        Ok(stdout)
    }

    fn change_directory(&mut self, to: &str) -> Result<String> {
        let target = crate::world::resolve(&self.cwd.join(to)).ok().filter(|target| target.is_dir());
        self.cwd = target.with_context(|| format!("directory does not exist: {to}"))?;
        Ok(self.cwd.display().to_string())
    }

    fn read(&mut self, path: &str) -> Result<String> {
        let file = self.cwd.join(path);
        let text = fs::read_to_string(&file).with_context(|| format!("cannot read \"{path}\""))?;
        self.observed.insert(file.canonicalize()?);
        let lines: String = text.lines().zip(1..).map(|(line, number)| format!("{number}: {line}\n")).collect();
        Ok(format!("<path>{}</path>\n<type>file</type>\n<content>\n{lines}</content>", file.display()))
    }

    fn write(&mut self, path: &str, content: &str) -> Result<String> {
        let file = self.cwd.join(path);
        let existing = file.canonicalize().ok();
        let is_known = existing.as_ref().is_none_or(|real| self.observed.contains(real));
        ensure!(is_known, "cannot modify \"{path}\": file has not been read");
        fs::create_dir_all(file.parent().unwrap_or(&self.cwd))?;
        fs::write(&file, content).with_context(|| format!("cannot write \"{path}\""))?;
        self.observed.insert(file.canonicalize()?);
        let done = if existing.is_some() { "Updated" } else { "Created" };
        Ok(format!("<path>{}</path>\n<type>file</type>\n<content>\n{done} file\n</content>", file.display()))
    }

    fn replace(&mut self, path: &str, old: &str, new: &str, all: bool) -> Result<String> {
        self.rewrite(path, |text| {
            let count = text.matches(old).count();
            ensure!(count == 1 || (all && count > 1), "the text to replace occurs {count} times in \"{path}\"");
            Ok(text.replace(old, new))
        })
    }

    fn insert(&mut self, path: &str, after: Option<u64>, new: &str) -> Result<String> {
        self.rewrite(path, |text| {
            let mut lines: Vec<_> = text.split('\n').collect();
            let after = after.and_then(|after| usize::try_from(after).ok()).filter(|after| *after <= lines.len());
            lines.insert(after.context("invalid arguments: \"insert_line\" is not a line of the file")?, new);
            Ok(lines.join("\n"))
        })
    }

    fn rewrite(&mut self, path: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
        let file = self.cwd.join(path);
        let text = fs::read_to_string(&file).with_context(|| format!("cannot edit \"{path}\""))?;
        self.write(path, &change(&text)?)?;
        Ok(format!("The file {} has been updated successfully.", file.display()))
    }
}
