//! Other people's patch entries, made fit for the driven profile.

use std::path::Path;

use anyhow::Result;
use dsh_accept::composition::{Code, patch_entries};
use serde_json::Value;

use super::Mount;
use super::settings::Settings;

/// How the ids of the rows begin that the runner sets itself, or that hold accounts and keys. DSH's sandbox and its
/// prompts are among them, so that the guard is the only layer.
#[rustfmt::skip]
const RUNNERS_ROWS: [&str; 20] = [
    "llm", "agent-default-model", "credentials", "authorization", "deepseek-", "remote-access", "web-", "otel",
    "session-telemetry", "session-persistence", "session-title", "session-log", "storage", "sandbox-policy",
    "approval", "permission", "acp", "sdk-", "headless", "plugin-package-inventory",
];

/// The same for the packages of DSH's that a layer may insert. A world has no network for MCP servers.
const RUNNERS_PACKAGES: [&str; 7] =
    ["llm", "mcp-client", "acp", "terminal", "tool-terminal", "tool-str-replace-editor", "web-"];

pub struct Layer<'a> {
    pub mount: &'a mut Mount,
    pub settings: &'a Settings,
    /// Where packages are looked for.
    pub base: &'a Path,
    /// Arranges for a row's code to be in the world, and gives the row's new `name`.
    pub bring: &'a dyn Fn(&mut Mount, &str, Code) -> String,
}

impl Layer<'_> {
    /// Adds the entries of `patch`, without the inserted rows that `is_handled` picks.
    pub fn add(&mut self, patch: &Path, is_handled: &mut dyn FnMut(&Value) -> bool) -> Result<()> {
        for mut entry in patch_entries(patch)? {
            if let Some(rows) = entry.get_mut("insert").and_then(Value::as_array_mut) {
                self.insert(rows, patch, is_handled);
            } else if is_handled(&entry) || self.is_runners(&entry) {
                continue;
            } else {
                // DSH would compare it with the row's name, which has changed.
                entry.as_object_mut().map(|entry| entry.shift_remove("name"));
                self.adapt(&mut entry);
            }
            self.mount.entries.push(entry);
        }
        Ok(())
    }

    fn is_runners(&self, entry: &Value) -> bool {
        let id = entry["id"].as_str().unwrap_or_default();
        !self.mount.plugins.iter().any(|plugin| plugin == id) && RUNNERS_ROWS.iter().any(|row| id.starts_with(row))
    }

    fn insert(&mut self, rows: &mut Vec<Value>, patch: &Path, is_handled: &mut dyn FnMut(&Value) -> bool) {
        rows.retain(|row| {
            let package = row["name"].as_str().and_then(|name| name.strip_prefix("@deepseek-ai/dsh-"));
            let is_runners = package.is_some_and(|name| RUNNERS_PACKAGES.iter().any(|own| name.starts_with(own)));
            row.is_object() && !is_runners && !is_handled(row)
        });
        for row in rows {
            if row["group"] == true
                && let Some(members) = row["config"].as_array_mut()
            {
                self.insert(members, patch, is_handled);
                continue;
            }
            self.adapt(row);
            let Some(name) = row["name"].as_str().map(str::to_owned) else { continue };
            let code = Code::named(&name, patch, self.base);
            if !matches!(code, Code::BuiltIn) {
                row["name"] = (self.bring)(self.mount, &name, code).into();
            }
            let id =
                row["id"].as_str().map_or_else(|| format!("plugin-{}", self.mount.plugins.len() + 1), str::to_owned);
            row["id"] = id.clone().into();
            self.mount.plugins.push(id);
        }
    }

    fn adapt(&mut self, row: &mut Value) {
        if let Some(config) = row.get_mut("config") {
            self.settings.adapt(config, self.mount);
        }
    }
}
