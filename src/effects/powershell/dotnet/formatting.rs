//! `-f`, `String.Format` and `ToString` with a format.

use crate::effects::limits;
use crate::effects::powershell::shell::Shell;
use crate::effects::powershell::value::{Value, combinations};
use crate::hole;

/// A wider field is not spelled out.
pub const MAX_WIDTH: usize = 1024;

impl Shell<'_, '_> {
    pub fn format(&mut self, template: &str, values: &[Value]) -> Value {
        Value::either(combinations(values).iter().map(|values| self.fill(template, values).into()))
    }

    fn fill(&mut self, mut rest: &str, values: &[Value]) -> String {
        let mut text = String::new();
        while let Some(at) = rest.find(['{', '}']).filter(|_| text.len() <= limits::VALUE_BYTES) {
            text += &rest[..at];
            let (brace, after) = rest[at..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                text += brace;
                rest = after;
                continue;
            }
            let Some((field, after)) = after.split_once('}') else { return hole::UNKNOWN.to_owned() };
            let (place, format) = field.split_once(':').unwrap_or((field, ""));
            let (index, width) = place.split_once(',').unwrap_or((place, "0"));
            let value = index.trim().parse().ok().and_then(|index: usize| values.get(index));
            let shown = value.map_or(hole::UNKNOWN.to_owned(), |value| self.formatted(value, format));
            let (is_left, width) =
                (width.contains('-'), width.trim_matches([' ', '-']).parse().unwrap_or(0).min(MAX_WIDTH));
            text += &if is_left { format!("{shown:<width$}") } else { format!("{shown:>width$}") };
            rest = after;
        }
        text + rest
    }

    pub(super) fn formatted(&mut self, value: &Value, format: &str) -> String {
        let digits = |text: &str| text.parse().unwrap_or(0).min(MAX_WIDTH);
        match value {
            // A time goes into the names of backups and scratch folders, which are new.
            Value::Date(_) => self.machine.fresh_name(),
            Value::Number(_) if !format.is_empty() => match (value.integer(), format.split_at_checked(1)) {
                (Some(number), Some(("d" | "D", width))) => format!("{number:00$}", digits(width)),
                (Some(number), Some(("x", width))) => format!("{number:00$x}", digits(width)),
                (Some(number), Some(("X", width))) => format!("{number:00$X}", digits(width)),
                (Some(number), _) if format.bytes().all(|b| b == b'0') => {
                    format!("{number:00$}", format.len().min(MAX_WIDTH))
                }
                _ => hole::UNKNOWN_NAME.to_owned(),
            },
            _ => value.text(),
        }
    }
}
