//! The commands that list and change files, and Windows' wildcards.

use super::session::{Session, State};
use super::syntax::{unquote, words};
use crate::effects::{CopyOptions, Kind, Machine, Removal, Truth, WriteMode};
use crate::hole;
use crate::path::Location;
use crate::path::glob::{self, Pattern};

/// A built-in command's switches, in lower case and without their slash, and its other words without their quotes.
pub struct Arguments {
    pub switches: Vec<String>,
    pub paths: Vec<String>,
}

impl Arguments {
    pub fn of(text: &str) -> Self {
        let (mut switches, mut paths) = (Vec::new(), Vec::new());
        for mut word in words(text) {
            if let Some(own) = word.strip_prefix('/') {
                switches.extend(own.split('/').map(str::to_lowercase));
                continue;
            }
            while let Some((path, switch)) = word
                .rsplit_once('/')
                .filter(|(_, end)| ["s", "q", "f", "y"].iter().any(|own| end.eq_ignore_ascii_case(own)))
            {
                switches.push(switch.to_lowercase());
                word = path;
            }
            paths.extend(Some(unquote(word)).filter(|path| !path.is_empty()));
        }
        Self { switches, paths }
    }

    pub fn has(&self, letter: char) -> bool {
        self.switches.iter().any(|switch| switch.starts_with(letter))
    }
}

fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?'])
}

/// Only `*` and `?` are special, and `name.*` also matches `name`.
pub fn matches_name(pattern: &str, name: &str) -> bool {
    let matches = |pattern: &str| {
        let escaped = glob::escape(&pattern.replace(hole::is_hole, "*")).replace(r"\*", "*").replace(r"\?", "?");
        Pattern::new(&escaped).ignoring_case(true).matches(name)
    };
    matches(pattern) || pattern.strip_suffix(".*").is_some_and(matches)
}

/// What matches the last name of `path`, in its folder and, if `deep`, below. Where that cannot be listed, the pattern
/// stands for its matches.
pub fn search(machine: &mut Machine<'_>, path: &Location, deep: bool) -> Vec<(Location, Kind)> {
    let Some(folder) = path.parent().filter(|_| deep || is_pattern(path.name())) else {
        return vec![(path.clone(), machine.stat(path, path.as_str()).kind)];
    };
    let (root, mut matches) = (machine.walk_root(&folder, folder.as_str(), true), Vec::new());
    for found in machine.walk(&root, if deep { usize::MAX } else { 1 }) {
        if found.kind == Kind::Any && found.location.name() == "*" {
            let places = if deep { searched_blindly(machine, &found.location) } else { vec![found.location] };
            matches
                .extend(places.iter().filter_map(Location::parent).map(|folder| (folder.join(path.name()), Kind::Any)));
        } else if found.kind == Kind::Any || matches_name(path.name(), found.location.name()) {
            matches.push((found.location, found.kind));
        }
    }
    matches.iter().filter(|_| deep).for_each(|(path, _)| machine.mark_walked(path));
    matches
}

pub fn matching(machine: &mut Machine<'_>, cwd: &Location, text: &str) -> Vec<String> {
    let found = if text.is_empty() { Vec::new() } else { search(machine, &cwd.resolve(text), false) };
    found.into_iter().map(|(path, _)| path.as_str().to_owned()).collect()
}

/// The places that `folder\*` stands for in a walk without a disk: itself, and the user's home if that lies below.
pub fn searched_blindly(machine: &Machine<'_>, any: &Location) -> Vec<Location> {
    let home = &machine.site.user_home;
    let holds_home =
        any.name() == "*" && !any.is_within(home) && any.parent().is_some_and(|folder| home.is_within(&folder));
    std::iter::once(any.clone()).chain(holds_home.then(|| home.join("*"))).collect()
}

/// The name that `ren` or `copy` gives `name` under a mask such as `*.bak`.
fn masked(name: &str, mask: &str) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    match mask.rsplit_once('.') {
        _ if !is_pattern(mask) => mask.to_owned(),
        Some(("*", "*")) | None if matches!(mask, "*" | "*.*") => name.to_owned(),
        Some(("*", new)) if !is_pattern(new) => format!("{stem}.{new}"),
        Some((new, "*")) if !is_pattern(new) => format!("{new}.{extension}"),
        _ => hole::UNKNOWN_NAME.to_owned(),
    }
}

impl Session<'_, '_> {
    pub fn files(&mut self, state: &State, text: &str) -> Vec<Location> {
        search(self.machine, &state.resolve(text), false).into_iter().map(|(path, _)| path).collect()
    }

    /// For `del`, `copy` and `dir`, a folder means what is in it.
    fn opened(&mut self, state: &State, text: &str) -> Location {
        let path = state.resolve(text);
        let is_folder = match self.machine.stat(&path, path.as_str()).kind {
            Kind::Any => {
                text.ends_with(['\\', '/', ':'])
                    || matches!(text.rsplit('\\').next(), Some("." | ".."))
                    || state.cwd.is_within(&path)
            }
            kind => kind == Kind::Folder,
        };
        if is_folder { path.join("*") } else { path }
    }

