//! Plays the part of `receipts.mjs` towards `dsh-guard observe`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{GUARD, files, read_json};

pub const SESSION: &str = "session-1";

pub struct Observer {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
    /// The members of every batch besides its events.
    pub session: Value,
    pub greeting: Value,
}

impl Observer {
    pub fn start(output_dir: &Path, mut config: Value) -> Self {
        config.as_object_mut().unwrap().entry("outputDir").or_insert(json!(output_dir));
        let mut command = Command::new(GUARD);
        command.arg("observe").env("DEEPSEEK_API_KEY", "private").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let session = json!({"id": 2, "feed": 1, "session": SESSION, "format": 4});
        let mut observer = Self { child, answers, session, greeting: Value::Null };
        observer.write(&json!({"id": 1, "config": config}).to_string());
        observer.greeting = observer.answer();
        observer
    }

    pub fn catching_up(mut self) -> Self {
        self.session["liveFrom"] = u32::MAX.into();
        self
    }

    /// Sends `events`, a JSON list, without waiting.
    pub fn send(&mut self, events: impl ToString) {
        self.write(&format!(r#"{{"events":{},{}"#, events.to_string(), &self.session.to_string()[1..]));
    }

    /// For each turn of the batch that was sent, the outcome and the reason.
    pub fn outcomes(&mut self) -> Vec<String> {
        let describe = |receipt: &Value| format!("{} {}", receipt["outcome"], receipt["reason"]).replace('"', "");
        self.answer()["receipts"].as_array().unwrap().iter().map(describe).collect()
    }

    pub fn observe(mut self, events: impl ToString) -> Vec<String> {
        self.send(events);
        self.outcomes()
    }

    fn write(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn answer(&mut self) -> Value {
        serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap()
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        // This closes its input first.
        self.child.wait().unwrap();
    }
}

/// A session with a completed turn for each item, which is the `data` of an event inside that turn.
pub fn turns(contents: &[Value]) -> Value {
    let events = contents.iter().zip(1..).flat_map(|(data, turn)| {
        [("tool/result", data.clone()), ("turn/end", json!({"turn": turn, "reason": {"kind": "completed"}}))]
    });
    events
        .zip(0..)
        .map(|((kind, data), seq)| json!({"type": kind, "seq": seq, "time": 1000 + seq, "data": data}))
        .collect()
}

pub fn one_turn() -> Value {
    turns(&[json!({})])
}

/// Everything in the `receipts` folder, in the order of the turns.
pub fn receipt_files(output_dir: &Path) -> Vec<PathBuf> {
    let folder = output_dir.join("receipts");
    let mut paths: Vec<_> = files(&folder).iter().map(|name| folder.join(name)).collect();
    paths.sort_by_key(|path| read_json(path)["subject"]["turnEndSeq"].as_u64());
    paths
}

#[track_caller]
pub fn only_receipt(output_dir: &Path) -> Value {
    let paths = receipt_files(output_dir);
    assert_eq!(paths.len(), 1, "{paths:?}");
    read_json(&paths[0])
}
