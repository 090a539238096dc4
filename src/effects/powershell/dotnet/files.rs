//! `File`, `Directory`, `FileInfo`, `DirectoryInfo` and `ZipFile`.
//!
//! They resolve a relative path against the process's folder rather than PowerShell's location, and know neither `~`
//! nor wildcards.

use super::types::bytes;
use super::{Arguments, PathText, time};
use crate::effects::powershell::paths::Filters;
use crate::effects::powershell::shell::{Flow, Shell, Stop};
use crate::effects::powershell::value::{self, Item, Shape, Value};
use crate::effects::{CopyOptions, Kind, Removal, Truth, WriteMode, cmd};
use crate::hole;
use crate::path::{Location, Platform};

impl Shell<'_, '_> {
    fn absolute(&self, text: &str) -> Location {
        self.process_folder.resolve(&self.spelled(text))
    }

    /// The path in an argument. An empty one is an error.
    pub(super) fn path_at(&mut self, arguments: Arguments<'_>, index: usize) -> Flow<Location> {
        self.risks += 1;
        Some(arguments.text(index)).filter(|text| !text.is_empty()).map(|text| self.absolute(&text)).ok_or(Stop::Error)
    }

    pub(super) fn info(&self, text: &str, is_folder: Truth) -> Value {
        Value::item(self.absolute(text), is_folder)
    }

    pub(super) fn file_method(&mut self, name: &str, arguments: Arguments<'_>) -> Flow<Value> {
        if name == "exists" {
            return Ok(self.machine.stat(&self.process_folder, &arguments.text(0)).is(Kind::File).into());
        }
        let path = self.path_at(arguments, 0)?;
        let (name, text) = (name.trim_end_matches("async"), path.as_str());
        let mode = if name.starts_with("append") { WriteMode::Append } else { WriteMode::Replace };
        match name {
            "delete" => self.machine.remove(&path, text, Removal::File),
            "writealltext" | "appendalltext" => self.machine.write(&path, text, mode, &arguments.text(1)),
            "writealllines" | "appendalllines" => {
                self.machine.write(&path, text, mode, &value::lines(&[arguments.value(1)]))
            }
            "writeallbytes" | "appendallbytes" => {
                let content = bytes(&arguments.value(1)).and_then(|bytes| String::from_utf8(bytes).ok());
                self.machine.write(&path, text, mode, content.as_deref().unwrap_or(hole::UNKNOWN));
            }
            "copy" => {
                let (target, options) = (
                    self.path_at(arguments, 1)?,
                    CopyOptions { keep_existing: !arguments.on(2), ..CopyOptions::default() },
                );
                self.machine.copy(&path, text, target.as_str(), options);
            }
            "move" | "replace" => {
                let target = self.path_at(arguments, 1)?;
                if name == "replace" && arguments.on(2) {
                    let backup = self.path_at(arguments, 2)?;
                    self.machine.copy(&path, target.as_str(), backup.as_str(), CopyOptions::default());
                }
                self.machine.rename(&path, text, target.as_str(), name == "move" && !arguments.on(2));
            }
            "createsymboliclink" => self.machine.symlink(&path, &arguments.text(1), text, false),
            "readalltext" => return Ok(self.read_text(&path)),
            "readalllines" | "readlines" => return Ok(self.read_text(&path).text().lines().collect()),
            "create" | "createtext" | "appendtext" => return Ok(self.stream(&path, Some(mode))),
            "openwrite" => return Ok(self.stream(&path, Some(WriteMode::Edit))),
            "open" | "openhandle" => return Ok(self.open_stream("filestream", arguments)),
            _ => return Ok(Value::unknown()),
        }
        Ok(Value::Nothing)
    }

