//! The shim's part: one `dsh-guard serve`, started on demand and replaced when it fails.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use dsh_accept::serve::protocol::{self, Line, Reply, Request, ToolCall};
use dsh_accept::store::Store;

use crate::world::Place;

/// The shim's default.
const DEADLINE: Duration = Duration::from_secs(10);

pub struct Guard {
    place: Place,
    server: Option<Server>,
}

impl Guard {
    pub fn new(place: Place) -> Self {
        Self { place, server: None }
    }

    /// The guard's reply about `call`, or the refusal that stands in for it while the guard is out of service.
    pub fn ask(&mut self, call: &ToolCall, request: Request) -> Result<Reply, String> {
        self.try_ask(request).map_err(|error| {
            let cause = format!("{error:#}");
            // The refusal must not depend on the state folder, which may be the fault.
            let _ = Store::at(&self.place.dsh_home()).in_session(&call.session).report_outage(&call.tool, &cause);
            format!("[dsh-guard] blocked: the guard is out of service: {cause}.")
        })
    }

    /// Starts the guard before any call, as DSH does while it boots. The first call reports a failure.
    pub fn start(&mut self) {
        self.server = self.server.take().or_else(|| Server::start(&self.place).ok());
    }

    /// Passes on news that only a running guard needs.
    pub fn tell(&mut self, request: Request) {
        self.server.take_if(|server| server.ask(request).is_err());
    }

    fn try_ask(&mut self, request: Request) -> Result<Reply> {
        self.server.take_if(|server| !matches!(server.child.try_wait(), Ok(None)));
        let mut server = self.server.take().map_or_else(|| Server::start(&self.place), Ok)?;
        let reply = server.ask(request)?;
        self.server = Some(server);
        Ok(reply)
    }
}

struct Server {
    child: Child,
    lines: Receiver<String>,
    requests_sent: u64,
}

impl Server {
    fn start(place: &Place) -> Result<Self> {
        let mut command = place.command(&place.guard);
        command.args(["serve", "--home"]).arg(place.dsh_home().path());
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = child.context("it could not be started")?;
        let stdout = BufReader::new(child.stdout.take().context("it has no output")?);
        let (sender, lines) = channel();
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut server = Self { child, lines, requests_sent: 0 };
        let hello = Request::Hello { version: protocol::VERSION.to_owned(), config: serde_json::Map::new() };
        let reply = server.ask(hello)?;
        ensure!(reply == Reply::Ready { version: protocol::VERSION.to_owned() }, "it is of another version: {reply:?}");
        Ok(server)
    }

    fn ask(&mut self, body: Request) -> Result<Reply> {
        self.requests_sent += 1;
        let line = serde_json::to_string(&Line { id: self.requests_sent, body })? + "\n";
        self.child.stdin.as_mut().context("it has no input")?.write_all(line.as_bytes()).context("it exited")?;
        loop {
            let line = match self.lines.recv_timeout(DEADLINE) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => bail!("it did not answer within {} ms", DEADLINE.as_millis()),
                Err(RecvTimeoutError::Disconnected) => bail!("it exited"),
            };
            let reply = serde_json::from_str::<Line<Reply>>(&line).ok().filter(|reply| reply.id == self.requests_sent);
            match reply.context("it answered nonsense")?.body {
                Reply::Working => {}
                reply => return Ok(reply),
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
