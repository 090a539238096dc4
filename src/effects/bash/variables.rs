//! Shell variables, each with every value that it may have.

use std::sync::Arc;

use crate::effects::limits;
use crate::hole;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Unset,
    Text(Arc<str>),
    Array(Arc<Array>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Array {
    /// Keys and values. The keys of an indexed array are numbers, in rising order.
    pub entries: Vec<(String, String)>,
    pub associative: bool,
    /// Some entries may be absent, or one may stand for many.
    pub vague: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Attributes {
    pub exported: bool,
    pub readonly: bool,
    pub integer: bool,
    /// The value names another variable.
    pub reference: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Variable {
    /// Never empty.
    pub values: Vec<Value>,
    pub attributes: Attributes,
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(if text.len() > limits::VALUE_BYTES { hole::UNKNOWN } else { text }.into())
    }

    pub fn list(items: impl IntoIterator<Item = String>) -> Self {
        let mut array = Array::default();
        items.into_iter().for_each(|item| array.push(item));
        Self::Array(Arc::new(array))
    }

    /// What `$name` gives.
    pub fn scalar(&self) -> Option<&str> {
        match self {
            Self::Unset => None,
            Self::Text(text) => Some(text),
            Self::Array(array) => array.get("0"),
        }
    }

    /// What `${name[@]}` gives.
    pub fn items(&self) -> Vec<String> {
        match self {
            Self::Array(array) => array.entries.iter().map(|(_, item)| item.clone()).collect(),
            _ => self.scalar().map(str::to_owned).into_iter().collect(),
        }
    }

    pub fn into_array(self) -> Array {
        match self {
            Self::Array(array) => Arc::unwrap_or_clone(array),
            _ => Array {
                entries: self.items().into_iter().map(|item| ("0".to_owned(), item)).collect(),
                ..Array::default()
            },
        }
    }
}

impl Array {
    fn next_index(&self) -> i64 {
        self.entries.last().and_then(|(key, _)| key.parse::<i64>().ok()).map_or(0, |last| last.saturating_add(1))
    }

    pub fn push(&mut self, item: String) {
        self.vague |= item.contains(hole::ANY);
        self.entries.push((self.next_index().to_string(), item));
    }

    /// Where `key` is, or where it would go.
    fn find(&self, key: &str) -> Result<usize, usize> {
        match key.parse::<i64>() {
            Ok(index) if !self.associative => {
                let index = if index < 0 { index.saturating_add(self.next_index()) } else { index };
                self.entries.binary_search_by_key(&index, |(key, _)| key.parse().unwrap_or(i64::MAX))
            }
            _ => self.entries.iter().position(|(own, _)| own == key).ok_or(self.entries.len()),
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.find(key).ok().map(|at| self.entries[at].1.as_str())
    }

    pub fn set(&mut self, key: &str, item: String) {
        match self.find(key) {
            _ if !hole::is_known(key) => {
                self.vague = true;
                if self.associative { self.entries.push((key.to_owned(), item)) } else { self.push(item) }
            }
            Ok(at) => self.entries[at].1 = item,
            Err(at) => self.entries.insert(at, (key.to_owned(), item)),
        }
    }

    pub fn remove(&mut self, key: &str) {
        if let Ok(at) = self.find(key) {
            self.entries.remove(at);
        }
    }
}

impl Variable {
    pub fn of(value: Value) -> Self {
        Self { values: vec![value], attributes: Attributes::default() }
    }

    /// Adds the values that the variable has on another path.
    pub fn absorb(&mut self, other: &Self) {
        for value in &other.values {
            if !self.values.iter_mut().any(|own| own == value || absorb_array(own, value)) {
                self.values.push(value.clone());
            }
        }
        self.attributes.exported |= other.attributes.exported;
        self.attributes.readonly &= other.attributes.readonly;
        if self.values.len() > limits::ALTERNATIVES {
            self.widen();
        }
    }

    /// Replaces the values with one that covers them all.
    pub fn widen(&mut self) {
        if self.values.len() > 1 {
            self.values = vec![self.summary()];
        }
    }

    pub fn summary(&self) -> Value {
        match self.values.as_slice() {
            [only] => only.clone(),
            values if values.iter().any(|value| matches!(value, Value::Array(_))) => {
                let mut items: Vec<String> = values.iter().flat_map(Value::items).collect();
                let mut seen = rustc_hash::FxHashSet::default();
                items.retain(|item| seen.insert(item.clone()));
                Value::Array(Arc::new(Array { vague: true, ..Value::list(items).into_array() }))
            }
            values => Value::text(&covering(values.iter().map(|value| value.scalar().unwrap_or_default()))),
        }
    }
}

/// An array that grew on one path only is kept as the longer one, so that a loop does not double the values each round.
fn absorb_array(own: &mut Value, other: &Value) -> bool {
    const KEPT_APART: usize = 3;
    let (Value::Array(mine), Value::Array(theirs)) = (&*own, other) else { return false };
    let (short, long) = if mine.entries.len() < theirs.entries.len() { (mine, theirs) } else { (theirs, mine) };
    let grew = (long.vague || long.entries.len() > KEPT_APART) && long.entries.starts_with(&short.entries);
    if grew {
        *own = Value::Array(Arc::new(Array { vague: true, ..Array::clone(long) }));
    }
    grew
}

/// One text that covers all of `texts`: what they start with, then a hole.
pub(super) fn covering<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> String {
    let first = texts.clone().next().unwrap_or_default();
    if texts.clone().all(|text| text == first) {
        return first.to_owned();
    }
    let shared = |text: &str| first.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
    let length = first.floor_char_boundary(texts.clone().map(shared).min().unwrap_or(0));
    let prefix = hole::prefix(&first[..length]).trim_end_matches(|c: char| c.is_ascii_digit());
    let is_name =
        |text: &str| text.len() > prefix.len() && !text[prefix.len()..].contains(['/', '\\', ' ', '\n', hole::ANY]);
    format!("{prefix}{}", if texts.into_iter().all(is_name) { hole::NAME } else { hole::ANY })
}
