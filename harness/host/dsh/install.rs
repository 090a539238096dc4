//! Finds DSH's executable, or fetches the official wheel into a cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const WHEEL: &str = "deepseek-harness-runtime-bin";
const CURE: &str = "name one with --dsh PATH, or fetch one with --dsh-version 0.2.1rc2";

/// The executable at `path`, else that of `version`, else the `dsh` on `PATH`.
pub fn locate(path: Option<&Path>, version: Option<&str>) -> Result<PathBuf> {
    let found = match (path, version) {
        (Some(path), _) => {
            which::which(path).ok().with_context(|| format!("{} is no executable; {CURE}", path.display()))?
        }
        (None, Some(version)) => fetch(version)?,
        (None, None) => which::which("dsh").ok().with_context(|| format!("there is no `dsh` on PATH; {CURE}"))?,
    };
    Ok(std::path::absolute(found)?)
}

fn fetch(version: &str) -> Result<PathBuf> {
    let cache = cache()?;
    let folder = cache.join(format!("dsh-{version}"));
    if !folder.exists() {
        fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
        let python = ["python3", "python", "py"].into_iter().find_map(|name| which::which(name).ok());
        let python =
            python.context("--dsh-version needs Python with pip; install it, or name a DSH with --dsh PATH")?;
        eprintln!("Fetching {WHEEL} {version} into {}", folder.display());
        let staging = tempfile::tempdir_in(&cache)?;
        let output = Command::new(python)
            .args(["-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", "--target"])
            .arg(staging.path())
            .arg(format!("{WHEEL}=={version}"))
            .output()?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let cure = "Check the version and the network, or name a DSH with --dsh PATH.";
        ensure!(output.status.success(), "pip could not fetch {WHEEL} {version}:\n{}\n{cure}", stderr.trim_end());
        // Another run may have got there first.
        fs::rename(staging.path(), &folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })?;
    }
    let is_dsh = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        name.starts_with("deepseek-harness") && !name.ends_with("-rg") && !name.ends_with("-helper") && path.is_file()
    };
    let files = fs::read_dir(folder.join("deepseek_harness_runtime/runtime")).into_iter().flatten().flatten();
    (files.map(|entry| entry.path()).find(is_dsh))
        .with_context(|| format!("{} holds no DSH executable; remove it to fetch again", folder.display()))
}

pub fn cache() -> Result<PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os).find(|value| !value.is_empty());
    let base = named.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("cannot find a cache folder: set XDG_CACHE_HOME")?.join("dsh-accept"))
}