    pub(super) fn directory_method(&mut self, name: &str, arguments: Arguments<'_>) -> Flow<Value> {
        match name {
            "exists" => return Ok(self.machine.stat(&self.process_folder, &arguments.text(0)).is(Kind::Folder).into()),
            "getcurrentdirectory" => return Ok(self.process_folder.as_str().into()),
            "createtempsubdirectory" => return Ok(Value::item(self.temporary(Kind::Folder), Truth::Yes)),
            _ => {}
        }
        let path = self.path_at(arguments, 0)?;
        match name {
            "delete" => {
                let is_link = self.machine.walk_root(&path, path.as_str(), false).kind == Kind::Link;
                let removal = if arguments.on(1) || is_link { Removal::Tree } else { Removal::EmptyFolder };
                if self.is(&path, Kind::File) != Truth::Yes {
                    self.machine.remove(&path, path.as_str(), removal);
                }
            }
            "move" | "createsymboliclink" => return self.file_method(name, arguments),
            "setcurrentdirectory" => self.move_process(path.as_str()),
            "createdirectory" => {
                self.machine.make_folder(&path, path.as_str(), true);
                return Ok(Value::item(path, Truth::Yes));
            }
            "getparent" => return Ok(path.parent().map(|parent| Value::item(parent, Truth::Yes)).unwrap_or_default()),
            _ => {
                let found = self.enumerate(&path, name, Arguments(&arguments.0[1..]))?;
                return Ok(found.map_or_else(Value::unknown, |items| {
                    items
                        .iter()
                        .map(
                            |item| {
                                if item.is_single() { item.text().into() } else { Value::from(item.text()).optional() }
                            },
                        )
                        .collect()
                }));
            }
        }
        Ok(Value::Nothing)
    }

    /// `GetFiles`, `EnumerateDirectories` and their kin, which take a pattern and a `SearchOption`.
    fn enumerate(&mut self, folder: &Location, name: &str, arguments: Arguments<'_>) -> Flow<Option<Vec<Value>>> {
        let folders = match name.strip_prefix("get").or(name.strip_prefix("enumerate")) {
            Some("files") => Truth::No,
            Some("directories") => Truth::Yes,
            Some("filesystementries" | "filesysteminfos") => Truth::Maybe,
            _ => return Ok(None),
        };
        let is_deep = arguments.on(1) && !arguments.text(1).to_lowercase().contains("top");
        if is_deep && !self.machine.wants_detail() {
            return Ok(None);
        }
        let filters = Filters { filter: arguments.0.first().map(Value::text), ..Filters::default() };
        let root = self.machine.walk_root(folder, folder.as_str(), true);
        let mut items = Vec::new();
        for found in self.machine.walk(&root, if is_deep { usize::MAX } else { 1 }) {
            let is_folder = self.is(&found.location, Kind::Folder);
            let places = if is_deep && found.kind == Kind::Any {
                cmd::searched_blindly(self.machine, &found.location)
            } else {
                vec![found.location]
            };
            let is_wanted = |path: &Location| {
                filters.passes(path.name()).is_possible() && (folders == Truth::Maybe || is_folder != !folders)
            };
            for path in places.into_iter().flat_map(|place| filters.narrowed(place)).filter(is_wanted) {
                if is_deep {
                    self.machine.mark_walked(&path);
                }
                items.push(Value::item(path, if folders == Truth::Maybe { is_folder } else { folders }));
            }
        }
        self.spend(items.len() / 16)?;
        Ok(Some(items))
    }

    pub(super) fn zip_method(&mut self, name: &str, arguments: Arguments<'_>) -> Flow<Value> {
        let overwrites = arguments.0.iter().skip(2).any(|value| matches!(value, Value::Bool(true)));
        let (index, mode) = match name {
            "extracttodirectory" => {
                let (archive, folder) = (self.path_at(arguments, 0)?, self.path_at(arguments, 1)?);
                return self.unzip(&archive, &folder, overwrites).map(|()| Value::Nothing);
            }
            "createfromdirectory" | "extracttofile" => {
                (1, if overwrites { WriteMode::Replace } else { WriteMode::CreateNew })
            }
            "open" if !arguments.text(1).eq_ignore_ascii_case("read") => (0, WriteMode::Edit),
            _ => return Ok(Value::unknown()),
        };
        let path = self.path_at(arguments, index)?;
        self.machine.write(&path, path.as_str(), mode, hole::UNKNOWN);
        Ok(Value::unknown())
    }

