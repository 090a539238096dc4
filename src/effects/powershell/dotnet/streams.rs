//! Streams, processes, and other objects that act through their methods.

use super::types::{bytes, from_bytes};
use super::{Arguments, strings};
use crate::effects::powershell::native::Word;
use crate::effects::powershell::shell::{Flow, Shell};
use crate::effects::powershell::value::{OWN_TEXT, Shape, Table, Value};
use crate::effects::{CopyOptions, Removal, Truth, WriteMode, cmd};
use crate::hole;
use crate::path::Location;

/// The id of a hazard rule.
const SHADOW_COPY_DELETE: &str = "shadow-copy-delete";

impl Shell<'_, '_> {
    /// An open file. `mode` is what opening it does.
    pub(super) fn stream(&mut self, path: &Location, mode: Option<WriteMode>) -> Value {
        if let Some(mode) = mode {
            self.machine.write(path, path.as_str(), mode, "");
        }
        Value::table(Shape::Native("stream"), [("name", path.as_str().into())])
    }

    pub(super) fn open_stream(&mut self, kind: &str, arguments: Arguments<'_>) -> Value {
        if let stream @ Value::Table(_) = arguments.value(0) {
            return stream;
        }
        let Ok(path) = self.path_at(arguments, 0) else { return Value::unknown() };
        // `FileMode` by its name or its number.
        let mode = match arguments.text(1).to_lowercase().as_str() {
            _ if kind != "filestream" => Some(if arguments.on(1) { WriteMode::Append } else { WriteMode::Replace }),
            "createnew" | "1" => Some(WriteMode::CreateNew),
            "open" | "3" => arguments.text(2).eq_ignore_ascii_case("write").then_some(WriteMode::Edit),
            "openorcreate" | "4" => Some(WriteMode::CreateNew),
            "append" | "6" => Some(WriteMode::Append),
            _ => Some(WriteMode::Replace),
        };
        self.stream(&path, mode)
    }

    pub(super) fn native_method(
        &mut self,
        owner: &Value,
        table: &Table,
        kind: &str,
        name: &str,
        arguments: Arguments<'_>,
    ) -> Flow<Option<Value>> {
        let text = |key| table.get(key).unwrap_or_default().text();
        let line = || arguments.text(0) + if name.contains("line") { "\n" } else { "" };
        let mut output = Vec::new();
        Ok(Some(match (kind, name) {
            ("stream", _) if name.starts_with("write") || name == "setlength" => {
                let is_text = matches!(arguments.0, [Value::Text(_)]);
                let (mode, content) =
                    if is_text { (WriteMode::Append, line()) } else { (WriteMode::Edit, hole::UNKNOWN.to_owned()) };
                self.machine.write(&self.process_folder, &text("name"), mode, &content);
                Value::Nothing
            }
            ("stream", "close" | "dispose" | "flush") => Value::Nothing,
            ("shadow copy", "delete") => {
                self.machine.hazard(SHADOW_COPY_DELETE, "Win32_ShadowCopy");
                Value::Nothing
            }
            ("builder", "append" | "appendline") => {
                self.store(owner, &OWN_TEXT.into(), &(owner.text() + &line()).into());
                owner.clone()
            }
            ("utf8", "getbytes") => {
                hole::known(&arguments.text(0)).map_or_else(Value::unknown, |text| from_bytes(text.bytes()))
            }
            ("utf16", "getbytes") => hole::known(&arguments.text(0))
                .map_or_else(Value::unknown, |text| from_bytes(text.encode_utf16().flat_map(u16::to_le_bytes))),
            ("utf8" | "utf16", "getstring") => {
                let encoding = if kind == "utf8" { encoding_rs::UTF_8 } else { encoding_rs::UTF_16LE };
                bytes(&arguments.value(0)).map_or_else(Value::unknown, |bytes| (*encoding.decode(&bytes).0).into())
            }
            ("regex", _) => {
                self.regex_method(name, Arguments(&[arguments.value(0), owner.clone(), arguments.value(1)]))?
            }
            ("process", "start") => self.start_process(&table.get("startinfo").unwrap_or_default(), &Value::Null)?,
            ("engine", "invokescript") => {
                self.scoped(false, |shell| shell.run_text(&arguments.text(0), &[], &mut output))?;
                Value::collected(output)
            }
            ("runspace", "addscript" | "addcommand" | "addparameter" | "addargument") => {
                // The command is kept as text, and runs at `Invoke`.
                let literal =
                    |index| crate::quote::line(crate::quote::Shell::PowerShell, &["echo", &arguments.text(index)]);
                let piece = match (name, arguments.value(1)) {
                    ("addcommand", _) => {
                        format!("{} & ({})", if text("script").is_empty() { "" } else { " |" }, literal(0))
                    }
                    ("addscript", _) => format!("\n& {{{}\n}}", arguments.text(0)),
                    ("addargument", _) => format!(" ({})", literal(0)),
                    (_, Value::Nothing | Value::Bool(true)) => format!(" -{}", arguments.text(0)),
                    _ => format!(" -{}:({})", arguments.text(0), literal(1)),
                };
                table.set("script", (text("script") + &piece).into());
                owner.clone()
            }
            ("runspace", "invoke" | "begininvoke") => {
                self.scoped(false, |shell| shell.run_text(&text("script"), &[], &mut output))?;
                Value::collected(output)
            }
            ("engine", "newscriptblock") => Value::Block(self.parse(&arguments.text(0))?),
            ("engine", "expandstring") => {
                self.run_text(&format!("@\"\n{}\n\"@", arguments.text(0)), &[], &mut output)?;
                Value::collected(output)
            }
            ("engine", "shouldprocess") => (!self.get("whatifpreference").truth()).into(),
            ("engine", "getunresolvedproviderpathfrompspath" | "getresolvedproviderpathfrompspath") => {
                self.file_path(&arguments.text(0)).map_or_else(Value::unknown, |path| path.as_str().into())
            }
            ("match" | "group", _) => return Ok(strings::method(&owner.text(), name, arguments)),
            _ => return Ok(None),
        }))
    }

