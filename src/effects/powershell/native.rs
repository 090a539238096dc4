//! How arguments reach an external program.

use super::binding::Given;
use super::calls::Request;
use super::shell::{Flow, Output, Shell};
use super::value::{self, Value, combinations};
use crate::effects::{Invocation, Outcome, Truth, cmd};
use crate::hole;
use crate::path::Location;

impl Shell<'_, '_> {
    pub fn native(&mut self, program: &str, request: Request<'_>, output: &mut Output) -> Flow {
        if !hole::is_known(program.rsplit(['/', '\\']).next().unwrap_or(program)) {
            return self.unseen(request.dotted, output);
        }
        let value = |given: &Given| match given {
            Given::Value(value, _) | Given::Named(_, Some(value)) => value.clone(),
            _ => Value::Nothing,
        };
        let ways = combinations(&request.given.iter().map(value).collect::<Vec<_>>());
        let stdin = request.input.map(value::lines).unwrap_or_default();
        let program = self.program_path(program);
        self.branches(ways.len(), output, |shell, index, output| {
            let words = shell.words(request.given, &ways[index])?;
            let outcome = shell.start(&program, &words, None, &stdin)?;
            output.extend(outcome.stdout.lines().map(Value::from));
            shell.conclude(outcome.success);
            let code = if outcome.success == Truth::Yes { Value::Number(0.0) } else { Value::SOME_NUMBER };
            shell.set_global("lastexitcode", code);
            Ok(())
        })
    }

    /// A program that is named by its path is found as any other path is.
    pub fn program_path(&self, program: &str) -> String {
        let path = self.file_path(program).filter(|_| program.contains(['/', '\\']));
        path.map_or(program.to_owned(), |path| path.as_str().to_owned())
    }

    /// Unpacks a zip file, as the table of programs has `unzip` do it.
    pub fn unzip(&mut self, archive: &Location, folder: &Location, overwrites: bool) -> Flow {
        let words = [if overwrites { "-o" } else { "-n" }, archive.as_str(), "-d", folder.as_str()];
        self.start("unzip", &words.map(|word| Word::Plain(word.to_owned())), None, "").map(drop)
    }

    fn words(&mut self, given: &[Given], values: &[Value]) -> Flow<Vec<Word>> {
        let mut words = Vec::new();
        for (given, value) in given.iter().zip(values) {
            let texts = || value.leaves().iter().filter(|leaf| !leaf.is_null()).map(Value::text).collect::<Vec<_>>();
            match given {
                Given::Named(name, None) => words.push(Word::Plain(format!("-{name}"))),
                Given::Named(name, Some(_)) => words.push(Word::Plain(format!("-{name}:{}", texts().join(",")))),
                Given::Value(_, true) => {
                    words.extend(texts().iter().flat_map(|text| self.expanded(text)).map(Word::Plain))
                }
                Given::Value(..) => words.extend(texts().into_iter().map(Word::Plain)),
                Given::Verbatim(text) => words.push(Word::Raw(cmd::expand(text, &self.environment()?))),
            }
        }
        self.spend(words.len() / 4)?;
        Ok(words)
    }

    /// An unquoted argument, with `~` and, on Unix, wildcards expanded.
    fn expanded(&mut self, text: &str) -> Vec<String> {
        let in_home = text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        let text = in_home.filter(|_| !self.is_legacy).map_or(text.to_owned(), |rest| format!("{}{rest}", self.home));
        if self.is_windows() || !super::paths::has_wildcard(&text) || text.starts_with('-') {
            return vec![text];
        }
        let (here, matches) = (self.location(), self.matching(&text, false));
        let shown = |path: &Location| match path.strip_prefix(&here) {
            Some(relative) if !text.starts_with('/') => relative.to_owned(),
            _ => path.as_str().to_owned(),
        };
        if matches.is_empty() { vec![text] } else { matches.iter().map(shown).collect() }
    }

    /// Starts `program` in `folder`, or else in the current location.
    pub fn start(&mut self, program: &str, words: &[Word], folder: Option<&str>, stdin: &str) -> Flow<Outcome> {
        let folder = folder.and_then(|folder| self.file_path(folder)).unwrap_or_else(|| self.location());
        let (cwd, env) = (self.machine.follow(&folder, folder.as_str()), self.environment()?);
        let mut argv = vec![program.to_owned()];
        let bare = Invocation { argv: &argv, cwd: &cwd, env: &env, stdin };
        let line = || words.iter().map(Word::unescaped).collect::<Vec<_>>().join(" ");
        if cmd::reads_own_command_line(&bare) {
            return Ok(cmd::start(self.machine, &bare, &line()));
        }
        if self.is_legacy && self.is_windows() {
            argv.extend(cmd::split_arguments(&line()));
        } else {
            argv.extend(words.iter().flat_map(|word| match word {
                Word::Plain(text) => vec![text.clone()],
                Word::Raw(text) => cmd::split_arguments(text),
            }));
        }
        Ok(self.machine.run(&Invocation { argv: &argv, cwd: &cwd, env: &env, stdin }))
    }
}

pub enum Word {
    Plain(String),
    /// A piece of a command line, which the program splits for itself.
    Raw(String),
}

impl Word {
    /// How it goes on cmd's command line: in quotes if it has a blank outside quotes, and with nothing escaped.
    fn unescaped(&self) -> String {
        let mut quoted = false;
        let is_loose_blank = |c: char| {
            quoted ^= c == '"';
            !quoted && c.is_whitespace()
        };
        match self {
            Self::Plain(text) if text.contains(is_loose_blank) => format!("\"{text}\""),
            Self::Plain(text) | Self::Raw(text) => text.clone(),
        }
    }
}
