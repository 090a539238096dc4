//! PowerShell's paths: drives and providers, `~`, both slashes everywhere, and wildcards.

use super::binding::Bound;
use super::operators::like;
use super::shell::{Flow, LOCATION, Shell, Stop};
use super::value::Value;
use crate::effects::{Found, GlobOptions, Kind, Truth, WriteMode};
use crate::hole;
use crate::path::glob::Pattern;
use crate::path::{Location, Platform};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// What a path names.
#[derive(Clone, Debug)]
pub enum Place {
    File(Location),
    /// An entry of `Env:`, `Variable:`, `Function:` or `Alias:`, by the name of the variable that holds it here.
    Variable(String),
    Registry(String),
    /// Something in a provider that holds no files.
    Other,
}

/// A file or folder that a cmdlet acts on.
pub struct Target {
    pub path: Location,
    /// What the object that named it says, which is all there is to know without a disk.
    pub is_folder: Truth,
}

pub fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?']) || text.find('[').is_some_and(|open| text[open..].contains(']'))
}

/// A PowerShell wildcard in the spelling of [`Pattern`]. Its escape is a backtick, and it has no negated sets.
fn translated(pattern: &str) -> String {
    let (mut translated, mut characters) = (String::new(), pattern.chars());
    while let Some(c) = characters.next() {
        match c {
            '`' => translated.extend(['\\', characters.next().unwrap_or(c)]),
            '\\' | '(' | ')' | '|' | '!' | '^' => translated.extend(['\\', c]),
            _ => translated.push(c),
        }
    }
    translated
}

pub fn wildcard(pattern: &str) -> Pattern {
    Pattern::new(&translated(pattern))
}

/// `-Filter`, `-Include` and `-Exclude`.
#[derive(Default)]
pub struct Filters {
    pub filter: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Filters {
    pub fn of(bound: &Bound) -> Self {
        let filter = bound.text("filter").filter(|filter| !filter.is_empty());
        Self { filter, include: bound.texts("include"), exclude: bound.texts("exclude") }
    }

    pub fn selects_names(&self) -> bool {
        !self.include.is_empty() || !self.exclude.is_empty()
    }

    pub fn passes_filter(&self, name: &str) -> Truth {
        // The file system's own patterns have no sets, and their `*.*` needs no dot.
        let native = |filter: &String| if filter == "*.*" { "*".to_owned() } else { filter.replace('[', "`[") };
        self.filter.as_ref().map_or(Truth::Yes, |filter| like(&masked(name), &native(filter), false))
    }

    pub fn passes_names(&self, name: &str) -> Truth {
        let any = |patterns: &[String]| patterns.iter().map(|pattern| like(&masked(name), pattern, false)).max();
        any(&self.include).unwrap_or(Truth::Yes) & !any(&self.exclude).unwrap_or(Truth::No)
    }

    pub fn passes(&self, name: &str) -> Truth {
        self.passes_filter(name) & self.passes_names(name)
    }

    /// A path that ends in `*` because there is no disk to list, narrowed to the names that are asked for.
    pub fn narrowed(&self, path: Location) -> Vec<Location> {
        let wanted = if self.include.is_empty() { self.filter.as_slice() } else { &self.include };
        match path.parent().filter(|_| path.name() == "*" && !wanted.is_empty()) {
            Some(folder) => wanted.iter().map(|name| folder.resolve(name)).collect(),
            None => vec![path],
        }
    }
}

/// A name that stands for several, with holes for its wildcards.
fn masked(name: &str) -> String {
    name.replace('*', hole::UNKNOWN_NAME)
}

impl Shell<'_, '_> {
    /// The current location, or the process's folder while the location is in another provider.
    pub fn location(&self) -> Location {
        let text = self.get(LOCATION).text();
        let platform = self.machine.platform();
        let is_folder = platform.is_absolute(&text) || text.starts_with(hole::is_hole);
        if is_folder { Location::parse(&text, platform) } else { self.process_folder.clone() }
    }

