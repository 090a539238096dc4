//! Sorted JSON: what `JSON.stringify` prints for a value whose keys were inserted in sorted order.
//!
//! This is not RFC 8785, because ECMAScript lists integer keys first. Stored digests depend on every byte.

use std::cmp::Ordering;
use std::fmt::Write;

use serde_json::Value;

/// Sorted JSON with no whitespace.
pub fn compact(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, None);
    out
}

/// Sorted JSON with a two-space indent and a final newline.
pub fn pretty(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, Some(0));
    out.push('\n');
    out
}

/// `indent` is the current level, or `None` in compact form.
fn write_value(out: &mut String, value: &Value, indent: Option<usize>) {
    let inner = indent.map(|level| level + 1);
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => write_number(out, number.as_f64().unwrap_or(f64::NAN)),
        Value::String(text) => write_string(out, text),
        Value::Array(items) => write_list(out, ['[', ']'], items, indent, |out, item| write_value(out, item, inner)),
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by(|(a, _), (b, _)| key_order(a, b));
            write_list(out, ['{', '}'], &members, indent, |out, (key, member)| {
                write_string(out, key);
                out.push_str(if indent.is_some() { ": " } else { ":" });
                write_value(out, member, inner);
            });
        }
    }
}

fn write_list<T>(
    out: &mut String,
    [open, close]: [char; 2],
    items: &[T],
    indent: Option<usize>,
    mut write_item: impl FnMut(&mut String, &T),
) {
    let break_line = |out: &mut String, deeper: usize| {
        if let Some(level) = indent {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", level + deeper));
        }
    };
    out.push(open);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        break_line(out, 1);
        write_item(out, item);
    }
    if !items.is_empty() {
        break_line(out, 0);
    }
    out.push(close);
}

fn write_number(out: &mut String, number: f64) {
    if number.is_finite() { out.push_str(ryu_js::Buffer::new().format_finite(number)) } else { out.push_str("null") }
}

fn write_string(out: &mut String, text: &str) {
    // serde_json escapes the same characters as ECMAScript, in the same way.
    let _ = write!(out, "{}", Value::from(text));
}

fn key_order(a: &str, b: &str) -> Ordering {
    array_index(a).cmp(&array_index(b)).then_with(|| a.encode_utf16().cmp(b.encode_utf16()))
}

/// The integer that a key spells, or the largest `u32`, which is no index and sorts after all of them.
fn array_index(key: &str) -> u32 {
    let is_plain = key == "0" || key.starts_with(|first| matches!(first, '1'..='9'));
    if is_plain { key.parse().unwrap_or(u32::MAX) } else { u32::MAX }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn integer_keys_come_first_and_the_rest_go_by_utf16() {
        let value =
            json!({"～": 0, "😀": 0, "a": 0, "4294967295": 0, "4294967294": 0, "10": 0, "9": 0, "01": 0, "+1": 0});
        assert_eq!(
            compact(&value),
            r#"{"9":0,"10":0,"4294967294":0,"+1":0,"01":0,"4294967295":0,"a":0,"😀":0,"～":0}"#
        );
    }

    #[test]
    fn numbers_print_as_doubles() {
        let value = json!([2.0, -0.0, 0.000001, 1e-7, 1e20, 1e21, 9007199254740993_u64]);
        assert_eq!(compact(&value), "[2,0,0.000001,1e-7,100000000000000000000,1e+21,9007199254740992]");
    }

    #[test]
    fn pretty_keeps_empty_containers_on_one_line() {
        assert_eq!(pretty(&json!({"b": [1, {}], "a": []})), "{\n  \"a\": [],\n  \"b\": [\n    1,\n    {}\n  ]\n}\n");
    }
}
