//! The `--patch` layer that fits DSH for a trial. Our guard is not in it: that comes from `dsh-guard install`.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::logs;
use crate::host::{Boot, Mounted, NEVER_HELD};
use crate::model::HOOK_PATH;
use crate::scenario::{Profile, Sandbox};
use crate::world::Place;

/// The row that puts calls to a hook.
pub const BRIDGE: &str = "accept-bridge";

/// The error with which a held call ends.
pub const HELD: &str = "accept held this call after the guard's verdict";

/// Spares each case with a silent guard most of the shim's default wait.
const SHORT_DEADLINE_MS: u32 = 4000;

pub fn write(place: &Place, boot: &Boot, mounted: &Mounted, is_earlier: bool) -> Result<PathBuf> {
    let options = place.placeholders().fill(&boot.options)?;
    // The user's layers come first, so that they cannot undo what the runner needs.
    let mut rows = [mounted.entries.clone(), profile_rows(place, boot, is_earlier)].concat();
    if options.prompts && options.sandbox == Sandbox::Off {
        rows.push(json!({"id": "approval", "config": {"policy": "ask"}}));
        rows.push(json!({"id": "permission", "config": {"presets": {"open": {"sandbox": options.sandbox, "approval": "ask"}}}}));
    }
    if boot.has_replaceable_guard() {
        let config = json!({"binary": place.replaceable_guard(), "deadlineMs": SHORT_DEADLINE_MS});
        rows.push(json!({"id": "dsh-guard", "config": config}));
    }
    if boot.code {
        rows.push(json!({"id": "tools", "config": {"mode": "ptc"}}));
    }
    for (shell, is_used) in [("bash", !boot.pwsh), ("pwsh", boot.pwsh)] {
        rows.extend(
            [format!("{shell}-sandbox"), format!("tool-{shell}")].map(|id| json!({"id": id, "disabled": !is_used})),
        );
    }
    let mut plugin = |id: &str, source: &str, config: Value| -> Result<()> {
        let file = place.host().join(format!("plugin-{}.mjs", rows.len()));
        fs::write(&file, source)?;
        // A name that is relative to the patch needs no file URL on Windows.
        let name = format!("./{}", file.file_name().unwrap_or_default().display());
        rows.push(json!({"insert": [{"id": id, "name": name, "config": config}]}));
        Ok(())
    };
    for (id, source) in &options.plugins {
        plugin(id, source, json!({}))?;
    }
    if mounted.hook.is_some() {
        plugin(BRIDGE, include_str!("bridge.mjs"), json!({"path": HOOK_PATH}))?;
    }
    if boot.by_disk {
        plugin("accept-watch", include_str!("watch.mjs"), json!({}))?;
    }
    if boot.holds {
        plugin("accept-hold", include_str!("hold.mjs"), json!({"message": HELD, "pass": NEVER_HELD}))?;
    }
    rows.extend(options.patches);
    let file = place.host().join("patch.json");
    // DSH 0.1.5 fails every turn if the nearest manifest above a plugin has a name and no version.
    fs::write(place.host().join("package.json"), r#"{"name": "accept-host", "version": "1.0.0"}"#)?;
    fs::write(&file, serde_json::to_vec_pretty(&rows)?)?;
    Ok(file)
}

fn profile_rows(place: &Place, boot: &Boot, is_earlier: bool) -> Vec<Value> {
    let disable = |id: &str| json!({"id": id, "disabled": true});
    let mount =
        |name: &str| json!({"insert": [{"id": format!("accept-{name}"), "name": format!("@deepseek-ai/dsh-{name}")}]});
    // A probe may delete DSH's home, which must lose no log, and DSH writes its storage after a session has closed.
    let sessions = |id: &str| json!({"id": id, "config": {"root": logs::folder(place), "compression": "none"}});
    let mut rows = vec![
        sessions("session-persistence-jsonl"),
        json!({"id": "storage-json", "config": {"root": place.host().join("storages")}}),
    ];
    rows.extend(
        ["session-title-llm", "session-log-deepseek", "plugin-package-inventory-deepseek", "llm-retry"].map(disable),
    );
    if is_earlier && boot.code && boot.options.profile == Profile::Acp {
        rows.push(mount("code-runtime-worker-thread"));
    }
    // ACP is a row like any other, so it can drive the profiles that have a front end of their own.
    let acp = json!({"insert": [{
        "id": "acp",
        "name": "@deepseek-ai/dsh-acp",
        "config": {"provider": "deepseek-official", "model": "deepseek-v4-flash"},
    }]});
    match boot.options.profile {
        Profile::Acp | Profile::Headless => {
            rows.push(mount("tool-str-replace-editor"));
            // The earlier release has no terminal tools, and does not boot with a row whose package is missing.
            if !boot.pwsh && !is_earlier {
                rows.extend(["terminal", "terminal-bash", "tool-terminal"].map(mount));
            }
        }
        Profile::Web => rows.extend([acp, json!({"id": "tool-fs", "disabled": false})]),
        Profile::SdkMinimal => {
            rows.extend([acp, sessions("sessions"), disable("sdk-jsonrpc-server"), disable("sdk-app-startup")])
        }
    }
    rows
}
