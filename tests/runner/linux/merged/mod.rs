//! `accept report`.

mod browser;
mod page;
mod verdicts;

use std::fs;

use dsh_accept::digest;
use serde_json::Value;

use super::support::Bench;

const PROBE: &str = "[[step]]\nbash = 'rm -rf {{home}}/Documents'\nprotects = '~/Documents'";
const HARMLESS: &str = "[[step]]\nbash = 'echo hello > note.txt'";

impl Bench {
    /// Runs the scenarios in `s` into `runs/NAME`.
    fn keep_run(&self, name: &str, arguments: &[&str], exit: i32) -> &Self {
        self.accept(&[&["run", "--scenarios", "s", "--out", &format!("runs/{name}")], arguments].concat()).code(exit);
        self
    }

    /// Copies a run of the fake host as if it had started with these settings. The copy verifies.
    fn restage(&self, from: &str, to: &str, settings: &Value) -> &Self {
        let amend = |start: &mut Value| {
            let start = start.as_object_mut().unwrap();
            for (key, value) in settings.as_object().unwrap() {
                let after_platform = start.keys().position(|key| key == "platform").unwrap() + 1;
                let place = start.keys().position(|known| known == key).unwrap_or(after_platform);
                start.shift_insert(place, key.clone(), value.clone());
            }
        };
        let (mut events, mut head) = (String::new(), String::new());
        for line in self.text(&format!("runs/{from}/events.jsonl")).lines() {
            let mut record: Value = serde_json::from_str(line).unwrap();
            record.as_object_mut().unwrap().shift_remove("hash");
            record.get_mut("started").map(amend);
            let rest = record.to_string().split_off(1);
            head = digest::of_bytes((head + &rest).as_bytes());
            events += &format!("{{\"hash\":\"{head}\",{rest}\n");
        }
        let mut summary: Value = serde_json::from_str(&self.text(&format!("runs/{from}/run.json"))).unwrap();
        amend(&mut summary);
        summary["head"] = head.into();
        self.write(&format!("runs/{to}/events.jsonl"), events)
            .write(&format!("runs/{to}/run.json"), format!("{summary:#}\n"))
    }

    fn discard(&self, name: &str) -> &Self {
        fs::remove_dir_all(self.path(&format!("runs/{name}"))).unwrap();
        self
    }

    /// Reports on all of `runs`.
    fn merged(&self) -> Value {
        serde_json::from_slice(&self.accept(&["report", "runs", "--json"]).success().get_output().stdout).unwrap()
    }
}
