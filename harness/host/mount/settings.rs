//! A plugin's settings, without their credentials and with the real home's paths moved into the world's.

use std::path::{Path, PathBuf};

use dsh_accept::{Home, secrets, text};
use serde_json::{Value, json};

use super::parcel::tidy;
use super::{Mount, WORLD};
use crate::world::slashed;

const SCRIPTS: [&str; 7] = ["js", "mjs", "cjs", "ts", "mts", "py", "sh"];
/// A larger file that a setting names is not brought along.
const LARGEST_FILE: u64 = 256 << 10;

pub struct Settings {
    /// Each real folder with its place in the world, the innermost first.
    homes: Vec<(PathBuf, &'static str)>,
}

impl Settings {
    pub fn new(home: Option<&Home>) -> Self {
        let dsh = home.map(|home| (tidy(home.path()), "home/.dsh"));
        // An account whose home is the root would own every path.
        let user = std::env::home_dir().filter(|home| home.parent().is_some()).map(|home| (home, "home"));
        Self { homes: dsh.into_iter().chain(user).collect() }
    }

    /// The files that `config` names in the real home are added to `mount`.
    pub fn adapt(&self, config: &mut Value, mount: &mut Mount) {
        match config {
            Value::String(text) => *text = self.reroot(&secrets::mask(text), mount),
            Value::Array(items) => items.iter_mut().for_each(|item| self.adapt(item, mount)),
            Value::Object(members) => {
                members.retain(|key, value| !(names_credentials(key) && (value.is_object() || value.is_array())));
                for (key, value) in members {
                    match value {
                        Value::String(text) if names_credentials(key) => *text = secrets::MASK.to_owned(),
                        _ => self.adapt(value, mount),
                    }
                }
            }
            _ => {}
        }
    }

    /// A program stays where it is, since it may need its neighbours. The world can only read it.
    fn reroot(&self, text: &str, mount: &mut Mount) -> String {
        let real = super::from_home(text);
        let inside =
            |(home, place): &(PathBuf, &str)| Some(tidy(&Path::new(place).join(real.strip_prefix(home).ok()?)));
        let Some(moved) = self.homes.iter().find_map(inside).filter(|moved| moved.starts_with("home")) else {
            return text.to_owned();
        };
        if is_script(&real) && real.is_file() || which::which(&real).is_ok() {
            return real.display().to_string();
        }
        let is_small = real.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE);
        // DSH's boot files are the world's own, and its settings may hold keys.
        let is_dshs = ["cordis.patch.yml", "cordis.yml", "package.json"].iter().any(|name| real.ends_with(name));
        if is_small
            && !is_dshs
            && crate::world::resolve(&real).is_ok_and(|file| !holds_credentials(&file))
            && let Ok(text) = text::read(&real)
        {
            mount.files.push((slashed(&moved), Some(secrets::mask(&text).into_owned())));
        }
        format!("{WORLD}/{}", slashed(&moved))
    }
}

pub fn is_script(file: &Path) -> bool {
    file.extension().is_some_and(|extension| SCRIPTS.iter().any(|script| extension == *script))
}

/// Whether a setting of this name holds a credential, several of them, or the path of one.
fn names_credentials(key: &str) -> bool {
    let key = key.to_lowercase();
    let stem = key.trim_end_matches("file").trim_end_matches("path").trim_end_matches(['_', '-', 's']);
    let mut sample = json!({stem: "value"});
    secrets::mask_json(&mut sample);
    sample[stem] == secrets::MASK || ["key", "auth", "header", "webhook"].contains(&stem)
}

/// Judges by the name. Code is never taken for credentials, since `token.js` is only about them.
pub fn holds_credentials(file: &Path) -> bool {
    const FOLDERS: [&str; 5] = [".ssh", ".aws", ".gnupg", ".kube", ".docker"];
    const NAMES: [&str; 7] =
        [".env", ".npmrc", ".netrc", ".pypirc", ".git-credentials", ".credentials", "settings.yaml"];
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_data = ["", "json", "yaml", "yml", "toml", "txt"].contains(&extension) && !file.is_dir();
    let is_dependency = file.ancestors().any(|folder| folder.ends_with("node_modules"));
    file.ancestors().any(|folder| FOLDERS.iter().any(|known| folder.ends_with(known)))
        || NAMES.iter().any(|known| name.starts_with(known))
        || (!is_dependency && (["pem", "key", "p12"].contains(&extension) || (is_data && names_credentials(stem))))
}
