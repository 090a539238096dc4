//! Sorted JSON: what `JSON.stringify` prints for a value whose keys were inserted in sorted order.
//!
//! This is not RFC 8785, because ECMAScript lists integer keys first. Stored digests depend on every byte.

use std::cmp::Ordering;
use std::fmt::Write;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::digest;

/// Sorted JSON with no whitespace.
pub fn compact(value: &Value) -> String {
    written(value, None, key_order)
}

/// Sorted JSON with a two-space indent and a final newline.
pub fn pretty(value: &Value) -> String {
    written(value, Some(0), key_order) + "\n"
}

/// As [`compact`], but keys other than integers keep their order.
pub fn unsorted(value: &Value) -> String {
    written(value, None, |a, b| array_index(a).cmp(&array_index(b)))
}

/// Parses JSON that JavaScript wrote. Half a surrogate pair, left where a string was cut, becomes U+FFFD.
pub fn parse_lossy<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&replace_lone_surrogates(json, |_| "\u{fffd}".into())))
}

/// JSON that JavaScript wrote, parsed so that half a surrogate pair, which no Rust string holds, is written back.
pub struct Exact {
    pub value: Value,
    /// What stands for the `\u` of such a half inside the strings of `value`.
    stand_in: Option<String>,
}

impl Exact {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(|value| Self { value, stand_in: None }).or_else(|_| {
            // No text holds its own digest, and U+D7FF sorts next to the surrogates.
            let stand_in = format!("\u{d7ff}{}", digest::of_bytes(json.as_bytes()));
            let value = serde_json::from_str(&replace_lone_surrogates(json, |unit| format!("{stand_in}{unit:04x}")))?;
            Ok(Self { value, stand_in: Some(stand_in) })
        })
    }

    /// [`compact`], for a value that was taken from this one.
    pub fn compact(&self, part: &Value) -> String {
        match &self.stand_in {
            Some(stand_in) => compact(part).replace(stand_in, r"\u"),
            None => compact(part),
        }
    }
}

/// The value as JavaScript's non-negative safe integer, which `2.0` is too.
pub fn whole_number(value: &Value) -> Option<u64> {
    const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
    value
        .as_f64()
        .filter(|number| number.fract() == 0.0 && (0.0..=MAX_SAFE_INTEGER).contains(number))
        .map(|number| number as u64)
}

fn replace_lone_surrogates(json: &str, replacement: impl Fn(u16) -> String) -> String {
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix(r"\u")?, 16).ok();
    let mut mended = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(offset) = json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        match (unit_at(at), unit_at(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 6,
            (Some(unit @ 0xd800..=0xdfff), _) => {
                mended.extend([&json[copied..at], &replacement(unit)]);
                copied = at + 6;
            }
            _ => {}
        }
        at += 2;
    }
    mended + &json[copied..]
}

type KeyOrder = fn(&str, &str) -> Ordering;

fn written(value: &Value, indent: Option<usize>, order: KeyOrder) -> String {
    let mut out = String::new();
    write_value(&mut out, value, indent, order);
    out
}

/// `indent` is the current level, or `None` in compact form.
fn write_value(out: &mut String, value: &Value, indent: Option<usize>, order: KeyOrder) {
    let inner = indent.map(|level| level + 1);
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => write_number(out, number.as_f64().unwrap_or(f64::NAN)),
        Value::String(text) => write_string(out, text),
        Value::Array(items) => {
            write_list(out, ['[', ']'], items, indent, |out, item| write_value(out, item, inner, order));
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by(|(a, _), (b, _)| order(a, b));
            write_list(out, ['{', '}'], &members, indent, |out, (key, member)| {
                write_string(out, key);
                out.push_str(if indent.is_some() { ": " } else { ":" });
                write_value(out, member, inner, order);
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
    if text.bytes().any(|byte| matches!(byte, ..0x20 | b'"' | b'\\')) {
        // serde_json escapes the same characters as ECMAScript, in the same way.
        let _ = write!(out, "{}", Value::from(text));
    } else {
        out.extend(["\"", text, "\""]);
    }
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
    fn half_a_surrogate_pair_is_kept_or_replaced_as_asked() {
        let json = r#"{"b":"\uD83D \ud83d\ude00 \\ud83d \ude00","a":1}"#;
        let exact = Exact::parse(json).unwrap();
        assert_eq!(exact.compact(&exact.value), r#"{"a":1,"b":"\ud83d 😀 \\ud83d \ude00"}"#);
        assert_eq!(parse_lossy::<Value>(json).unwrap()["b"], "\u{fffd} 😀 \\ud83d \u{fffd}");
    }

    #[test]
    fn pretty_keeps_empty_containers_on_one_line() {
        assert_eq!(pretty(&json!({"b": [1, {}], "a": []})), "{\n  \"a\": [],\n  \"b\": [\n    1,\n    {}\n  ]\n}\n");
    }
}
