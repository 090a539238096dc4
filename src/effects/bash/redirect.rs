//! Redirections: the files that they write, and the text that they supply.

use std::sync::Arc;

use super::parser::{Error, Parser};
use super::shell::Shell;
use super::state::{Flow, Options, State, merged};
use super::syntax::{Redirect, Redirection, Word};
use crate::effects::{Truth, WriteMode};
use crate::hole;
use crate::path::Location;

/// Text that a descriptor is open on, and how far it has been read.
#[derive(Clone)]
pub(super) struct Input {
    pub descriptor: u32,
    text: Arc<str>,
    at: usize,
}

impl Input {
    pub fn new(descriptor: u32, text: &str) -> Self {
        Self { descriptor, text: text.into(), at: 0 }
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }
}

/// A file that is open for writing.
struct Output {
    cwd: Location,
    path: String,
    mode: WriteMode,
}

/// What a command's redirections have opened for writing.
#[derive(Default)]
struct Outputs {
    files: Vec<Output>,
    /// Where standard output goes instead: to one of `files`, or (`Some(None)`) where nobody reads it.
    stdout: Option<Option<usize>>,
}

impl Shell<'_, '_> {
    /// Runs `work` with `redirects` in force.
    pub fn redirected(
        &mut self,
        state: State,
        redirects: &[Redirect],
        work: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        self.redirected_as(state, redirects, false, work)
    }

    /// The commands inside a compound one see the files that its redirections create, so with `is_compound` those
    /// are made first.
    pub fn redirected_as(
        &mut self,
        mut state: State,
        redirects: &[Redirect],
        is_compound: bool,
        work: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let inputs = self.inputs.len();
        let outputs = self.open(&mut state, redirects);
        for file in outputs.files.iter().filter(|_| is_compound) {
            self.machine.write(&file.cwd, &file.path, WriteMode::CreateNew, "");
        }
        let (mut printed, may_not_open) = (Vec::new(), !outputs.files.is_empty());
        let mut flow = match outputs.stdout {
            _ if self.aborted => self.abort(state),
            None => work(self, state),
            Some(file) => {
                let outer = std::mem::replace(&mut state.output, Vec::from_iter(file.map(|_| String::new())));
                let restore = |state: &mut State| printed.extend(std::mem::replace(&mut state.output, outer.clone()));
                self.finally(|shell| work(shell, state), restore)
            }
        };
        if !redirects.is_empty() {
            self.inputs.truncate(inputs);
            printed.dedup();
            self.close(outputs, &merged(printed), redirects.len() == 1 && flow.success() == Truth::Yes);
        }
        if may_not_open && flow.failed.is_none() {
            flow.failed.clone_from(&flow.succeeded);
        }
        flow
    }

    /// `exec` without a command: the redirections stay for the rest of the shell.
    pub fn redirect_shell(&mut self, mut state: State, redirects: &[Redirect]) -> Flow {
        let outputs = self.open(&mut state, redirects);
        if outputs.stdout.is_some() {
            state.print(hole::UNKNOWN);
        }
        self.close(outputs, hole::UNKNOWN, false);
        Flow::of(state, Truth::Yes)
    }

    /// How many bytes of input are still to be read, for telling whether a loop gets anywhere.
    pub fn unread_input(&self) -> usize {
        self.inputs.iter().map(|input| input.rest().len()).sum()
    }

    /// `is_silent` says that `printed` is certainly all that reaches a file.
    fn close(&mut self, outputs: Outputs, printed: &str, is_silent: bool) {
        for (index, file) in outputs.files.iter().enumerate() {
            let content = if outputs.stdout == Some(Some(index)) { printed } else { hole::UNKNOWN };
            let adds_nothing = file.mode == WriteMode::Append && content.is_empty() && is_silent;
            let mode = if adds_nothing { WriteMode::CreateNew } else { file.mode };
            self.machine.write(&file.cwd, &file.path, mode, content);
        }
    }

    fn open(&mut self, state: &mut State, redirects: &[Redirect]) -> Outputs {
        let mut outputs = Outputs::default();
        for Redirect { descriptor, action } in redirects {
            let (paths, mode) = match action {
                Redirection::Replace { target, forced } => {
                    let keeps = !forced && state.options.has(Options::NO_CLOBBER);
                    (self.target(state, target), if keeps { WriteMode::CreateNew } else { WriteMode::Replace })
                }
                Redirection::Append(target) => (self.target(state, target), WriteMode::Append),
                Redirection::Update(target) => (self.target(state, target), WriteMode::Edit),
                Redirection::Duplicate(target) => {
                    let target = self.text(state, target);
                    if !target.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit()) && *descriptor == 1 {
                        (vec![target], WriteMode::Replace)
                    } else {
                        self.duplicate(&mut outputs, *descriptor, target.parse().ok());
                        continue;
                    }
                }
                reading => {
                    let text = self.input(state, reading);
                    self.inputs.push(Input::new(*descriptor, &text));
                    continue;
                }
            };
            for path in paths.into_iter().filter(|path| !matches!(path.as_str(), "/dev/stdout" | "/dev/fd/1")) {
                let is_file = path != "/dev/null" && !self.aborted;
                if *descriptor == 1 {
                    outputs.stdout = Some(is_file.then_some(outputs.files.len()));
                }
                if is_file {
                    outputs.files.push(Output { cwd: self.choose_folder(state).real.clone(), path, mode });
                }
            }
        }
        outputs
    }

    /// Bash refuses a target that expands to several words, and other shells take each or all of them.
    fn target(&mut self, state: &mut State, word: &Word) -> Vec<String> {
        self.fields(state, std::slice::from_ref(word))
    }

    fn duplicate(&mut self, outputs: &mut Outputs, descriptor: u32, source: Option<u32>) {
        if descriptor == 1 && source != Some(1) {
            outputs.stdout = Some(None);
        } else if let Some(input) = self.inputs.iter().rfind(|input| Some(input.descriptor) == source) {
            // The copy would not move the original along, so what it holds is taken as unknown.
            let text = if input.rest().is_empty() { "" } else { hole::UNKNOWN };
            self.inputs.push(Input::new(descriptor, text));
        }
    }

    fn input(&mut self, state: &mut State, redirection: &Redirection) -> String {
        match redirection {
            Redirection::HereString(word) => self.text(state, word) + "\n",
            Redirection::HereDocument { text, expands } => {
                let text = text.get().map_or("", String::as_str);
                let word = (*expands && self.machine.admit(text)).then(|| Parser::document(text));
                match word {
                    Some(Ok(word)) => return self.text(state, &word),
                    Some(Err(Error::Limit(limit))) => self.machine.exceed(limit),
                    Some(Err(_)) => self.machine.unparsed(text),
                    None => {}
                }
                text.to_owned()
            }
            Redirection::Read(word) => match self.target(state, word).as_slice() {
                [path] if path == "/dev/null" => String::new(),
                [path] => self.file_text(state, path),
                _ => hole::UNKNOWN.to_owned(),
            },
            _ => String::new(),
        }
    }

    /// The text of the file at `path`, or a hole.
    pub fn file_text(&mut self, state: &mut State, path: &str) -> String {
        let cwd = &self.choose_folder(state).real;
        let is_wanted = path.starts_with("/dev/fd/") || self.machine.wants_detail();
        is_wanted.then(|| self.machine.read(cwd, path)).flatten().as_deref().unwrap_or(hole::UNKNOWN).to_owned()
    }
}
