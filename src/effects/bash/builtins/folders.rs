//! `cd`, `pushd`, `popd` and `pwd`.

use super::super::shell::Shell;
use super::super::state::{FOLDER_STACK, Flow, Folder, Options, State};
use super::super::variables::Value;
use super::letters;
use crate::effects::{Kind, Truth};
use crate::hole;

impl Shell<'_, '_> {
    /// A `cd` that may fail leaves two states: the failed one is still in the old folder.
    pub(super) fn change_folder(&mut self, mut state: State, builtin: &str, arguments: &[String]) -> Flow {
        let (options, operands) = letters(arguments);
        let from = self.choose_folder(&mut state).clone();
        let mut stack = if builtin == "cd" { Vec::new() } else { self.choose_value(&mut state, FOLDER_STACK).items() };
        let mut variable = |name| self.lookup(&mut state, name).scalar().map(str::to_owned);
        let target = match (builtin, operands) {
            ("cd", []) => variable("HOME"),
            ("cd" | "pushd", [only]) if only == "-" => variable("OLDPWD"),
            ("cd" | "pushd", [only]) if !only.starts_with('+') => Some(only.clone()),
            (_, []) => stack.pop(),
            ("cd", _) => None,
            _ => Some(hole::UNKNOWN.to_owned()),
        };
        let Some(target) = target else { return Flow::of(state, Truth::No) };
        let is_physical = options.contains('P') || state.options.has(Options::PHYSICAL);
        let target = self.on_search_path(&mut state, &from, target);
        let (to, arrives) = self.destination(&from, &target, is_physical);
        let failed = (arrives != Truth::Yes).then(|| state.clone());
        if arrives == Truth::No {
            return Flow { succeeded: None, failed };
        }
        if builtin != "cd" {
            stack.extend((builtin == "pushd").then(|| from.logical.as_str().to_owned()));
            state.set(FOLDER_STACK, Value::list(stack));
        }
        state.set_text("OLDPWD", from.logical.as_str());
        state.set_text("PWD", to.logical.as_str());
        state.folders = vec![to];
        Flow { succeeded: Some(state), failed }
    }

    /// `target` in the first folder of `$CDPATH` that has it.
    fn on_search_path(&mut self, state: &mut State, from: &Folder, target: String) -> String {
        let is_anchored = matches!(target.split('/').next(), Some("" | "." | ".."));
        let folders = self.lookup(state, "CDPATH");
        let folders = folders.scalar().and_then(hole::known).filter(|folders| !is_anchored && !folders.is_empty());
        let mut paths = folders.into_iter().flat_map(|folders| folders.split(':')).map(|folder| match folder {
            "" => target.clone(),
            _ => format!("{folder}/{target}"),
        });
        paths.find(|path| self.machine.stat(&from.real, path).kind == Kind::Folder).unwrap_or(target)
    }

    /// Bash first folds `..` in the text, and only if that leads nowhere follows links before it.
    fn destination(&mut self, from: &Folder, target: &str, is_physical: bool) -> (Folder, Truth) {
        if !is_physical {
            let logical = from.logical.resolve(&self.machine.unmounted(target));
            let real = self.machine.follow(&from.real, logical.as_str());
            let arrives = self.machine.entry(&real).is(Kind::Folder);
            if arrives.is_possible() {
                return (Folder { logical, real }, arrives);
            }
        }
        let real = self.machine.follow(&from.real, target);
        let arrives = self.machine.entry(&real).is(Kind::Folder);
        (Folder { logical: real.clone(), real }, arrives)
    }

    pub(super) fn print_folder(&mut self, state: &mut State, arguments: &[String]) -> Truth {
        let folder = self.choose_folder(state);
        let line =
            format!("{}\n", if letters(arguments).0.contains('P') { &folder.real } else { &folder.logical }.as_str());
        state.print(&line);
        Truth::Yes
    }
}
