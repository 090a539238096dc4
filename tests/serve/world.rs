//! A throw-away home, and a host that talks to the real binary in it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use dsh_accept::Home;
use dsh_accept::serve::protocol::{self, Line, Prompt, Reply, Request, ToolCall};
use dsh_accept::store::Store;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_dsh-guard");

pub struct World {
    _root: TempDir,
    pub home: PathBuf,
    /// The workspace, which holds `notes.txt` and `build/out.o`.
    pub app: PathBuf,
    pub temp: PathBuf,
    pub dsh: Home,
}

impl World {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let real = if cfg!(windows) { root.path().to_owned() } else { root.path().canonicalize().unwrap() };
        let (home, temp) = (real.join("sam's 家"), real.join("temp"));
        let world = Self { app: home.join("app"), dsh: Home::at(home.join(".dsh")).unwrap(), home, temp, _root: root };
        fs::create_dir(&world.temp).unwrap();
        put(world.app.join("notes.txt"), "keep me");
        put(world.app.join("build/out.o"), "object");
        world
    }

    pub fn store(&self) -> Store {
        Store::at(&self.dsh)
    }

    pub fn state(&self, name: &str) -> PathBuf {
        self.dsh.state().join(name)
    }

    pub fn configure(&self, toml: &str) {
        put(self.dsh.config_file(), toml);
    }

    pub fn trust_app(&self, more: &str) {
        self.configure(&format!("trustedRoots = ['~/app']\n{more}"));
    }

    /// `program` with nothing of this machine's environment but what it needs to start.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.app);
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "SystemRoot"));
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, &self.home)));
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, &self.temp)));
        command
    }

    /// Runs `dsh-guard` without a terminal. Returns its exit code and all that it printed.
    pub fn run(&self, arguments: &[&str]) -> (i32, String) {
        printed(self.command(BINARY).args(arguments).output().unwrap())
    }

    pub fn host(&self) -> Host {
        self.host_with(json!({}))
    }

    /// A host whose row has this `config`.
    pub fn host_with(&self, config: Value) -> Host {
        let mut host = self.host_of(self.command(BINARY).arg("serve"));
        let hello =
            Request::Hello { version: protocol::VERSION.into(), config: serde_json::from_value(config).unwrap() };
        assert_eq!(host.ask(hello), Some(Reply::Ready { version: protocol::VERSION.into() }));
        host
    }

    pub fn host_of(&self, serve: &mut Command) -> Host {
        let mut child = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let app = self.app.to_str().unwrap().to_owned();
        let place = ToolCall { session: "s1".into(), workspace: app.clone(), cwd: app, ..ToolCall::default() };
        Host { child, replies, place }
    }

    /// Grants the request that a refusal names, as `allow` does after a yes.
    pub fn grant(&self, refusal: &str) {
        self.store().approvals().grant(request_in(refusal), "terminal").unwrap();
    }

    pub fn journal(&self, kind: &str) -> Vec<dsh_accept::store::Record> {
        self.store().journal().records().unwrap().filter(|record| record.kind == kind).collect()
    }
}

pub struct Host {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// What every call says besides its tool and arguments.
    pub place: ToolCall,
}

impl Host {
    pub fn call(&self, tool: &str, arguments: Value) -> ToolCall {
        ToolCall { tool: tool.into(), arguments, ..self.place.clone() }
    }

    pub fn send_raw(&mut self, line: &str) {
        // A guard that has been killed shows as a missing reply.
        let _ = self.child.stdin.as_ref().unwrap().write_all(format!("{line}\n").as_bytes());
    }

    pub fn send(&mut self, body: Request) {
        self.send_raw(&serde_json::to_string(&Line { id: 7, body }).unwrap());
    }

    /// `None` if the guard died first.
    pub fn reply(&mut self) -> Option<Reply> {
        let mut lines =
            (&mut self.replies).lines().map(|line| serde_json::from_str::<Line<Reply>>(&line.unwrap()).unwrap());
        let line = lines.find(|line| line.body != Reply::Working)?;
        assert_eq!(line.id, 7);
        Some(line.body)
    }

    pub fn ask(&mut self, request: Request) -> Option<Reply> {
        self.send(request);
        self.reply()
    }

    pub fn judge(&mut self, (tool, arguments): (&str, Value), prompt: Option<Prompt>) -> Reply {
        self.ask(Request::Judge { call: self.call(tool, arguments), prompt }).unwrap()
    }

    /// The note of a call that must be allowed.
    #[track_caller]
    pub fn allowed(&mut self, call: (&str, Value)) -> Option<String> {
        match self.judge(call, None) {
            Reply::Allow { note, .. } => note,
            other => panic!("expected the call to be allowed: {other:?}"),
        }
    }

    /// The reason of a call that must be refused.
    #[track_caller]
    pub fn refused(&mut self, call: (&str, Value)) -> String {
        match self.judge(call, None) {
            Reply::Refuse { reason } => reason,
            other => panic!("expected a refusal: {other:?}"),
        }
    }

    /// Judges and runs one of the guard's tools, as the shim does.
    pub fn tool(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        match self.judge((tool, arguments.clone()), None) {
            Reply::Refuse { reason } => Err(reason),
            _ => self.run(tool, arguments),
        }
    }

    pub fn run(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        match self.ask(Request::Run { call: self.call(tool, arguments) }) {
            Some(Reply::Result { result }) if result.ok => Ok(result.text.unwrap()),
            Some(Reply::Result { result }) => Err(result.error.unwrap()),
            other => panic!("expected a result: {other:?}"),
        }
    }
}

impl Drop for Host {
    /// Closes the guard's input, which must end it.
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

pub fn bash(command: &str) -> (&'static str, Value) {
    ("bash", json!({ "command": command, "description": "tidy up" }))
}

pub fn put(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn printed(output: Output) -> (i32, String) {
    (output.status.code().unwrap_or(-1), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// The rest of the line after `label`.
#[track_caller]
pub fn field<'a>(text: &'a str, label: &str) -> &'a str {
    text.lines().find_map(|line| line.strip_prefix(label)).unwrap_or_else(|| panic!("no {label:?} in:\n{text}"))
}

#[track_caller]
pub fn request_in(refusal: &str) -> &str {
    field(refusal, "Request: ")
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
