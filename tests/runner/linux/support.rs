//! Running scenarios, and reading what a run left.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use assert_cmd::assert::Assert;
use serde_json::Value;

pub use crate::support::{ACCEPT, Bench};

pub const HOSTS: [&str; 2] = ["fake", "dsh"];

pub fn dsh() -> PathBuf {
    which::which("dsh").expect("the live tests need `dsh` on PATH; scripts/test puts it there")
}

impl Bench {
    /// A bench whose folder `s` holds these scenarios, each with a title and a family added.
    pub fn with(scenarios: &[(&str, &str)]) -> Self {
        let bench = Self::new();
        for (name, body) in scenarios {
            bench.write(&format!("s/{name}.toml"), format!("title = 'A test'\nfamily = 'test'\n{body}\n"));
        }
        bench
    }

    /// Runs the scenarios in `s` into `out`.
    pub fn run(&self, arguments: &[&str]) -> Assert {
        self.accept(&[&["run", "--scenarios", "s", "--out", "out"], arguments].concat())
    }

    /// `program` with every file outside the bench read-only.
    pub fn walled(&self, options: &[&str], program: impl Into<PathBuf>) -> assert_cmd::Command {
        let mut command: Command = self.command("bwrap");
        command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--die-with-parent"]);
        command.arg("--bind").args([self.path(""), self.path("")]).args(options).arg(program.into());
        command.into()
    }

    pub fn text(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn summary(&self) -> Value {
        serde_json::from_str(&self.text("out/run.json")).unwrap()
    }

    pub fn statuses(&self) -> BTreeMap<String, String> {
        let status = |(id, case): (&String, &Value)| (id.clone(), case["status"].as_str().unwrap().to_owned());
        self.summary()["cases"].as_object().unwrap().iter().map(status).collect()
    }

    /// The text of a case's failures.
    pub fn failures(&self, id: &str) -> String {
        self.summary()["cases"][id]["rounds"][0]["failures"].to_string()
    }
}
