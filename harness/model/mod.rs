//! The scripted model: a loopback server that hands each of DSH's requests to whoever drives the host.
//!
//! The driver answers when its next step is due, so a person's step can happen in the middle of a turn.

mod chat;
mod faults;
mod messages;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use crate::host::Hook;
use faults::Line;
pub use faults::Trouble;
pub use messages::{Say, ToolResult};

/// Where the live host's bridge puts its questions to a hook. The model's is the one port that a world may use.
pub const HOOK_PATH: &str = "/hook";

/// The model's port. It is bound before confinement, which must know it.
pub struct Listener {
    socket: TcpListener,
    port: u16,
}

impl Listener {
    pub fn bind() -> Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot listen on the loopback interface")?;
        Ok(Self { port: socket.local_addr()?.port(), socket })
    }

    pub fn port(&self) -> u16 {
        self.port
    }
}

type Driver = Box<dyn Fn(Request) + Send>;

/// Where the requests of a host's twin go. Confinement admits only one port.
const TWIN: &str = "/twin";

#[derive(Clone)]
pub struct Model {
    pub url: String,
    pub line: Line,
    /// The host's driver, and its twin's.
    drivers: Arc<Mutex<[Driver; 2]>>,
}

impl Model {
    pub fn serve(listener: Listener, hook: Option<Hook>) -> Result<Self> {
        let url = format!("http://127.0.0.1:{}", listener.port());
        let server = tiny_http::Server::from_listener(listener.socket, None).map_err(|error| anyhow!(error))?;
        let model =
            Self { url, line: Line::default(), drivers: Arc::new(Mutex::new([Box::new(drop), Box::new(drop)])) };
        let (drivers, line) = (Arc::clone(&model.drivers), model.line.clone());
        std::thread::spawn(move || {
            for request in server.incoming_requests().filter_map(|connection| Request::read(connection, &line)) {
                if let Some(hook) = hook.as_ref().filter(|_| request.connection.url() == HOOK_PATH) {
                    Line::default().send(&hook.answer(request.body).to_string(), request.connection.into_writer());
                } else if request.offers_tools() {
                    let is_twin = request.connection.url().starts_with(TWIN);
                    drivers.lock().expect("no driver panics")[usize::from(is_twin)](request);
                } else {
                    // A side request, such as for the session's title.
                    request.answer(&Say::Done);
                }
            }
        });
        Ok(model)
    }

    /// Sends all further requests to `driver`.
    pub fn drive(&self, driver: impl Fn(Request) + Send + 'static) {
        self.drivers.lock().expect("no driver panics")[usize::from(self.url.ends_with(TWIN))] = Box::new(driver);
    }

    /// The same server for a second host, which has a driver of its own.
    pub fn for_twin(&self) -> Self {
        Self { url: format!("{}{TWIN}", self.url), ..self.clone() }
    }
}

/// A request that waits for its answer.
pub struct Request {
    pub session: String,
    body: Value,
    connection: tiny_http::Request,
    line: Line,
}

impl Request {
    fn read(mut connection: tiny_http::Request, line: &Line) -> Option<Self> {
        let mut body = String::new();
        connection.as_reader().read_to_string(&mut body).ok()?;
        let header = connection.headers().iter().find(|header| header.field.equiv("x-deepseek-harness-session-id"));
        let session = header.map(|header| header.value.to_string()).unwrap_or_default();
        Some(Self { session, body: dsh_accept::session_log::parse_lossy(&body).ok()?, connection, line: line.clone() })
    }

    fn offers_tools(&self) -> bool {
        self.body["tools"].as_array().is_some_and(|tools| !tools.is_empty())
    }

    pub fn offers(&self, tool: &str) -> bool {
        let mut tools = self.body["tools"].as_array().into_iter().flatten();
        tools.any(|offered| offered["name"] == tool || offered["function"]["name"] == tool)
    }

    /// The request shows which format this release of DSH speaks, so no version needs to be known.
    pub fn is_chat(&self) -> bool {
        self.connection.url().ends_with(chat::PATH)
    }

    /// What DSH tells the model about the call with this id.
    pub fn result_of(&self, call: &str) -> Option<ToolResult> {
        if self.is_chat() { chat::result_of(&self.body, call) } else { messages::result_of(&self.body, call) }
    }

    pub fn answer(self, say: &Say) {
        let stream = if self.is_chat() { chat::stream(say) } else { messages::stream(say) };
        self.line.send(&stream, self.connection.into_writer());
    }
}