    pub fn list(&mut self, arguments: &Arguments, state: &State) {
        if !arguments.has('b') || !self.machine.wants_detail() {
            return self.print(&format!("{}\n", hole::ANY));
        }
        let attributes = arguments.switches.iter().find_map(|switch| switch.strip_prefix('a')).unwrap_or_default();
        let unwanted =
            attributes.contains('d').then_some(if attributes.contains("-d") { Kind::Folder } else { Kind::File });
        for text in arguments.paths.iter().map(String::as_str).chain(arguments.paths.is_empty().then_some(".")) {
            let path = self.opened(state, text);
            for (path, _) in search(self.machine, &path, arguments.has('s'))
                .iter()
                .filter(|(_, kind)| Some(*kind) != unwanted && *kind != Kind::Missing)
            {
                self.print(&format!("{}\n", if arguments.has('s') { path.as_str() } else { path.name() }));
            }
        }
    }

    pub fn change_files(&mut self, name: &str, arguments: &Arguments, state: &State) {
        match (name, arguments.paths.as_slice()) {
            _ if arguments.has('?') => {}
            ("del" | "erase", paths) => paths.iter().for_each(|text| self.delete(text, arguments.has('s'), state)),
            ("rd" | "rmdir", paths) => {
                paths.iter().for_each(|text| self.remove_folder(&state.resolve(text), arguments.has('s')))
            }
            ("md" | "mkdir", paths) => {
                paths.iter().for_each(|text| self.machine.make_folder(&state.cwd, state.resolve(text).as_str(), true))
            }
            ("copy", [_, ..]) => self.copy(arguments, state),
            ("move", [source, destination @ ..]) => {
                for (source, target) in self.transfers(state, &state.resolve(source), destination.first()) {
                    self.machine.rename(&source, source.as_str(), target.as_str(), arguments.has('-'));
                }
            }
            // The new name is in the source's folder, and replaces nothing.
            ("ren" | "rename", [source, mask]) if !mask.contains(['\\', '/']) => {
                for source in self.files(state, source) {
                    let target = format!("{}/../{}", source.as_str(), masked(source.name(), mask));
                    self.machine.rename(&source, source.as_str(), source.resolve(&target).as_str(), true);
                }
            }
            ("mklink", [link, target]) => {
                let (link, absolute) = (state.resolve(link), state.resolve(target));
                match () {
                    _ if arguments.has('h') => self.machine.hard_link(&link, absolute.as_str(), link.as_str(), false),
                    _ if arguments.has('j') => self.machine.symlink(&link, absolute.as_str(), link.as_str(), false),
                    _ => self.machine.symlink(&link, target, link.as_str(), false),
                }
            }
            _ => {}
        }
    }

    fn delete(&mut self, text: &str, deep: bool, state: &State) {
        let path = self.opened(state, text);
        for (path, _) in search(self.machine, &path, deep) {
            self.machine.remove(&path, path.as_str(), Removal::File);
        }
    }

    /// `rd` takes no wildcard, though a loop's variable holds one where there is no disk to list.
    fn remove_folder(&mut self, path: &Location, recursive: bool) {
        let kind = self.machine.walk_root(path, path.as_str(), false).kind;
        if kind != Kind::File && (!is_pattern(path.as_str()) || !self.loops.is_empty() || !self.frames.is_empty()) {
            self.machine.remove(
                path,
                path.as_str(),
                if recursive || kind == Kind::Link { Removal::Tree } else { Removal::EmptyFolder },
            );
        }
    }

    /// Each match of `source` with the exact path that it goes to.
    fn transfers(
        &mut self,
        state: &State,
        source: &Location,
        destination: Option<&String>,
    ) -> Vec<(Location, Location)> {
        let written = destination.map_or(".", String::as_str);
        let destination = state.resolve(written);
        let names_folder = written.ends_with(['\\', '/', '.', ':']);
        let text = format!("{}{}", destination.as_str(), if names_folder { "/" } else { "" });
        let sources = search(self.machine, source, false);
        let mut target = |source: &Location| match destination.parent().filter(|_| is_pattern(destination.name())) {
            Some(folder) => folder.join(&masked(source.name(), destination.name())),
            None => source.resolve(&self.machine.destination(source, source.as_str(), &text)),
        };
        sources.into_iter().map(|(source, _)| (source.clone(), target(&source))).collect()
    }

    /// `copy a+b c` joins files, and without `c` adds to `a`.
    fn copy(&mut self, arguments: &Arguments, state: &State) {
        let line = arguments.paths.join("\n").replace("\n+", "+").replace("+\n", "+");
        let (sources, destination) =
            line.split_once('\n').map_or((&*line, None), |(sources, last)| (sources, Some(last.to_owned())));
        if let Some((first, _)) =
            sources.split_once('+').filter(|_| self.machine.stat(&state.cwd, sources).exists() != Truth::Yes)
        {
            let mode = if destination.is_some() { WriteMode::Replace } else { WriteMode::Append };
            return self.machine.write(
                &state.cwd,
                state.resolve(destination.as_deref().unwrap_or(first)).as_str(),
                mode,
                hole::UNKNOWN,
            );
        }
        let source = self.opened(state, sources);
        for (source, target) in self.transfers(state, &source, destination.as_ref()) {
            let options = CopyOptions { keep_existing: arguments.has('-'), ..CopyOptions::default() };
            self.machine.copy(&source, source.as_str(), target.as_str(), options);
        }
    }
}
