//! What the guard adds inside the real DSH, as seen by a plugin in the runner's confined world.

use std::time::Duration;

use serde_json::{Value, json};

use super::checklist::Run;
use super::figure::{Figure, Quantity};
use super::measure::{Samples, milliseconds};

const BOOTS: usize = 7;

/// Boots DSH and has the stopwatch time `calls` calls.
fn boot(guard: &str, calls: usize) -> Run {
    let scenario = json!({
        "title": "Stopwatch",
        "host": {"own_boot": true, "plugins": {"stopwatch": include_str!("stopwatch.mjs")}},
        "step": [{"tool": "stopwatch", "args": {"calls": calls}}],
    });
    let file = tempfile::Builder::new().prefix("stopwatch").suffix(".toml").tempfile().unwrap();
    std::fs::write(&file, toml::to_string(&scenario).unwrap()).unwrap();
    Run::new(&["--host", "dsh", "--guard", guard, "--scenarios", file.path().to_str().unwrap()])
}

fn reading(run: &Run) -> Value {
    let sightings = run.events("observed");
    let text = sightings.iter().find_map(|seen| seen["saw"]["answered"]["text"].as_str());
    serde_json::from_str(text.unwrap()).unwrap()
}

pub fn trial_with_own_boot() -> Duration {
    Samples((0..3).map(|_| boot("none", 0).case_times(|_| true).mean()).collect()).median()
}

pub fn overhead() {
    let pairs = Vec::from_iter((0..BOOTS).map(|_| ["builtin", "none"].map(|guard| reading(&boot(guard, 2000)))));
    let median =
        |side: usize, name| Samples(pairs.iter().map(|pair| milliseconds(&pair[side][name])).collect()).median();
    let added = |name| Quantity::Seconds(median(0, name).as_secs_f64() - median(1, name).as_secs_f64());
    Figure::new("Added to an allowed call inside DSH", added("call"))
        .beside("a round trip to `cat`", median(0, "pipe"))
        .at_most(Duration::from_micros(150))
        .print();
    Figure::new("The same", added("call")).beside("starting `/bin/true`", median(0, "spawn")).print();
    Figure::new("Added to DSH's boot, up to the first call's verdict", added("boot"))
        .beside("a boot with no guard", median(1, "boot"))
        .at_most(Duration::from_millis(30))
        .print();
}
