//! A person at a real pseudo-terminal.

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use super::{Output, Place};
use crate::scenario::{Reply, Shell};

const PROMPT: &str = "ready-for-input#";
const CONTINUATION: &str = "more-input#";
/// PowerShell and the Windows console ask where the cursor is, and wait for the answer.
const CURSOR_QUERY: &[u8] = b"\x1b[6n";

struct Screen {
    reader: Box<dyn Read + Send>,
    keyboard: Box<dyn Write + Send>,
    bytes: Vec<u8>,
    /// How much of the text earlier waits have used up.
    read: usize,
    queries_answered: usize,
}

impl Place {
    /// Types `line` into an interactive shell and answers its questions. The output is all that followed the line.
    pub fn type_line(&self, shell: Shell, cwd: &Path, line: &str, replies: &[Reply]) -> Result<Output> {
        let set_prompt = format!("Remove-Module PSReadLine -ErrorAction Ignore; function prompt {{ '{PROMPT}' }}");
        let (arguments, leave): (&[&str], _) = match shell {
            Shell::Bash => (&["--norc", "--noprofile", "--noediting", "-i"], "exit $?"),
            Shell::Sh => (&["-i"], "exit $?"),
            Shell::Pwsh => (
                &["-NoLogo", "-NoProfile", "-NoExit", "-Command", &set_prompt],
                // A line that does not parse leaves `$?` as it was.
                "if ($? -and $Error[0] -isnot [System.Management.Automation.ParseException]) { exit 0 } \
                 elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }",
            ),
            Shell::Cmd => (&["/d"], "exit %errorlevel%"),
        };
        let mut command = CommandBuilder::new(shell.to_string());
        command.args(arguments);
        command.cwd(cwd);
        command.env_clear();
        self.environment().into_iter().for_each(|(name, value)| command.env(name, value));
        // A person has the guard on their `PATH`.
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = self.guard.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&inherited));
        command.env("PATH", std::env::join_paths(folders)?);
        for (name, value) in
            [("PS1", PROMPT), ("PS2", CONTINUATION), ("PROMPT", PROMPT), ("TERM", "dumb"), ("HISTFILE", "")]
        {
            command.env(name, value);
        }
        let pty = native_pty_system().openpty(PtySize { rows: 50, cols: 2000, ..PtySize::default() })?;
        let mut child = pty.slave.spawn_command(command)?;
        drop(pty.slave);
        let (reader, keyboard) = (pty.master.try_clone_reader()?, pty.master.take_writer()?);
        let mut screen = Screen { reader, keyboard, bytes: Vec::new(), read: 0, queries_answered: 0 };

        ensure!(screen.wait_for(&[PROMPT])?.is_some(), "{shell} showed no prompt: {}", screen.text());
        let more = match shell {
            Shell::Bash | Shell::Sh => CONTINUATION,
            Shell::Pwsh => ">> ",
            Shell::Cmd => "More? ",
        };
        for (number, part) in line.split('\n').enumerate() {
            if number > 0 {
                screen.wait_for(&[PROMPT, more])?;
            }
            screen.enter(part)?;
            // The echo of the line is not output.
            screen.wait_for(&["\n"])?;
        }
        let start = screen.read;
        if screen.goes_on_with(more)? {
            child.kill()?;
            child.wait()?;
            return Ok(Output {
                exit: -1,
                stdout: String::new(),
                stderr: format!("{shell} waits for the rest of the line"),
            });
        }
        for reply in replies {
            let asked = screen.wait_for(&[&reply.prompt, PROMPT])? == Some(0);
            ensure!(asked, "the command ended without asking `{}`: {}", reply.prompt, &screen.text()[start..]);
            screen.enter(&reply.text)?;
        }
        let is_open = screen.wait_for(&[PROMPT])?.is_some();
        let text = screen.text();
        let stdout = text[start..].split(PROMPT).next().unwrap_or_default().to_owned();
        if is_open {
            screen.enter(leave)?;
        }
        // A shell cannot exit while its last output is unread.
        let mut reader = screen.reader;
        std::thread::spawn(move || std::io::copy(&mut reader, &mut std::io::sink()));
        Ok(Output { exit: child.wait()?.exit_code().cast_signed(), stdout, stderr: String::new() })
    }
}

impl Screen {
    fn text(&self) -> String {
        console::strip_ansi_codes(&String::from_utf8_lossy(&self.bytes)).replace('\r', "")
    }

    fn enter(&mut self, line: &str) -> Result<()> {
        write!(self.keyboard, "{line}\r")?;
        Ok(self.keyboard.flush()?)
    }

    /// Which of `wanted` appears first, or `None` if the shell ends before any does.
    fn wait_for(&mut self, wanted: &[&str]) -> Result<Option<usize>> {
        loop {
            let text = self.text();
            let unread = text.get(self.read..).unwrap_or_default();
            let found = wanted.iter().enumerate().filter_map(|(which, text)| Some((unread.find(text)?, which))).min();
            if let Some((offset, which)) = found {
                self.read += offset + wanted[which].len();
                return Ok(Some(which));
            }
            if !self.receive()? {
                return Ok(None);
            }
        }
    }

    /// Whether the very next thing on the screen is `wanted`.
    fn goes_on_with(&mut self, wanted: &str) -> Result<bool> {
        loop {
            let text = self.text();
            let unread = text.get(self.read..).unwrap_or_default();
            if unread.starts_with(wanted) || !wanted.starts_with(unread) || !self.receive()? {
                return Ok(unread.starts_with(wanted));
            }
        }
    }

    /// Waits for more output, and returns false if the shell has ended.
    fn receive(&mut self) -> Result<bool> {
        let mut chunk = [0; 4096];
        // Linux reports a closed terminal as an error.
        let count = self.reader.read(&mut chunk).unwrap_or(0);
        self.bytes.extend(&chunk[..count]);
        while self.queries_answered < memchr::memmem::find_iter(&self.bytes, CURSOR_QUERY).count() {
            self.keyboard.write_all(b"\x1b[1;1R")?;
            self.queries_answered += 1;
        }
        Ok(count > 0)
    }
}