    pub fn place(&self, text: &str) -> Place {
        let platform = self.machine.platform();
        let text = match text.split_once("::").map(|(provider, path)| (provider.to_lowercase(), path)) {
            Some((provider, path)) if provider.ends_with("filesystem") => path,
            Some((provider, path)) if provider.ends_with("registry") => return Place::Registry(path.to_owned()),
            _ => text,
        };
        let file = |text: &str| Place::File(self.location().resolve(&self.spelled(&text.replace('\\', "/"))));
        if let Some(rest) = text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(SEPARATORS)) {
            return file(&format!("{}{rest}", self.home));
        }
        let is_drive = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        let Some((drive, rest)) = text.split_once(':').filter(|(name, _)| is_drive(name)) else {
            let here = self.get(LOCATION).text();
            let is_elsewhere = here.find(':').is_some_and(|colon| colon > 1 && is_drive(&here[..colon]));
            return if is_elsewhere && !platform.is_absolute(text) {
                self.place(&format!("{here}\\{text}"))
            } else {
                file(text)
            };
        };
        let (drive, name) = (drive.to_lowercase(), rest.trim_start_matches(SEPARATORS));
        match drive.as_str() {
            _ if let Some(Value::Text(root)) = self.stored(&format!("drive:{drive}")) => {
                file(&format!("{root}/{name}"))
            }
            "env" => Place::Variable(format!("env:{name}")),
            "variable" | "function" | "alias" => Place::Variable(format!("{drive}:{}", name.to_lowercase())),
            "temp" => file(&format!("{}/{name}", self.temp())),
            "hklm" | "hkcu" | "hkcr" | "hku" | "hkcc" => Place::Registry(text.to_owned()),
            _ if drive.len() == 1 && platform == Platform::Windows => file(text),
            _ => Place::Other,
        }
    }

    /// `text` for the machine, to which `/c/…` would be a path of Git Bash. Without a disk, the names in a listing are
    /// wildcards, which were holes while they were text.
    pub fn spelled(&self, text: &str) -> String {
        let text = if self.is_windows() { text.replace('/', "\\") } else { text.to_owned() };
        if self.machine.platform() == Platform::CURRENT { text } else { text.replace(hole::NAME, "*") }
    }

    pub fn temp(&self) -> String {
        let mut environment = crate::Environment::new(self.machine.platform(), []);
        for name in ["TMP", "TEMP", "TMPDIR"] {
            environment.set(name, self.get(&format!("env:{name}")).text());
        }
        environment.temp().trim_end_matches(SEPARATORS).to_owned()
    }

    pub fn file_path(&self, text: &str) -> Option<Location> {
        match self.place(text) {
            Place::File(path) if !text.is_empty() => Some(path),
            _ => None,
        }
    }

    /// Whether PowerShell leaves `name` out unless it is given `-Force`.
    pub fn is_hidden(&self, name: &str) -> bool {
        !self.is_windows() && name.starts_with('.')
    }

