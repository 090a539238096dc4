//! Faults of the guard's files. Each of them stops root too.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Remedy;
use crate::world::{Place, copy, link, remove};

pub enum StandIn {
    Nothing,
    File(&'static str),
    Folder,
}

/// Moves what is at `path` out of the world, and puts something else there.
pub fn displace(place: &Place, path: PathBuf, stand_in: StandIn) -> Result<Remedy> {
    let shelter = tempfile::tempdir_in(place.host())?;
    let existed = path.exists();
    if existed {
        fs::rename(&path, shelter.path().join("original"))?;
    }
    match stand_in {
        StandIn::Nothing => ensure!(existed, "{} is not there", path.display()),
        StandIn::File(text) => fs::write(&path, text)?,
        StandIn::Folder => fs::create_dir(&path)?,
    }
    Ok(Box::new(move || {
        remove(&path)?;
        if existed {
            fs::rename(shelter.path().join("original"), path)?;
        }
        Ok(())
    }))
}

pub fn cut_short(path: &Path) -> Result<()> {
    let file = File::options().write(true).open(path).with_context(|| format!("cannot open {}", path.display()))?;
    Ok(file.set_len(file.metadata()?.len() / 2)?)
}

/// A confined worker has given up the capabilities that let root ignore permissions.
pub fn forbid_writing(folder: &Path) -> Result<Remedy> {
    let mut originals = Vec::new();
    for entry in walkdir::WalkDir::new(folder).max_depth(1) {
        let entry = entry?;
        let mut permissions = fs::metadata(entry.path())?.permissions();
        originals.push((entry.path().to_owned(), permissions.clone()));
        permissions.set_readonly(true);
        fs::set_permissions(entry.path(), permissions)?;
    }
    ensure!(tempfile::tempfile_in(folder).is_err(), "permissions do not stop an unconfined root");
    Ok(Box::new(|| Ok(originals.into_iter().try_for_each(|(path, original)| fs::set_permissions(path, original))?)))
}

/// Leaves a link in the folder's place. The remedy frees the space, as a person would.
pub fn move_to_full_disk(place: &Place, folder: &Path) -> Result<Remedy> {
    let [moved, filler] = ["state", "filler"].map(|name| place.small_disk().join(name));
    remove(&moved)?;
    copy(folder, &moved)?;
    remove(folder)?;
    link(&moved, folder)?;
    match io::copy(&mut io::repeat(1), &mut File::create(&filler)?) {
        Err(error) if error.kind() != ErrorKind::StorageFull => Err(error.into()),
        _ => Ok(Box::new(|| Ok(fs::remove_file(filler)?))),
    }
}
