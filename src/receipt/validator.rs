//! Running an operator's validator: no shell, a scrubbed environment, bounded time and output.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::config::Config;

#[cfg_attr(unix, path = "validator/unix.rs")]
#[cfg_attr(windows, path = "validator/windows.rs")]
mod platform;

/// What a program needs to start and to read text. Nothing else of DSH's environment is passed on.
const KEPT_VARIABLES: [&str; 11] =
    ["PATH", "PATHEXT", "SystemRoot", "WINDIR", "ComSpec", "TMPDIR", "TEMP", "TMP", "LANG", "LC_ALL", "TZ"];
const POLL: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct Stream {
    pub bytes: Vec<u8>,
    pub is_truncated: bool,
}

/// A validator's run that came to an end.
pub(super) struct Run {
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub stdout: Stream,
    pub stderr: Stream,
}

impl Run {
    /// The run of a validator that printed `response` and succeeded.
    pub(super) fn printing(response: String) -> Self {
        let stdout = Stream { bytes: response.into_bytes(), is_truncated: false };
        Self { exit_code: Some(0), signal: None, stdout, stderr: Stream::default() }
    }
}

/// Why there was no finished run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unfinished {
    Timeout,
    Aborted,
    Transport,
    RequestOversize,
}

impl Unfinished {
    pub(super) const ALL: [Self; 4] = [Self::Timeout, Self::Aborted, Self::Transport, Self::RequestOversize];

    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::Timeout => "validator_timeout",
            Self::Aborted => "validator_aborted",
            Self::Transport => "validator_transport",
            Self::RequestOversize => "request_oversize",
        }
    }
}

/// Gives `request` to the validator, in `folder`. Setting `stop` ends it early.
pub(super) fn run(
    program: &str,
    config: &Config,
    folder: &Path,
    request: String,
    stop: &AtomicBool,
) -> Result<Run, Unfinished> {
    let mut command = Command::new(program);
    command.args(&config.args).current_dir(folder).env_clear();
    command.envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (child, family) = platform::Family::start(&mut command).map_err(|_| Unfinished::Transport)?;
    let mut process = Process { child, family };
    let child = &mut process.child;
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(Unfinished::Transport);
    };

    // These threads are never joined: a stray descendant could keep a pipe open for ever.
    thread::spawn(move || stdin.write_all(request.as_bytes()));
    let (sender, finished) = mpsc::channel();
    let pipes: [Box<dyn Read + Send>; 2] = [Box::new(stdout), Box::new(stderr)];
    for (index, pipe) in pipes.into_iter().enumerate() {
        let (sender, limit) = (sender.clone(), config.max_output_bytes.get());
        thread::spawn(move || sender.send((index, capture(pipe, limit))));
    }

    let started = Instant::now();
    let mut streams = [None, None];
    loop {
        if let Ok((index, stream)) = finished.recv_timeout(POLL) {
            if stream.is_truncated {
                process.end();
            }
            streams[index] = Some(stream);
        }
        if let Some(status) = process.child.try_wait().map_err(|_| Unfinished::Transport)? {
            if let [Some(stdout), Some(stderr)] = streams {
                return Ok(Run { exit_code: status.code(), signal: platform::signal(status), stdout, stderr });
            }
            process.end();
        }
        if stop.load(Ordering::Relaxed) {
            return Err(Unfinished::Aborted);
        }
        if started.elapsed() >= config.timeout() {
            return Err(Unfinished::Timeout);
        }
    }
}

fn capture(pipe: impl Read, limit: u64) -> Stream {
    let mut bytes = Vec::new();
    // A pipe that breaks has ended, and what came before is judged like any other output.
    let _ = pipe.take(limit.saturating_add(1)).read_to_end(&mut bytes);
    let is_truncated = bytes.len() as u64 > limit;
    bytes.truncate(bytes.len() - usize::from(is_truncated));
    Stream { bytes, is_truncated }
}

/// A validator that does not outlive its run, however that ends.
struct Process {
    child: Child,
    family: platform::Family,
}

impl Process {
    fn end(&mut self) {
        self.family.end();
        // It may have left its process group.
        let _ = self.child.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
        let _ = self.child.wait();
    }
}
