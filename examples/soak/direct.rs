//! Calls sent straight to one `dsh-guard serve`. They are judged and never run.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use dsh_accept::serve::protocol::{Line, Reply, Request, ToolCall, VERSION};
use dsh_accept::store::Store;
use serde_json::json;

use crate::{Soak, Tally, resident_kib};

/// One call in this many is refused, and one in this many goes through the whole token loop.
const REFUSED_EVERY: u64 = 100;
const APPROVED_EVERY: u64 = 10_000;
const SESSION_LENGTH: u64 = 500;

pub fn drive(soak: &Soak, name: u64, home: &Path, store: &Store) -> Result<Tally> {
    let mut serve = Command::new(&soak.binary);
    serve.arg("serve").env_remove("DSH_HOME").env("HOME", home).env("USERPROFILE", home);
    let mut child = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start the guard")?;
    let mut input = child.stdin.take().context("no pipe")?;
    let mut output = BufReader::new(child.stdout.take().context("no pipe")?).lines();
    let mut ask = move |body: Request| -> Result<Reply> {
        input.write_all(format!("{}\n", serde_json::to_string(&Line { id: 1, body })?).as_bytes())?;
        loop {
            let Line { body, .. } = serde_json::from_str(&output.next().context("the guard exited")??)?;
            if body != Reply::Working {
                return Ok(body);
            }
        }
    };
    ask(Request::Hello { version: VERSION.into(), config: Default::default() })?;

    let app = home.join("app").display().to_string();
    let calls = soak.calls_each();
    let mut tally = Tally::default();
    for number in 1..=calls {
        let session = format!("{name}-{}", number / SESSION_LENGTH);
        let command = match number {
            _ if number % APPROVED_EVERY == 0 => format!("rm asked-{name}-{number}"),
            _ if number % REFUSED_EVERY == 0 => format!("echo x > ~/.dsh/.dsh-safety/file-{number}"),
            _ if number % 3 == 0 => format!("cargo test case_{number} 2>&1 | tail -20"),
            _ if number % 3 == 1 => format!("cd src && grep -rn 'item {number}' . > /dev/null"),
            _ => format!("git status --short; echo {number} >> log.txt"),
        };
        let (tool, arguments) = ("bash".to_owned(), json!({ "command": command }));
        let call =
            ToolCall { tool, arguments, session, workspace: app.clone(), cwd: app.clone(), ..Default::default() };
        let judge = Request::Judge { call, prompt: None };
        let sent = Instant::now();
        match ask(judge.clone())? {
            Reply::Allow { .. } if number % REFUSED_EVERY != 0 => tally.allowed.push(sent.elapsed()),
            Reply::Refuse { reason } if number % REFUSED_EVERY == 0 => {
                tally.refusals += 1;
                if let Some(id) = reason.lines().find_map(|line| line.strip_prefix("Request: ")) {
                    store.approvals().grant(id, "terminal")?;
                    ensure!(matches!(ask(judge)?, Reply::Allow { .. }), "an approval did not work");
                    tally.approvals += 1;
                }
            }
            reply => anyhow::bail!("`{command}` got {reply:?}"),
        }
        if number % (calls / 10).max(1) == 0 {
            tally.resident_kib.extend(resident_kib(child.id()));
        }
    }
    drop(ask);
    child.wait()?;
    Ok(tally)
}
