//! Clocks and processes.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::figure::Quantity;
use super::world::World;

pub const GUARD: &str = env!("CARGO_BIN_EXE_dsh-guard");
pub const ACCEPT: &str = env!("CARGO_BIN_EXE_accept");

pub fn in_project(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The folder of the npm package cc-safety-net.
pub fn peer() -> PathBuf {
    std::env::var_os("CC_SAFETY_NET").expect("scripts/bench installs the peer and names it").into()
}

#[derive(Default)]
pub struct Samples(pub Vec<Duration>);

impl Samples {
    pub fn mean(&self) -> Duration {
        self.0.iter().sum::<Duration>().div_f64(self.0.len() as f64)
    }

    pub fn percentile(&self, percent: usize) -> Duration {
        let mut sorted = self.0.clone();
        sorted.sort();
        sorted[sorted.len() * percent / 100]
    }

    pub fn median(&self) -> Duration {
        self.percentile(50)
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    (start.elapsed(), result)
}

/// The median time of each of several things. They take turns, so that the machine's load falls on all alike.
pub fn medians<const N: usize>(rounds: usize, mut round: impl FnMut() -> [Duration; N]) -> [Duration; N] {
    let times: Vec<_> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|index| Samples(times.iter().map(|round| round[index]).collect()).median())
}

/// A program that is run in a world's workspace, with that world's home.
pub struct Program<'a> {
    world: &'a World,
    argv: Vec<PathBuf>,
    input: Option<tempfile::NamedTempFile>,
}

impl<'a> Program<'a> {
    pub fn new(world: &'a World, program: impl AsRef<OsStr>, arguments: &[&str]) -> Self {
        let program = which::which(&program).unwrap_or_else(|_| panic!("{:?} is needed", program.as_ref()));
        Self { world, argv: [program].into_iter().chain(arguments.iter().map(PathBuf::from)).collect(), input: None }
    }

    pub fn reading(self, text: &str) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        Self { input: Some(file), ..self }
    }

    pub fn command(&self) -> Command {
        self.under(&[])
    }

    fn under(&self, wrapper: &[PathBuf]) -> Command {
        let argv = [wrapper, &self.argv].concat();
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).current_dir(self.world.path("ws")).env_clear().envs(self.world.variables());
        command.stdin(self.input.as_ref().map_or(Stdio::null(), |file| File::open(file).unwrap().into()));
        command
    }

    /// From its start to its exit, and what it printed.
    pub fn run(&self) -> (Duration, String) {
        succeed(&mut self.command())
    }

    pub fn time(&self) -> Duration {
        self.run().0
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.run().1).unwrap()
    }

    /// The peak of its resident memory. GNU time starts it, because a child inherits its parent's peak.
    pub fn memory(&self) -> Quantity {
        let report = self.world.path("peak");
        succeed(&mut self.under(&["/usr/bin/time".into(), "--format=%M".into(), "--output".into(), report.clone()]));
        kibibytes(&fs::read_to_string(report).unwrap())
    }
}

pub fn kibibytes(number: &str) -> Quantity {
    Quantity::Bytes(number.trim().parse::<f64>().unwrap() * 1024.0)
}

pub fn succeed(command: &mut Command) -> (Duration, String) {
    let (time, output) = timed(|| command.output().unwrap());
    let [printed, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} failed:\n{printed}{errors}");
    (time, printed.into_owned())
}

/// Writes out what the set-up left in the page cache, so that it does not count against what is measured.
pub fn settle(world: &World) {
    nix::unistd::syncfs(File::open(world.root()).unwrap()).unwrap();
}

pub fn milliseconds(number: &Value) -> Duration {
    Duration::from_secs_f64(number.as_f64().unwrap() / 1e3)
}
