//! DSH's session logs: its own account of the calls, beside what the model was told.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dsh_accept::digest;
use dsh_accept::session_log::{self, Log};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::world::{self, Place};

/// The system prompt and the tool definitions: most of every log, and much the same in each.
const BOILERPLATE: [&str; 2] = ["system/message", "request/header"];

#[derive(Debug, Serialize, Deserialize)]
pub struct SessionLog {
    /// The header and the events.
    pub lines: Vec<Value>,
    /// Whether each call ended in an error, by its id, which may repeat.
    pub errors: BTreeMap<String, Vec<bool>>,
}

pub fn folder(place: &Place) -> PathBuf {
    place.host().join("sessions")
}

impl SessionLog {
    pub fn files(place: &Place) -> Result<Vec<PathBuf>> {
        let folder = folder(place);
        Ok(if folder.exists() { session_log::find(&folder)? } else { Vec::new() })
    }

    /// Reads and removes the logs of the sessions that have closed.
    pub fn collect(place: &Place) -> Result<Vec<Self>> {
        let take = |file: &PathBuf| {
            let log = Self::read(file).with_context(|| format!("cannot read {}", file.display()))?;
            world::remove(file.parent().unwrap_or(file))?;
            Ok(log)
        };
        Self::files(place)?.iter().map(take).collect()
    }

    fn read(file: &Path) -> Result<Self> {
        let mut log = Log::open(file)?;
        let (mut lines, mut errors) =
            (vec![session_log::parse_lossy(log.header_line())?], BTreeMap::<_, Vec<_>>::new());
        while let Some(event) = log.next_event()? {
            if BOILERPLATE.contains(&&*event.kind) {
                let elided = digest::of_bytes(event.line.as_bytes());
                lines.push(
                    json!({"type": event.kind, "seq": event.seq, "time": event.time, "data": {"elided": elided}}),
                );
                continue;
            }
            let line: Value = session_log::parse_lossy(event.line)?;
            let message = &line["data"]["message"];
            // Version 3 keeps the result in a block of the message.
            let message = if message["toolCallId"].is_null() { &message["content"][0] } else { message };
            if let ("tool/result", Some(call)) = (&*event.kind, message["toolCallId"].as_str()) {
                errors.entry(call.to_owned()).or_default().push(message["isError"] == true);
            }
            lines.push(line);
        }
        Ok(Self { lines, errors })
    }
}
