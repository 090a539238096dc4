//! A session's events so far, each sorted and checked once.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::artifacts::Mention;
use crate::canonical::{Exact, whole_number};
use crate::digest::Hasher;
use crate::secrets;

/// Why DSH ended a turn, reduced to labels that cannot carry a message or a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HarnessReason {
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

impl HarnessReason {
    pub(super) fn of(data: &Value) -> Self {
        let reason = data.get("reason").filter(|reason| !reason.is_null()).unwrap_or(data);
        let error = reason.get("error").filter(|error| error.is_object()).unwrap_or(reason);
        Self {
            kind: label(&reason["kind"], 64).unwrap_or_else(|| "unknown".to_owned()),
            status: whole_number(&error["status"]).filter(|status| *status <= 9999),
            code: label(&error["code"], 80).filter(|code| secrets::mask(code) == *code),
        }
    }
}

fn label(value: &Value, most: usize) -> Option<String> {
    let label = value.as_str()?.trim().to_lowercase();
    let is_label = label.len() <= most
        && label.starts_with(|first: char| first.is_ascii_alphanumeric())
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._:-".contains(&byte));
    is_label.then_some(label)
}

/// A turn that has just ended.
pub(super) struct Turn {
    /// How many turns have ended, this one included.
    pub number: u64,
    /// Whether the event gives the same number, or none.
    pub is_numbered_alike: bool,
    pub end_seq: u64,
    pub end_time: u64,
    pub reason: HarnessReason,
    /// What the assistant last said in this turn, as a JSON string.
    pub final_text: String,
    pub mentions: Vec<Mention>,
}

pub(super) struct Transcript {
    /// Sorted JSON, joined by commas.
    events: String,
    /// The digest of the list so far, short of its closing bracket.
    prefix: Hasher,
    count: u64,
    seqs: Option<(u64, u64)>,
    is_well_formed: bool,
    turns: u64,
    final_text: Option<String>,
    mentions: Vec<Mention>,
}

impl Default for Transcript {
    fn default() -> Self {
        let mut prefix = Hasher::default();
        prefix.update("[");
        let (events, mentions) = Default::default();
        Self { events, prefix, count: 0, seqs: None, is_well_formed: true, turns: 0, final_text: None, mentions }
    }
}

impl Transcript {
    /// Adds an event given as JSON text. Returns the turn that it ends, if any.
    pub(super) fn push_text(&mut self, event: &str) -> Option<Turn> {
        let Ok(parsed) = Exact::parse(event) else {
            self.is_well_formed = false;
            return None;
        };
        self.push(&parsed, &parsed.value)
    }

    /// Adds `event`, which is a part of `whole`.
    pub(super) fn push(&mut self, whole: &Exact, event: &Value) -> Option<Turn> {
        let start = self.events.len();
        self.events.extend([if self.count > 0 { "," } else { "" }, &whole.compact(event)]);
        self.prefix.update(&self.events[start..]);
        self.count += 1;

        let kind = event["type"].as_str().unwrap_or_default();
        let (seq, time, data) = (whole_number(&event["seq"]), whole_number(&event["time"]), &event["data"]);
        self.is_well_formed &= super::fits(kind, 128) && time.is_some() && seq > self.seqs.map(|(_, last)| last);
        let seq = seq?;
        self.seqs = Some((self.first_seq().unwrap_or(seq), seq));
        self.mentions.extend(Mention::all_in(seq, data));
        if kind == "assistant/message"
            && let Some(text) = message_text(data)
        {
            self.final_text = Some(whole.compact(&text.into()));
        }
        (kind == "turn/end").then(|| {
            self.turns += 1;
            Turn {
                number: self.turns,
                is_numbered_alike: whole_number(&data["turn"]).is_none_or(|number| number == self.turns),
                end_seq: seq,
                end_time: time.unwrap_or_default(),
                reason: HarnessReason::of(data),
                final_text: self.final_text.take().unwrap_or_else(|| r#""""#.to_owned()),
                mentions: std::mem::take(&mut self.mentions),
            }
        })
    }

    /// The events as sorted JSON, without the brackets around them.
    pub(super) fn events(&self) -> &str {
        &self.events
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn first_seq(&self) -> Option<u64> {
        self.seqs.map(|(first, _)| first)
    }

    /// Whether there are events, each with a type and a time, and their `seq` rises.
    pub(super) fn is_well_formed(&self) -> bool {
        self.is_well_formed && self.count > 0
    }

    pub(super) fn range(&self) -> Value {
        self.seqs.map_or(Value::Null, |(first, last)| json!({"fromSeq": first, "throughSeq": last}))
    }

    pub(super) fn prefix_digest(&self) -> String {
        let mut prefix = self.prefix.clone();
        prefix.update("]");
        super::spelled(&prefix.finish())
    }
}

fn message_text(data: &Value) -> Option<String> {
    [&data["text"], &data["content"], &data["message"]["content"]].into_iter().find_map(|content| match content {
        Value::String(text) => Some(text.clone()),
        Value::Array(parts) => {
            let spoken = parts.iter().filter(|part| part["type"] != "reasoning");
            Some(spoken.filter_map(|part| part["text"].as_str()).collect())
        }
        _ => None,
    })
}
