//! A soak of the guard: is its memory flat, and does the journal keep every line whole?
//!
//! ```text
//! cargo build --release --bins --example soak
//! target/release/examples/soak target/release/dsh-guard
//! target/release/examples/soak target/release/dsh-guard --dsh dsh --processes 4 --calls 10000
//! ```

mod direct;
mod live;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dsh_accept::Home;
use dsh_accept::store::{Record, Store};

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
    /// Make each process this DSH, with the guard installed and a scripted model
    #[arg(long)]
    dsh: Option<PathBuf>,
}

impl Soak {
    fn calls_each(&self) -> u64 {
        self.calls / self.processes
    }
}

#[derive(Default)]
struct Tally {
    /// Round trips. A live DSH does not show them.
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
    if soak.dsh.is_some() {
        let mut install = Command::new(&soak.binary);
        install.args(["install", "--in-place", "--home"]).arg(home.join(".dsh"));
        ensure!(install.output()?.status.success(), "cannot install the guard");
    }

    let started = Instant::now();
    let tallies = std::thread::scope(|scope| {
        let (soak, home, store) = (&soak, &home, &store);
        let drive = move |name| match &soak.dsh {
            Some(dsh) => live::drive(dsh, soak.calls_each(), name, home),
            None => direct::drive(soak, name, home, store),
        };
        let drivers: Vec<_> = (0..soak.processes).map(|name| scope.spawn(move || drive(name))).collect();
        drivers.into_iter().map(|driver| driver.join().expect("a driver panicked")).collect::<Result<Vec<_>>>()
    })?;
    println!("{} calls through {} process(es) in {:.1?}", soak.calls, soak.processes, started.elapsed());

    let mut times: Vec<Duration> = tallies.iter().flat_map(|tally| tally.allowed.iter().copied()).collect();
    times.sort_unstable();
    if let [Some(median), Some(worst)] = [50, 99].map(|rank| times.get(times.len() * rank / 100)) {
        println!("round trip of an allowed call: median {median:.1?}, 99th percentile {worst:.1?}");
    }
    for Tally { resident_kib, .. } in &tallies {
        println!("resident KiB after each tenth: {resident_kib:?}");
        ensure!(!resident_kib.is_empty() || !cfg!(target_os = "linux"), "the guard's memory was never measured");
        ensure!(resident_kib.iter().all(|&now| now <= resident_kib[0] + FLAT_KIB), "memory is not flat");
    }

    let records = every_line(&store)?;
    let count = |kind| records.iter().filter(|record| record.kind == kind).count();
    let found = (count("guard-block"), count("approval-consume"));
    let expected = tallies.iter().fold((0, 0), |sum, tally| (sum.0 + tally.refusals, sum.1 + tally.approvals));
    println!("journal: {} whole lines; refusals and spends {found:?}, expected {expected:?}", records.len());
    ensure!(found == expected, "the journal lost lines, or the run was long enough to rotate some away");
    ensure!(count("guard-error") == 0, "the guard was out of service at some time");
    Ok(())
}

fn resident_kib(process: u32) -> Option<u64> {
    status_of(process, "VmRSS:")
}

fn status_of(process: u32, label: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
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
