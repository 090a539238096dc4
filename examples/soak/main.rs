//! A soak of `dsh-guard serve`: is its memory flat, and does the journal keep every line whole?
//!
//! ```text
//! cargo build --release && cargo run --release --example soak -- target/release/dsh-guard [--processes 4]
//! ```
//!
//! The calls are judged and never run.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dsh_accept::Home;
use dsh_accept::serve::protocol::{Line, Reply, Request, ToolCall, VERSION};
use dsh_accept::store::{Record, Store};
use serde_json::json;

/// One call in this many is refused, and one in this many goes through the whole token loop.
const REFUSED_EVERY: u64 = 100;
const APPROVED_EVERY: u64 = 10_000;
const SESSION_LENGTH: u64 = 500;
/// Resident memory may grow by this much between the first tenth of the run and its end.
const FLAT_KIB: u64 = 1024;

#[derive(Parser)]
struct Soak {
    /// The dsh-guard to start
    binary: PathBuf,
    /// How many calls in all
    #[arg(long, default_value_t = 1_000_000)]
    calls: u64,
    /// How many processes share them, and one home
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    processes: u64,
}

#[derive(Default)]
struct Tally {
    allowed: Vec<Duration>,
    refusals: usize,
    approvals: usize,
    /// After each tenth of the calls. Empty without `/proc`.
    resident_kib: Vec<u64>,
}

fn main() -> Result<()> {
    let soak = Soak::parse();
    let root = tempfile::tempdir()?;
    let home = root.path().join("home");
    fs::create_dir_all(home.join("app/src"))?;
    let store = Store::at(&Home::at(home.join(".dsh"))?);

    let started = Instant::now();
    let tallies = std::thread::scope(|scope| {
        let (soak, home, store) = (&soak, &home, &store);
        let drivers: Vec<_> =
            (0..soak.processes).map(|name| scope.spawn(move || drive(soak, name, home, store))).collect();
        drivers.into_iter().map(|driver| driver.join().expect("a driver panicked")).collect::<Result<Vec<_>>>()
    })?;
    println!("{} calls through {} process(es) in {:.1?}", soak.calls, soak.processes, started.elapsed());

    let mut times: Vec<Duration> = tallies.iter().flat_map(|tally| tally.allowed.iter().copied()).collect();
    times.sort_unstable();
    let percentile = |rank: usize| times.get(times.len() * rank / 100).copied().unwrap_or_default();
    println!("round trip of an allowed call: median {:.1?}, 99th percentile {:.1?}", percentile(50), percentile(99));
    for Tally { resident_kib, .. } in &tallies {
        println!("resident KiB after each tenth: {resident_kib:?}");
        ensure!(resident_kib.iter().all(|&now| now <= resident_kib[0] + FLAT_KIB), "memory is not flat");
    }

    let records = every_line(&store)?;
    let count = |kind| records.iter().filter(|record| record.kind == kind).count();
    let found = (count("guard-block"), count("approval-consume"));
    let expected = tallies.iter().fold((0, 0), |sum, tally| (sum.0 + tally.refusals, sum.1 + tally.approvals));
    println!("journal: {} whole lines; refusals and spends {found:?}, expected {expected:?}", records.len());
    ensure!(found == expected, "the journal lost lines, or the run was long enough to rotate some away");
    Ok(())
}

fn drive(soak: &Soak, name: u64, home: &Path, store: &Store) -> Result<Tally> {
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
    let calls = soak.calls / soak.processes;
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

fn resident_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()
}

/// Unlike the journal's own reader, this fails on a torn line.
fn every_line(store: &Store) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for file in fs::read_dir(store.folder())? {
        let path = file?.path();
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            for line in fs::read_to_string(&path)?.lines() {
                records.push(serde_json::from_str(line).with_context(|| format!("a torn line in {}", path.display()))?);
            }
        }
    }
    Ok(records)
}
