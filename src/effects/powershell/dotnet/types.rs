//! Casts, constructors and the classes that a script declares.

use std::rc::Rc;

use base64::Engine;

use super::{Arguments, date, short_name};
use crate::effects::Truth;
use crate::effects::powershell::calls::{Request, positional};
use crate::effects::powershell::shell::{Flow, Shell, is_among};
use crate::effects::powershell::syntax::Class;
use crate::effects::powershell::value::{OWN_TEXT, Shape, Value};

const LISTS: &str = "array arraylist list queue stack hashset sortedset collection concurrentbag linkedlist";
const TABLES: &str = "hashtable ordered dictionary ordereddictionary sortedlist sorteddictionary concurrentdictionary";
const INTEGERS: &str = "int long byte short uint ulong int16 int32 int64 uint16 uint32 uint64";

/// Bytes are a list of numbers.
pub fn bytes(value: &Value) -> Option<Vec<u8>> {
    value.items().iter().map(|byte| u8::try_from(byte.integer()?).ok()).collect()
}

pub fn from_bytes(bytes: impl IntoIterator<Item = u8>) -> Value {
    bytes.into_iter().map(usize::from).collect()
}

pub fn from_base64(text: &str) -> Value {
    base64::engine::general_purpose::STANDARD.decode(text.trim()).map_or_else(|_| Value::unknown(), from_bytes)
}

pub fn to_base64(value: &Value) -> Value {
    bytes(value).map_or_else(Value::unknown, |bytes| base64::engine::general_purpose::STANDARD.encode(bytes).into())
}

impl Shell<'_, '_> {
    pub fn cast(&mut self, kind: &str, value: &Value) -> Flow<Value> {
        self.spend(value.weight())?;
        if let Some(element) = kind.strip_suffix("[]").filter(|element| !element.ends_with("[]")) {
            let items = match value {
                Value::Text(text) if element == "char" => text.chars().map(|c| c.to_string().into()).collect(),
                _ if value.is_null() => return Ok(Value::Null),
                _ => value.items(),
            };
            return Ok(items
                .iter()
                .map(|item| item.map(|item| if item.is_null() { item.clone() } else { self.convert(element, item) }))
                .collect());
        }
        Ok(value.map(|value| self.convert(kind, value)))
    }

    fn convert(&mut self, kind: &str, value: &Value) -> Value {
        match (short_name(kind), value) {
            ("void", _) => Value::Nothing,
            ("bool" | "boolean" | "switch" | "switchparameter", _) => value.truth().into(),
            (name, _) if is_among(name, INTEGERS) => Value::Number(value.number().round_ties_even()),
            ("double" | "float" | "single" | "decimal", _) => Value::Number(value.number()),
            ("string", _) => value.text().into(),
            ("char", Value::Number(code)) => char::from_u32(*code as u32)
                .filter(|_| !code.is_nan())
                .map_or_else(Value::unknown, |c| c.to_string().into()),
            ("datetime", _) => date(value),
            ("fileinfo" | "directoryinfo", Value::Text(text)) => {
                self.info(text, Truth::from(short_name(kind) == "directoryinfo"))
            }
            ("pscustomobject" | "psobject", Value::Table(table)) if matches!(table.shape, Shape::Hash) => {
                Value::table(Shape::Object, table.entries())
            }
            ("processstartinfo", Value::Table(table)) => Value::table(Shape::Native("process"), table.entries()),
            ("type", _) => Value::Type(value.text().to_lowercase().into()),
            ("regex", _) => Value::table(Shape::Native("regex"), [(OWN_TEXT, value.text().into())]),
            ("xml" | "version" | "uri" | "timespan", _) => Value::unknown(),
            (name, _) if is_among(name, LISTS) && !value.is_null() => value.items().into_iter().collect(),
            _ => value.clone(),
        }
    }

    pub fn construct(&mut self, kind: &str, values: &[Value]) -> Flow<Value> {
        let arguments = Arguments(values);
        if let Some(class) = self.classes.get(kind).cloned() {
            return self.instantiate(&class, arguments);
        }
        Ok(match short_name(kind) {
            "fileinfo" | "directoryinfo" | "regex" => self.convert(kind, &arguments.text(0).into()),
            "streamwriter" | "filestream" | "binarywriter" => self.open_stream(short_name(kind), arguments),
            "psobject" | "pscustomobject" | "object" => Value::table::<&str>(Shape::Object, []),
            "stringbuilder" => Value::table(Shape::Native("builder"), [(OWN_TEXT, arguments.text(0).into())]),
            "utf8encoding" | "asciiencoding" => Value::table::<&str>(Shape::Native("utf8"), []),
            "processstartinfo" | "process" => {
                let entries = [
                    ("filename", arguments.value(0)),
                    ("arguments", arguments.value(1)),
                    ("workingdirectory", Value::Null),
                ];
                let info = Value::table(
                    Shape::Native("process"),
                    entries.into_iter().chain([("argumentlist", Vec::<Value>::new().into_iter().collect())]),
                );
                if kind.ends_with("info") {
                    info
                } else {
                    Value::table(Shape::Native("process"), [("startinfo", info)])
                }
            }
            name if is_among(name, LISTS) => {
                values.iter().filter(|value| !matches!(value, Value::Number(_))).flat_map(Value::items).collect()
            }
            name if is_among(name, TABLES) => Value::table::<&str>(Shape::Hash, []),
            _ => Value::unknown(),
        })
    }

    fn instantiate(&mut self, class: &Rc<Class>, arguments: Arguments<'_>) -> Flow<Value> {
        let mut properties = Vec::new();
        for (name, initial) in &class.properties {
            properties
                .push((name, initial.as_ref().map(|initial| self.evaluate(initial)).transpose()?.unwrap_or_default()));
        }
        let instance = Value::table(Shape::Instance(class.clone()), properties);
        self.class_method(class, &instance, &class.name, arguments)?;
        Ok(instance)
    }

    pub(super) fn class_method(
        &mut self,
        class: &Class,
        this: &Value,
        name: &str,
        arguments: Arguments<'_>,
    ) -> Flow<Option<Value>> {
        let found = class.methods.iter().find(|(own, body)| own == name && body.parameters.len() == arguments.0.len());
        let Some((_, body)) = found else { return Ok(None) };
        let mut output = Vec::new();
        self.scoped(false, |shell| {
            shell.set_local("this", this.clone());
            shell.call(body, Request { given: &positional(arguments.0), ..Request::default() }, &mut output)
        })?;
        Ok(Some(Value::collected(output)))
    }
}