    pub(super) fn item_method(&mut self, item: &Item, name: &str, arguments: Arguments<'_>) -> Flow<Option<Value>> {
        if let Some(items) = self.enumerate(&item.path, name, arguments)? {
            return Ok(Some(items.into_iter().collect()));
        }
        let own = [&[Value::from(item.path.as_str())], arguments.0].concat();
        let is_folder = item.is_folder == Truth::Yes
            || item.is_folder == Truth::Maybe && name == "delete" && !arguments.0.is_empty();
        Ok(Some(match name {
            "refresh" => Value::Nothing,
            "createsubdirectory" => self.directory_method(
                "createdirectory",
                Arguments(&[item.path.resolve(&arguments.text(0)).as_str().into()]),
            )?,
            "create" if is_folder => self.directory_method("createdirectory", Arguments(&own))?,
            "delete" if is_folder => self.directory_method(name, Arguments(&own))?,
            "moveto" | "copyto" => self.file_method(name.trim_end_matches("to"), Arguments(&own))?,
            "createassymboliclink" => self.file_method("createsymboliclink", Arguments(&own))?,
            _ => self.file_method(name, Arguments(&own))?,
        }))
    }

    pub(super) fn item_property(&mut self, item: &Item, name: &str) -> Value {
        let full = item.shown(item.path.as_str());
        let path = PathText::of_item(&full, item.path.platform());
        let folder = || Value::item(item.path.resolve(&path.folder()), Truth::Yes);
        let mut entry = || {
            let location = self.machine.locate(&item.path, item.path.as_str());
            self.machine.entry(&location)
        };
        let mut metadata = || entry().real_path()?.symlink_metadata().ok();
        match name {
            "fullname" | "pspath" => full.as_str().into(),
            "name" | "pschildname" => path.name().into(),
            "basename" => if item.is_folder == Truth::Yes { path.name() } else { path.stem() }.into(),
            "extension" => path.extension().into(),
            "psiscontainer" => item.is_folder.into(),
            "psparentpath" => path.folder().into(),
            "directoryname" if item.is_folder != Truth::Yes => path.folder().into(),
            "directory" if item.is_folder != Truth::Yes => folder(),
            "parent" if item.is_folder != Truth::No && !item.path.is_root() => folder(),
            "directoryname" | "directory" | "parent" | "path" => Value::Null,
            "root" => Value::item(item.path.top(), Truth::Yes),
            "exists" => entry().exists().into(),
            "length" if item.is_folder == Truth::Yes => 1.into(),
            "length" => metadata().map_or(Value::SOME_NUMBER, |metadata| Value::Number(metadata.len() as f64)),
            "lastwritetime" | "lastwritetimeutc" => {
                metadata().and_then(|m| m.modified().ok()).map_or(Value::Date(f64::NAN), time::at)
            }
            "lastaccesstime" | "lastaccesstimeutc" => {
                metadata().and_then(|m| m.accessed().ok()).map_or(Value::Date(f64::NAN), time::at)
            }
            "creationtime" | "creationtimeutc" => {
                metadata().and_then(|m| m.created().ok()).map_or(Value::Date(f64::NAN), time::at)
            }
            "linktype" | "target" | "linktarget" => match entry() {
                entry if entry.kind == Kind::Any || entry.kind == Kind::Link && name == "linktype" => Value::unknown(),
                entry => entry.link_target().map(Value::from).unwrap_or_default(),
            },
            // Windows has more attributes than the guard reads.
            "attributes" if !item.is_vague() && item.path.platform() != Platform::Windows => {
                let is_hidden = item.path.name().starts_with('.');
                let is_read_only = metadata().is_some_and(|metadata| metadata.permissions().readonly());
                let flags = [
                    (is_read_only, "ReadOnly"),
                    (is_hidden, "Hidden"),
                    (item.is_folder == Truth::Yes, "Directory"),
                    (entry().kind == Kind::Link, "ReparsePoint"),
                ];
                let names: Vec<&str> = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| *name).collect();
                if names.is_empty() { "Normal".into() } else { names.join(", ").into() }
            }
            "resolvedtarget" => self.machine.follow(&item.path, item.path.as_str()).as_str().into(),
            "psdrive" | "psprovider" | "versioninfo" => Value::table::<&str>(Shape::Native("details"), []),
            _ => Value::unknown(),
        }
    }
}