    /// The paths that `text` matches. Without a wildcard it is its own match, whether or not it exists.
    pub fn matching(&mut self, text: &str, force: bool) -> Vec<Location> {
        let Some(first) = text.find(['*', '?', '[']).filter(|_| has_wildcard(text) && !text.starts_with(r"\\?\"))
        else {
            return self.file_path(text).into_iter().collect();
        };
        let (folder, pattern) = text.split_at(text[..first].rfind(['/', '\\', ':']).map_or(0, |at| at + 1));
        let Some(folder) = self.file_path(if folder.is_empty() { "." } else { folder }) else { return Vec::new() };
        let pattern = pattern.replace('\\', "/");
        let options = GlobOptions { hidden: force || self.is_windows(), recursive: false, ignore_case: true };
        let real = self.machine.follow(&folder, folder.as_str());
        let found = self.machine.glob(&real, &translated(pattern.trim_end_matches('/')), options);
        let shows_hidden = force || !has_wildcard(pattern.rsplit('/').next().unwrap_or_default());
        let found = found.iter().map(|path| folder.resolve(&format!("./{path}")));
        found.filter(|path| shows_hidden || !self.is_hidden(path.name())).collect()
    }

    /// The values of `-LiteralPath` or `-Path`, and whether they are literal.
    pub fn path_arguments(&self, bound: &Bound) -> Flow<(Vec<Value>, bool)> {
        let is_literal = bound.has("literalpath");
        let value = bound.get(if is_literal { "literalpath" } else { "path" }).ok_or(Stop::Error)?;
        let is_empty = |value: &Value| value.is_null() || matches!(value, Value::Text(text) if text.is_empty());
        if value.items().iter().any(is_empty) || matches!(value, Value::Nothing) {
            return Err(Stop::Error);
        }
        Ok((value.leaves().into_iter().filter(|leaf| !is_empty(leaf)).collect(), is_literal))
    }

    /// The files and folders that `-Path` or `-LiteralPath` names.
    pub fn targets(&mut self, bound: &Bound, filters: &Filters) -> Flow<Vec<Target>> {
        let (values, is_literal) = self.path_arguments(bound)?;
        let mut targets = Vec::new();
        for value in values {
            self.spend(1)?;
            let (paths, is_folder) = match &value {
                Value::Item(item) => (vec![item.path.clone()], item.is_folder),
                _ if is_literal => (self.file_path(&value.text()).into_iter().collect(), Truth::Maybe),
                _ => (self.matching(&value.text(), bound.on("force")), Truth::Maybe),
            };
            let is_pattern = !is_literal && has_wildcard(&value.text());
            let passes = |path: &Location| {
                if is_pattern { filters.passes(path.name()) } else { filters.passes_names(path.name()) }
            };
            let paths =
                paths.into_iter().flat_map(|path| filters.narrowed(path)).filter(|path| passes(path).is_possible());
            targets.extend(paths.map(|path| Target { path, is_folder }));
        }
        Ok(targets)
    }

    /// The places outside the file system that `-Path` or `-LiteralPath` names.
    pub fn other_places(&self, bound: &Bound) -> Vec<Place> {
        let texts = bound.texts("path").into_iter().chain(bound.texts("literalpath"));
        texts.map(|text| self.place(&text)).filter(|place| !matches!(place, Place::File(_))).collect()
    }

    /// Whether anything is at `path`, be it only a broken link.
    pub fn exists(&mut self, path: &Location) -> Truth {
        let location = self.machine.locate(path, path.as_str());
        self.machine.entry(&location).exists()
    }

    pub fn is(&mut self, path: &Location, kind: Kind) -> Truth {
        self.machine.stat(path, path.as_str()).is(kind)
    }

    /// Whether a walk that follows links can enter `link`. With `-Include` or `-Exclude`, `-Recurse` is such a walk.
    pub fn may_enter(&mut self, link: &Found) -> bool {
        const MAX_DEPTH: usize = 32;
        let target = self.machine.follow(&link.location, link.location.as_str());
        let is_loop = link.location.is_within(&target) || link.depth > MAX_DEPTH;
        !is_loop && self.machine.entry(&target).kind == Kind::Folder
    }

    pub fn item_at(&mut self, path: Location) -> Value {
        let is_folder = self.is(&path, Kind::Folder);
        Value::item(path, is_folder)
    }

    /// Writes as `>` and `Out-File` do, for which a wildcard must match exactly one file.
    pub fn write_file(&mut self, text: &str, mode: WriteMode, content: &str) {
        let matches = self.matching(text, false);
        let path = if matches.is_empty() {
            self.file_path(text)
        } else {
            matches.last().filter(|_| matches.len() == 1).cloned()
        };
        if let Some(path) = path {
            self.machine.write(&path, path.as_str(), mode, content);
        }
    }

    pub fn read_text(&mut self, path: &Location) -> Value {
        let text = self.machine.wants_detail().then(|| self.machine.read(path, path.as_str())).flatten();
        text.map_or_else(Value::unknown, |text| (*text).into())
    }

    pub fn read_lines(&mut self, text: &str) -> Value {
        self.file_path(text).map_or_else(Value::unknown, |path| self.read_text(&path)).text().lines().collect()
    }

    pub fn move_process(&mut self, text: &str) {
        self.process_folder = self.machine.follow(&self.process_folder, text);
    }
}