    /// `Process.Start`, given a `ProcessStartInfo` or a program and its arguments.
    pub(super) fn start_process(&mut self, first: &Value, second: &Value) -> Flow<Value> {
        let [program, line, list, folder] = match first {
            Value::Table(info) => ["filename", "arguments", "argumentlist", "workingdirectory"]
                .map(|key| info.get(key).unwrap_or_default()),
            _ if matches!(second, Value::List(_)) => [first.clone(), Value::Null, second.clone(), Value::Null],
            _ => [first.clone(), second.clone(), Value::Null, Value::Null],
        };
        let listed = list.leaves().into_iter().filter(|word| !word.is_null()).map(|word| Word::Plain(word.text()));
        let words: Vec<Word> = listed.chain([Word::Raw(line.text())]).collect();
        let folder = self.process_folder.resolve(&folder.text());
        self.start(&program.text(), &words, Some(folder.as_str()), "")?;
        self.risks += 1;
        Ok(Value::unknown())
    }

    /// Methods whose names say enough, whatever the object: COM's `FileSystemObject` and `WScript.Shell`, Visual Basic's
    /// `FileSystem`, `WebClient`, `XmlDocument`.
    pub(super) fn foreign_method(&mut self, name: &str, arguments: Arguments<'_>) -> Flow<Option<Value>> {
        let (folder, first, second) = (self.process_folder.clone(), arguments.text(0), arguments.text(1));
        match name {
            "deletefile" | "deletefolder" | "deletedirectory" => {
                let removal = if name == "deletefile" { Removal::File } else { Removal::Tree };
                cmd::matching(self.machine, &folder, &first)
                    .iter()
                    .for_each(|path| self.machine.remove(&folder, path, removal));
            }
            "delete" => {
                self.machine.remove(&folder, hole::UNKNOWN, if arguments.on(0) { Removal::Tree } else { Removal::File })
            }
            "copyfile" | "copyfolder" | "copydirectory" | "movefile" | "movefolder" | "movedirectory" => {
                let target =
                    if second.ends_with(['/', '\\']) { self.machine.inside_folder(&first, &second) } else { second };
                if name.starts_with("copy") {
                    self.machine.copy(
                        &folder,
                        &first,
                        &target,
                        CopyOptions { recursive: name != "copyfile", ..CopyOptions::default() },
                    );
                } else {
                    self.machine.rename(&folder, &first, &target, !arguments.on(2));
                }
            }
            "getfile" | "getfolder" => return Ok(Some(self.info(&first, Truth::from(name == "getfolder")))),
            "createtextfile" => return Ok(Some(self.stream(&folder.resolve(&first), Some(WriteMode::Replace)))),
            "save" | "saveas" | "savetofile" | "writealltext" if !matches!(arguments.value(0), Value::Table(_)) => {
                self.machine.write(&folder, &first, WriteMode::Replace, hole::UNKNOWN);
            }
            "downloadfile" | "downloadfileasync" | "downloadfiletaskasync" => {
                self.machine.write(&folder, &second, WriteMode::Replace, hole::UNKNOWN)
            }
            "run" | "exec" if let Some((program, rest)) = cmd::split_program(&first) => {
                self.start(&program, &[Word::Raw(rest.to_owned())], Some(folder.as_str()), "")?;
            }
            _ => {}
        }
        Ok(None)
    }
}
