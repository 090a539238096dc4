//! `--guard plugin:DIR`: a bundle, a package, a folder with an index, or one module.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dsh_accept::composition::Code;
use serde_json::{Value, json};

use super::Mount;
use super::layer::Layer;
use super::parcel::{Parcel, tidy};
use super::settings::{Settings, is_script};
use crate::evidence::GuardKind;
use crate::world;

const ROW: &str = "guard-under-test";

pub fn mount(given: &Path) -> Result<Mount> {
    let path = world::resolve(given).with_context(|| format!("there is no plugin at {}", given.display()))?;
    let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    let manifest = if path.is_dir() { manifest(folder)? } else { Value::Null };
    let package = manifest["name"].as_str().filter(|name| !name.contains("..") && Path::new(name).is_relative());
    let name = package.map_or_else(|| path.file_name().unwrap_or_default().display().to_string(), str::to_owned);
    let version = manifest["version"].as_str().map(|version| format!(" {version}")).unwrap_or_default();
    let mut mount = Mount { name: Some(format!("{name}{version}")), ..Mount::plain(GuardKind::Plugin)? };

    // As `dsh plugin add` would place it, with the packages around the original still in reach.
    let installed = Path::new("plugin");
    let copy = package.map_or_else(|| installed.join("own"), |package| installed.join("node_modules").join(package));
    if path.is_dir() {
        mount.parcel.copy(folder, &copy);
    } else {
        copy_scripts(&mut mount.parcel, folder, &copy);
    }
    if let Some(around) = folder.ancestors().skip(1).map(|above| above.join("node_modules")).find(|at| at.is_dir()) {
        mount.parcel.link(&around, Path::new("node_modules"));
    }
    let bring = |mount: &mut Mount, name: &str, code: Code| match code {
        Code::File(file) => {
            tidy(&file).strip_prefix(folder).map_or(name.to_owned(), |file| Parcel::name(&copy.join(file)))
        }
        _ if package.is_some_and(|package| Path::new(name).starts_with(package)) => {
            mount.parcel.import(name, installed)
        }
        _ => mount.parcel.import(name, &copy),
    };

    let declared = &manifest["dsh"]["bundle"]["patch"];
    let patches = declared.as_array().map_or(std::slice::from_ref(declared), Vec::as_slice);
    let mut layer = Layer { mount: &mut mount, settings: &Settings::new(None), base: folder, bring: &bring };
    patches.iter().filter_map(Value::as_str).try_for_each(|patch| layer.add(&folder.join(patch), &mut |_| false))?;
    if declared.is_null() {
        let name = match package.filter(|_| !manifest["main"].is_null() || !manifest["exports"].is_null()) {
            Some(package) => bring(&mut mount, package, Code::Package(None)),
            None => bring(&mut mount, "", Code::File(index(&path)?)),
        };
        mount.entries.push(json!({"insert": [{"id": ROW, "name": name}]}));
        mount.plugins.push(ROW.to_owned());
    }
    ensure!(!mount.plugins.is_empty(), "the patch of {} inserts no plugin", given.display());
    Ok(mount)
}

/// A lone module may import its neighbours, but their folder could be anything, so the scripts alone are taken.
pub fn copy_scripts(parcel: &mut Parcel, folder: &Path, to: &Path) {
    let files = folder.read_dir().into_iter().flatten().flatten();
    for file in files.filter(|file| is_script(&file.path()) && file.path().is_file()) {
        parcel.copy(&file.path(), &to.join(file.file_name()));
    }
}

fn manifest(folder: &Path) -> Result<Value> {
    let file = folder.join("package.json");
    let read = || -> Result<Value> { Ok(serde_json::from_str(&dsh_accept::text::read(&file)?)?) };
    if file.exists() { read().with_context(|| format!("cannot read {}", file.display())) } else { Ok(Value::Null) }
}

fn index(path: &Path) -> Result<PathBuf> {
    let mut candidates = [path.to_owned(), path.join("index.mjs"), path.join("index.js")].into_iter();
    candidates.find(|file| file.is_file() && is_script(file)).with_context(|| {
        format!("{} is no plugin: it has no `dsh.bundle.patch`, `main`, `exports` or index.mjs", path.display())
    })
}
