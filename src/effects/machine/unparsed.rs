//! The last resort for text that does not parse. An interpreter may still run part of it.

use crate::effects::Site;
use crate::home;

const DELETING_WORDS: [&str; 24] = [
    "rm",
    "rmdir",
    "unlink",
    "shred",
    "-delete",
    "--delete",
    "rimraf",
    "truncate",
    "mkfs",
    "wipefs",
    "rd",
    "del",
    "erase",
    "ri",
    "remove-item",
    "clear-content",
    "remove",
    "removedirs",
    "rmtree",
    "rm_rf",
    "rmsync",
    "rmdirsync",
    "unlinksync",
    "delete",
];

/// The first word in `code` that deletes or names a protected path.
pub(super) fn suspect(code: &str, site: &Site) -> Option<String> {
    let mut words = code.split(|c: char| !(c.is_alphanumeric() || matches!(c, '-' | '_')));
    let deleting = words.find(|word| DELETING_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)));
    let places = [site.dsh_home.as_str(), "DSH_HOME", home::DEFAULT_FOLDER, "dsh-guard", "cordis."];
    deleting.or_else(|| places.into_iter().find(|place| code.contains(place))).map(str::to_owned)
}
