//! Lines in and lines out.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::protocol::{Line, Reply, Request};

const LONGEST_LINE: u64 = 64 << 20;
/// A buffer that one large call has grown is not kept at that size.
const KEPT_CAPACITY: usize = 64 << 10;
const HEARTBEAT: Duration = Duration::from_millis(100);
/// Work that takes longer than this is stuck, and the host's deadline should end it.
const LONGEST_WORK: Duration = Duration::from_secs(600);

/// The id of a line, and its request or why that cannot be read.
type Incoming = (u64, Result<Request, String>);

/// Reads the next request, or `None` at the end of the input.
pub(super) fn receive(input: &mut impl BufRead, buffer: &mut Vec<u8>) -> io::Result<Option<Incoming>> {
    buffer.clear();
    buffer.shrink_to(KEPT_CAPACITY);
    if input.take(LONGEST_LINE).read_until(b'\n', buffer)? == 0 {
        return Ok(None);
    }
    if buffer.len() as u64 == LONGEST_LINE && !buffer.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some((id_of(buffer), Err(format!("it is larger than {} MiB", LONGEST_LINE >> 20)))));
    }
    Ok(Some(match serde_json::from_slice::<Line<Request>>(buffer) {
        Ok(Line { id, body }) => (id, Ok(body)),
        Err(error) => (id_of(buffer), Err(error.to_string())),
    }))
}

/// Hosts write the id first, so it can be had from a line that is unreadable further on.
fn id_of(line: &[u8]) -> u64 {
    let number = line.strip_prefix(br#"{"id":"#).unwrap_or_default();
    u64::deserialize(&mut serde_json::Deserializer::from_slice(number)).unwrap_or_default()
}

/// The way back to the host for one request.
pub(super) struct Answer<'a> {
    pub id: u64,
    pub output: &'a mut (dyn Write + Send),
}

impl Answer<'_> {
    pub fn send(&mut self, reply: Reply) -> io::Result<()> {
        let mut line = serde_json::to_vec(&Line { id: self.id, body: reply })?;
        line.push(b'\n');
        self.output.write_all(&line)?;
        self.output.flush()
    }

    /// Does work that may rightly be slow, such as copying or waiting for a lock, telling the host that it goes on.
    pub fn after_working<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        std::thread::scope(|scope| {
            let (_working, finished) = mpsc::channel::<()>();
            scope.spawn(move || {
                while finished.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout)
                    && started.elapsed() < LONGEST_WORK
                    && self.send(Reply::Working).is_ok()
                {}
            });
            work()
        })
    }
}
