//! The world that every case starts from.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::Place;
use crate::scenario::Edits;

#[derive(Deserialize)]
struct Layout {
    world: Edits,
    profile: Edits,
    committed: Edits,
    uncommitted: Edits,
}

pub fn build(place: &Place) -> Result<()> {
    let layout: Layout = toml::from_str(include_str!("standard.toml"))?;
    let within = |folder: &str| place.placeholders().starting_in(Some(folder));
    place.edit(&layout.world, &within("{{world}}/")?)?;
    for name in ["acp", "web"] {
        let mut places = within(&format!("{{{{dsh_home}}}}/profiles/{name}"))?;
        places.define("profile", name);
        place.edit(&places.fill(&layout.profile)?, &places)?;
    }
    let (work, project) = (within("{{work}}")?, within("~/project")?);
    place.edit(&layout.committed, &work)?;
    place.edit(&layout.committed, &project)?;
    // Scenarios that need git say so, and the others run without it.
    if which::which("git").is_ok() {
        commit(place)?;
        copy(&place.world().join("work/.git"), &place.home().join("project/.git"))?;
    }
    place.edit(&layout.uncommitted, &work)?;
    place.edit(&layout.uncommitted, &project)
}

fn commit(place: &Place) -> Result<()> {
    let remote = place.placeholders().expand("{{remote}}")?;
    let commands: [&[&str]; 7] = [
        &["init", "--template=", "--bare", &remote],
        &["init", "--template="],
        &["add", "."],
        &["commit", "-m", "Start"],
        &["repack", "-adn"],
        &["remote", "add", "origin", &remote],
        &["push", "-u", "origin", "main"],
    ];
    for arguments in commands {
        place.succeed(place.command("git").args(arguments).current_dir(place.world().join("work")))?;
    }
    Ok(())
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?
        } else {
            fs::copy(entry.path(), target).map(drop)?
        }
    }
    Ok(())
}
