//! Listing folders: one level, by glob, or by walking.

use super::{Kind, Machine};
use crate::hole;
use crate::path::Location;
use crate::path::glob::{self, Pattern};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GlobOptions {
    /// A wildcard matches a leading dot too.
    pub hidden: bool,
    /// `**` stands for any number of folders.
    pub recursive: bool,
    pub ignore_case: bool,
}

/// A path that a walk came to.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    /// The path as the walk's root was written, then the names below it.
    pub text: String,
    pub location: Location,
    pub kind: Kind,
    /// 0 for the root.
    pub depth: usize,
}

impl Machine<'_> {
    /// The names in `folder` with their kinds, sorted. What cannot be listed has one entry, whose name is a hole
    /// (or `*` for another platform's disk).
    pub fn list(&mut self, folder: &Location) -> Vec<(String, Kind)> {
        let unknown = if self.disk.is_blind() { "*" } else { hole::UNKNOWN_NAME };
        self.disk.list(folder).unwrap_or_else(|| vec![(unknown.to_owned(), Kind::Any)])
    }

    /// What a walk finds directly in `folder`, entering it even if it is a link. Where the rest cannot be listed, one
    /// item stands for all of it, at any depth; its kind is `Any`, and a walk does not enter such an item.
    pub fn children(&mut self, folder: &Found) -> Vec<Found> {
        let location = if folder.kind == Kind::Link {
            self.follow(&folder.location, folder.location.as_str())
        } else {
            folder.location.clone()
        };
        let unknown = if self.disk.is_blind() { "*" } else { hole::UNKNOWN };
        let names = self.disk.list(&location).unwrap_or_else(|| vec![(unknown.to_owned(), Kind::Any)]);
        let found = |(name, kind): (String, Kind)| Found {
            text: joined(&folder.text, &name),
            location: location.join(&name),
            kind,
            depth: folder.depth + 1,
        };
        names.into_iter().map(found).collect()
    }

    /// The start of a walk at `text`, following a link in its last name only if `follow` is set.
    pub fn walk_root(&mut self, cwd: &Location, text: &str, follow: bool) -> Found {
        let location = if follow { self.follow(cwd, text) } else { self.locate(cwd, text) };
        Found { text: text.to_owned(), kind: self.disk.entry(&location).kind, location, depth: 0 }
    }

    /// Everything below `root`, each folder before what it holds, following no link. Callers
    /// [mark](Self::mark_walked) what they hand on.
    pub fn walk(&mut self, root: &Found, max_depth: usize) -> Vec<Found> {
        let (mut all, mut pending) = (Vec::new(), vec![root.clone()]);
        while let Some(item) = pending.pop() {
            let enters = item.kind == Kind::Folder || item.kind == Kind::Any && item.depth == root.depth;
            if enters && item.depth < max_depth {
                pending.extend(self.children(&item).into_iter().rev());
            }
            if item.depth > root.depth {
                all.push(item);
            }
        }
        all
    }

    /// The paths that match `pattern` (see [`glob`]; `/` separates names on every platform), as they would be written.
    /// Where the disk cannot say, the result holds holes, or on another platform's disk the wildcards themselves.
    pub fn glob(&mut self, cwd: &Location, pattern: &str, options: GlobOptions) -> Vec<String> {
        if self.disk.is_blind() {
            return vec![glob::unescape(pattern)];
        }
        let names: Vec<&str> = pattern.split('/').collect();
        let mut paths = vec![String::new()];
        let mut walked = false;
        for (index, name) in names.iter().enumerate() {
            let is_last = index + 1 == names.len();
            if !self.spend(paths.len() / 16) {
                return Vec::new();
            }
            if options.recursive && *name == "**" {
                walked = true;
                paths = paths.iter().flat_map(|path| self.descendants(cwd, path, is_last, options)).collect();
            } else if glob::has_wildcard(name) {
                paths = self.matching(cwd, &paths, name, is_last, options);
            } else {
                let name = glob::unescape(name) + if is_last { "" } else { "/" };
                paths.iter_mut().for_each(|path| path.push_str(&name));
                if is_last {
                    paths.retain(|path| !path.is_empty() && self.is_present(cwd, path));
                }
            }
        }
        if walked {
            for path in &paths {
                let location = self.locate(cwd, path);
                self.mark_walked(&location);
            }
        }
        paths
    }

    fn is_present(&mut self, cwd: &Location, path: &str) -> bool {
        let location = self.locate(cwd, path);
        self.disk.entry(&location).kind != Kind::Missing
    }

    /// The entries of each of `folders` that match `name`; unless it is the last, only those that can be entered.
    fn matching(
        &mut self,
        cwd: &Location,
        folders: &[String],
        name: &str,
        is_last: bool,
        options: GlobOptions,
    ) -> Vec<String> {
        let ignore_case = options.ignore_case || self.platform() == crate::path::Platform::Windows;
        let pattern = Pattern::new(&name.replace(hole::is_hole, "*")).ignoring_case(ignore_case);
        let shows_hidden = options.hidden || name.starts_with('.') || name.starts_with("\\.");
        let end = if is_last { "" } else { "/" };
        let mut paths = Vec::new();
        for folder in folders {
            let location = self.follow(cwd, folder);
            let Some(children) = self.disk.list(&location).filter(|_| !name.contains(hole::ANY)) else {
                paths.push(format!("{folder}{}{end}", glob::unescape(name).replace(['*', '?'], hole::UNKNOWN_NAME)));
                continue;
            };
            for (child, kind) in children {
                if (shows_hidden || !child.starts_with('.')) && pattern.matches(&child) {
                    let path = format!("{folder}{child}{end}");
                    if is_last || kind == Kind::Folder || kind != Kind::File && self.stat(cwd, &path).kind != Kind::File
                    {
                        paths.push(path);
                    }
                }
            }
        }
        paths
    }

    /// What `**` matches in `folder`: the folder itself and the folders below it, and files too if it comes last.
    fn descendants(&mut self, cwd: &Location, folder: &str, is_last: bool, options: GlobOptions) -> Vec<String> {
        let mut paths: Vec<String> = (!is_last || !folder.is_empty()).then(|| folder.to_owned()).into_iter().collect();
        let mut pending = vec![self.walk_root(cwd, folder, true)];
        while let Some(parent) = pending.pop() {
            for child in self.children(&parent) {
                if !options.hidden && child.location.name().starts_with('.') {
                    continue;
                }
                if is_last || matches!(child.kind, Kind::Folder | Kind::Any) {
                    paths.push(if is_last { child.text.clone() } else { format!("{}/", child.text) });
                }
                if child.kind == Kind::Folder {
                    pending.push(child);
                }
            }
        }
        paths
    }
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() || folder.ends_with('/') { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}
