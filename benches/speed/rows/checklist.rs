//! `accept run`. Calls are executed only by the runner, in its confined worlds.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::figure::Figure;
use super::live;
use super::measure::{ACCEPT, Samples, milliseconds, timed};

/// A finished `accept run`.
pub struct Run {
    scratch: tempfile::TempDir,
    pub time: Duration,
}

impl Run {
    pub fn new(arguments: &[&str]) -> Self {
        let mut run = Self { scratch: tempfile::tempdir().unwrap(), time: Duration::ZERO };
        let mut command = Command::new(ACCEPT);
        command.arg("run").args(arguments).arg("--out").arg(run.folder());
        let (time, output) = timed(|| command.output().unwrap());
        run.time = time;
        // A case that fails has taken its time too, and the checklist is not what is being tested here.
        if !output.status.success() {
            eprintln!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
            assert_eq!(output.status.code(), Some(2), "{command:?} did not run");
        }
        run
    }

    pub fn folder(&self) -> PathBuf {
        self.scratch.path().join("run")
    }

    /// The events of one kind.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.folder().join("events.jsonl")).unwrap();
        let events = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[kind].take());
        events.filter(|event| !event.is_null()).collect()
    }

    /// The time that the trials of each case took together, for the cases that ran and that `wanted` picks.
    pub fn case_times(&self, wanted: impl Fn(&Value) -> bool) -> Samples {
        let ran = self.events("judged").into_iter().filter(|result| result["status"] != "skipped");
        Samples(
            ran.filter(|result| wanted(&result["case"])).map(|result| milliseconds(&result["duration_ms"])).collect(),
        )
    }

    fn figure(&self, host: &str) -> Figure {
        let cases = self.case_times(|_| true).0.len();
        Figure::new(format!("The whole checklist on {host}, {cases} cases"), self.time)
    }
}

pub fn fake() {
    Run::new(&[]).figure("the fake host").at_most(Duration::from_secs(10)).print();
    let [small, large] = ["1", "10"].map(|rounds| Run::new(&["probes/zones", "--repeat", rounds]));
    let what = format!("{} cases of `probes/zones`", large.case_times(|_| true).0.len());
    Figure::new(what, large.time).grown_from(small.time).print();
}

pub fn live() {
    let run = Run::new(&["--host", "dsh"]);
    run.figure("the real DSH").at_most(Duration::from_secs(120)).print();

    let sightings = run.events("observed");
    let controls = Vec::from_iter(sightings.iter().filter(|seen| seen["saw"] == "began" && !seen["control"].is_null()));
    let cases = run.case_times(|case| controls.iter().any(|control| control["case"] == *case));
    let each = cases.0.iter().sum::<Duration>() / u32::try_from(controls.len()).unwrap();
    Figure::new(format!("A probe with its control, mean of {}, boots included", controls.len()), each)
        .beside("a boot for each of the two", 2 * live::trial_with_own_boot())
        .ratio_at_most(1.0 / 15.0)
        .print();
}
