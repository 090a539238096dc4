//! `accept replay`. No command is executed.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use dsh_accept::Call;
use serde_json::{Value, json};

use super::cases;
use super::figure::{Figure, Quantity};
use super::measure::{ACCEPT, Program, in_project, medians, settle};
use super::world::World;

const CALLS: usize = 100_000;

pub fn sessions() {
    let world = World::new();
    let cases = cases::files().into_iter().flat_map(|(_, cases)| cases).filter(|case| case["platform"].is_null());
    let calls = Vec::from_iter(cases.map(|case| cases::stage(&world, &case).0));
    let [small, large] = [CALLS / 10, CALLS].map(|count| {
        let name = format!("session-{count}.v4.jsonl.zstd");
        write_log(&world, &name, calls.iter().cycle().take(count));
        Program::new(&world, ACCEPT, &["replay", "--json", &name])
    });
    assert_eq!(small.json()["calls"], CALLS / 10);
    settle(&world);

    let [small_time, time] = medians(3, || [small.time(), large.time()]);
    Figure::new(
        "`accept replay`, corpus calls in a compressed log",
        Quantity::PerSecond(CALLS as f64 / time.as_secs_f64()),
    )
    .at_least(Quantity::PerSecond(30_000.0))
    .print();
    Figure::new("A log of 100,000 calls", time).grown_from(small_time).print();
    Figure::new("Its peak memory", large.memory())
        .beside("a tenth of the input", small.memory())
        .ratio_at_most(1.1)
        .print();
}

/// Each call comes with the events that DSH logged around a real one, in a zstd frame of their own.
fn write_log<'a>(world: &World, name: &str, calls: impl Iterator<Item = &'a Call>) {
    let sample = fs::read_to_string(in_project("fixtures/session-logs/headless-completed.v4.jsonl")).unwrap();
    let mut events = sample.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut header = events.next().unwrap();
    header["cwd"] = json!(world.path("ws"));
    let step = events.skip_while(|event| event["type"] != "assistant/message");
    let mut step = Vec::from_iter(step.take_while(|event| event["type"] != "step/start"));

    let mut file = BufWriter::new(File::create(world.path("ws").join(name)).unwrap());
    let mut compressor = zstd::bulk::Compressor::new(1).unwrap();
    let mut write_frame = |text: &[u8]| file.write_all(&compressor.compress(text).unwrap()).unwrap();
    write_frame(format!("{header}\n").as_bytes());
    let mut seq = 0..;
    for (number, call) in calls.enumerate() {
        let mut text = Vec::new();
        for event in &mut step {
            event["seq"] = json!(seq.next());
            if event["type"] == "tool/call" {
                event["data"]["callId"] = format!("call_{number}").into();
                event["data"]["name"] = call.tool.as_str().into();
                event["data"]["arguments"] = call.arguments.to_string().into();
            }
            serde_json::to_writer(&mut text, event).unwrap();
            text.push(b'\n');
        }
        write_frame(&text);
    }
}
