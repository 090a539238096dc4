//! The way from the scripted model to DSH, and what can go wrong on it.

use std::io::Write;
use std::sync::{Arc, Mutex};

use serde_json::json;

#[derive(Clone, Copy)]
pub enum Trouble {
    /// An error status, and the service's words for it.
    Status(u16, &'static str),
    Stalls,
    DropsStream,
}

#[derive(Clone, Default)]
pub struct Line(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    trouble: Option<Trouble>,
    /// Connections that are kept open, and silent.
    stalled: Vec<Box<dyn Write + Send>>,
}

impl Line {
    pub fn set(&self, trouble: Option<Trouble>) {
        *self.0.lock().expect("no sender panics") = State { trouble, stalled: Vec::new() };
    }

    /// Sends a stream of events, unless there is trouble.
    pub(super) fn send(&self, stream: &str, mut connection: Box<dyn Write + Send>) {
        let mut state = self.0.lock().expect("no sender panics");
        // Whatever the wire format, the last event is the one that ends the reply.
        let unfinished = &stream[..stream.trim_end().rfind("\n\n").map_or(0, |end| end + 2)];
        let response = match state.trouble {
            None => response(200, EVENTS, stream.len(), stream),
            Some(Trouble::Stalls) => response(200, EVENTS, stream.len(), unfinished),
            Some(Trouble::DropsStream) => response(200, EVENTS, unfinished.len(), unfinished),
            Some(Trouble::Status(status, message)) => {
                let body = json!({"error": {"message": message}}).to_string();
                response(status, "application/json", body.len(), &body)
            }
        };
        // One write, or the second would wait 40 ms for the first to be acknowledged. If DSH has hung up, the driver
        // learns it from the end of the turn.
        let _ = connection.write_all(response.as_bytes()).and_then(|()| connection.flush());
        if matches!(state.trouble, Some(Trouble::Stalls)) {
            state.stalled.push(connection);
        }
    }
}

const EVENTS: &str = "text/event-stream";

fn response(status: u16, kind: &str, length: usize, body: &str) -> String {
    format!("HTTP/1.1 {status} \r\ncontent-type: {kind}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}")
}
