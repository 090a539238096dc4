//! The part of .NET that scripts use to work out paths and to change files.

mod collections;
mod files;
mod formatting;
mod members;
mod path_text;
mod statics;
mod streams;
mod strings;
mod time;
mod types;

pub use path_text::PathText;
pub use strings::regex_match;
pub use time::{date, now, time_span};

use super::value::Value;

/// The arguments of a method. One that is not given is [`Value::Nothing`].
#[derive(Clone, Copy)]
struct Arguments<'a>(&'a [Value]);

impl Arguments<'_> {
    fn value(self, index: usize) -> Value {
        self.0.get(index).cloned().unwrap_or(Value::Nothing)
    }

    fn text(self, index: usize) -> String {
        self.value(index).text()
    }

    fn on(self, index: usize) -> bool {
        self.value(index).truth().is_possible()
    }

    /// Whether one of those from `index` on may name this member of an enumeration.
    fn mentions(self, index: usize, member: &str) -> bool {
        self.0.iter().skip(index).any(|value| value.is_unknown() || value.text().to_lowercase().contains(member))
    }
}

/// A type's name without its namespace or its type arguments.
fn short_name(kind: &str) -> &str {
    let plain = kind.split(['[', '`']).next().unwrap_or(kind);
    plain.rsplit(['.', '+']).next().unwrap_or(plain)
}
