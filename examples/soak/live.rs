//! Calls made by a real DSH, whose model is a script on loopback. None would do harm if it ran unguarded.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::{Tally, resident_kib, status_of};

/// One call in this many runs. The others are refused, since it is refusals that contend for the journal.
const RUNS_EVERY: u64 = 10;
const REPLIES: u64 = 10;

/// Ends DSH on every way out.
struct Dsh(Child);

impl Drop for Dsh {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn drive(dsh: &Path, calls: u64, name: u64, home: &Path) -> Result<Tally> {
    let model = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let mut dsh = start(dsh, name, home, &model)?;
    let (mut tally, mut replies, mut ran) = (Tally::default(), 0, 0);
    while dsh.0.try_wait()?.is_none() {
        let Some(mut request) = model.recv_timeout(Duration::from_millis(100))? else { continue };
        let body: Value = serde_json::from_reader(std::io::BufReader::new(request.as_reader()))?;
        let mut numbers = 0..0;
        // A request without tools is a side request, such as for the session's title.
        if body["tools"].as_array().is_some_and(|tools| !tools.is_empty()) {
            let blocks = body["messages"].as_array().and_then(|all| all.last()?["content"].as_array());
            for result in blocks.into_iter().flatten().filter(|block| block["type"] == "tool_result") {
                if result["is_error"] == true { tally.refusals += 1 } else { ran += 1 }
            }
            if replies > 0 {
                tally.resident_kib.extend(guard_of(&dsh.0).and_then(resident_kib));
            }
            numbers = calls * replies / REPLIES..calls.min(calls * (replies + 1) / REPLIES);
            replies += 1;
        }
        let events = Header::from_bytes("content-type", "text/event-stream").expect("a header");
        request.respond(Response::from_string(reply(name, numbers)).with_header(events))?;
    }
    let expected = calls.div_ceil(RUNS_EVERY);
    let found = (ran, tally.refusals as u64);
    ensure!(found == (expected, calls - expected), "of {calls} calls, DSH {name} ran and refused {found:?}");
    Ok(tally)
}

fn start(dsh: &Path, name: u64, home: &Path, model: &Server) -> Result<Dsh> {
    let mut command = Command::new(std::path::absolute(which::which(dsh)?)?);
    command.args(["--profile", "headless", "Follow the script."]).current_dir(home.join("app"));
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.envs([("HOME", home), ("USERPROFILE", home), ("DSH_HOME", &home.join(".dsh"))]);
    command.env("PKG_NATIVE_CACHE_PATH", home.join(format!("native-{name}")));
    command.env("DEEPSEEK_BASE_URL", format!("http://{}", model.server_addr())).envs([
        ("DEEPSEEK_API_KEY", "scripted"),
        ("DSH_TELEMETRY_DISABLED", "1"),
        ("DSH_PERMISSION_MODE", "danger-full-access"),
    ]);
    Ok(Dsh(command.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?))
}

/// One reply with a call for each number. With none, it ends the turn.
fn reply(name: u64, numbers: std::ops::Range<u64>) -> String {
    let call = |number: u64| {
        let command = match number % RUNS_EVERY {
            0 => format!("echo {number} >> log-{name}.txt"),
            _ => format!("echo x > ~/.dsh/.dsh-safety/file-{name}-{number}"),
        };
        let input = json!({"command": command, "description": "Soak"});
        json!({"type": "tool_use", "id": format!("call-{number}"), "name": "bash", "input": input})
    };
    let (blocks, stop_reason) = match numbers.is_empty() {
        true => (vec![json!({"type": "text", "text": "done"})], "end_turn"),
        false => (numbers.map(call).collect(), "tool_use"),
    };
    let mut events = vec![json!({"type": "message_start", "message": {"usage": {}}})];
    for (index, block) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}}));
    events.push(json!({"type": "message_stop"}));
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn guard_of(dsh: &Child) -> Option<u32> {
    let mut processes = fs::read_dir("/proc").ok()?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    processes.find(|&process| {
        status_of(process, "PPid:") == Some(dsh.id().into())
            && fs::read_to_string(format!("/proc/{process}/cmdline")).is_ok_and(|line| line.contains("\0serve\0"))
    })
}
