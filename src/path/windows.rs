//! Paths on Windows, where one file has many spellings.

use std::borrow::Cow;

use super::{Device, Location, Platform, Route};
use crate::home;

const SEPARATORS: [char; 2] = ['\\', '/'];
const DEVICES: &str = r"\\.\";
/// These name a device in every folder.
const STREAMS: [&str; 6] = ["nul", "con", "prn", "aux", "conin$", "conout$"];
/// Long names whose short forms are recognised without a disk, besides DSH's boot files.
const WELL_KNOWN: [&str; 9] = [
    home::DEFAULT_FOLDER,
    home::STATE_FOLDER,
    ".agent-presets",
    "node_modules",
    ".ssh",
    ".git",
    "Documents",
    "Downloads",
    "Program Files",
];

fn drive(text: &str) -> Option<char> {
    match text.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => Some(letter.to_ascii_uppercase().into()),
        _ => None,
    }
}

fn root(text: &str) -> Location {
    Location::root(text, Platform::Windows)
}

fn drive_root(letter: char) -> Location {
    root(&format!(r"{}:\", letter.to_ascii_uppercase()))
}

/// The first name of `text`, and what follows it.
fn first_name(text: &str) -> (&str, &str) {
    text.split_once(SEPARATORS).unwrap_or((text, ""))
}

/// What follows the two slashes of `\\server\share` or `\\?\…`. Slashes alone name the root of the drive.
fn after_double_slash(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(SEPARATORS)?.strip_prefix(SEPARATORS)?;
    Some(rest).filter(|rest| !rest.is_empty() && !rest.starts_with(SEPARATORS))
}

/// `/c/…` as Git Bash writes it, and Cygwin's and WSL's forms. PowerShell and cmd turn their slashes round first.
fn mounted(text: &str) -> Option<(Location, &str)> {
    if let Some(name) = text.strip_prefix("/dev/") {
        let is_storage = super::posix::device(text) == Some(Device::Storage);
        return Some((root(&format!(r"{DEVICES}{}\", if is_storage { first_name(name).0 } else { "nul" })), ""));
    }
    let (name, rest) = first_name(["/cygdrive/", "/mnt/", "/"].iter().find_map(|mount| text.strip_prefix(mount))?);
    Some((drive_root(name.parse().ok().filter(char::is_ascii_alphabetic)?), rest))
}

fn share(text: &str) -> (Location, &str) {
    let (server, rest) = first_name(text);
    let (name, rest) = first_name(rest);
    let is_here = ["localhost", "127.0.0.1"].iter().any(|own| server.eq_ignore_ascii_case(own));
    match name.as_bytes() {
        [letter, b'$'] if is_here && letter.is_ascii_alphabetic() => (drive_root((*letter).into()), rest),
        _ => (root(&format!(r"\\{server}\{name}\")), rest),
    }
}

/// What follows `\\?\`, `\\.\` or `\??\`. A drive with nothing after it is the volume itself.
fn in_namespace(text: &str) -> (Location, &str) {
    let (name, rest) = first_name(text);
    match drive(name) {
        Some(letter) if name.len() == 2 && text.len() > 2 => (drive_root(letter), rest),
        _ if name.eq_ignore_ascii_case("unc") => share(rest),
        _ => (root(&format!(r"{DEVICES}{name}\")), rest),
    }
}

pub(super) fn is_absolute(text: &str) -> bool {
    after_double_slash(text).is_some() || drive(text).is_some() && text[2..].starts_with(SEPARATORS)
}

pub(super) fn route<'a>(cwd: &Location, text: &'a str) -> Route<'a> {
    let namespaced = after_double_slash(text).and_then(|rest| rest.strip_prefix(['?', '.'])?.strip_prefix(SEPARATORS));
    let (mut start, rest) = if let Some(rest) = namespaced.or(text.strip_prefix(r"\??\")) {
        in_namespace(rest)
    } else if let Some(rest) = after_double_slash(text) {
        share(rest)
    } else if let Some(letter) = drive(text) {
        let in_cwd = !is_absolute(text) && drive(cwd.as_str()) == Some(letter);
        (if in_cwd { cwd.clone() } else { drive_root(letter) }, &text[2..])
    } else if text.starts_with(SEPARATORS) {
        mounted(text).unwrap_or((cwd.top(), text))
    } else {
        (cwd.clone(), text)
    };
    // Windows folds `..` in the text, before it follows any link.
    let mut names: Vec<Cow<'a, str>> = Vec::new();
    for name in rest.split(SEPARATORS) {
        match name {
            ".." if names.pop().is_none() => start.pop(),
            name => match plain(name) {
                "" => {}
                name if is_short(name) => {
                    names.push(long_name(cwd, &start, &names, name).map_or(name.into(), Cow::from))
                }
                name => names.push(name.into()),
            },
        }
    }
    Route { start, names }
}

/// A name without its stream (`a.txt::$DATA`) and without the dots and spaces at its end, which Windows ignores.
fn plain(name: &str) -> &str {
    name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' '])
}

fn is_short(name: &str) -> bool {
    name.len() <= 12 && name.split_once('~').is_some_and(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// The long name for one such as `PROGRA~1`: from the disk, or else from the names that the guard knows.
fn long_name(cwd: &Location, start: &Location, names: &[Cow<'_, str>], short: &str) -> Option<String> {
    /// The disk is not asked about a path with more names, so that a long text of short names stays cheap.
    const MAX_NAMES: usize = 64;
    if Platform::CURRENT == Platform::Windows && names.len() < MAX_NAMES {
        let path = names.iter().fold(start.clone(), |path, name| path.join(name)).join(short);
        // The final path of a link is its target's, so a link's own name is left to the list.
        if let Some(real) = path.as_path().canonicalize().ok().filter(|_| !path.as_path().is_symlink()) {
            return real.file_name().map(super::from_native);
        }
    }
    let mut known = cwd.names().take(MAX_NAMES).chain(WELL_KNOWN).chain(home::HOME_FILES).chain(home::PROFILE_FILES);
    known.find(|long| shortens_to(long, short)).map(str::to_owned)
}

/// Whether `short` is the first short name that Windows would give `long`.
fn shortens_to(long: &str, short: &str) -> bool {
    let trimmed = long.trim_start_matches('.');
    let (stem, extension) = trimmed.rsplit_once('.').unwrap_or((trimmed, ""));
    let kept = |text: &str, count| text.chars().filter(|c| !matches!(c, '.' | ' ')).take(count).collect::<String>();
    let needs_one =
        long.starts_with('.') || long.contains(' ') || stem.contains('.') || stem.len() > 8 || extension.len() > 3;
    let dot = if extension.is_empty() { "" } else { "." };
    needs_one && short.eq_ignore_ascii_case(&format!("{}~1{dot}{}", kept(stem, 6), kept(extension, 3)))
}

pub(super) fn root_len(text: &str) -> usize {
    if text.starts_with(r"\\") {
        text.match_indices('\\').nth(3).map_or(text.len(), |(at, _)| at + 1)
    } else if drive(text).is_some() {
        3
    } else {
        0
    }
}

pub(super) fn device(text: &str) -> Option<Device> {
    let name = text.trim_end_matches('\\').rsplit('\\').next().unwrap_or_default();
    let is_port = matches!(
        name.to_ascii_lowercase().as_bytes(),
        [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    );
    if is_port || STREAMS.iter().any(|stream| name.eq_ignore_ascii_case(stream)) {
        return Some(Device::Stream);
    }
    match first_name(text.strip_prefix(DEVICES)?) {
        (name, _) if name.eq_ignore_ascii_case("pipe") => Some(Device::Stream),
        (_, "") => Some(Device::Storage),
        // A file on a volume that is named by its id.
        _ => None,
    }
}
