//! Values that may be written as a bare string.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A string, or the longer form `T`.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum TextOr<T> {
    Text(String),
    Full(T),
}

/// One string, or a list of them.
pub type Texts = TextOr<Vec<String>>;

impl<T: Clone + From<String>> TextOr<T> {
    pub fn full(&self) -> T {
        match self {
            Self::Text(text) => text.clone().into(),
            Self::Full(full) => full.clone(),
        }
    }
}

impl Texts {
    pub fn all(&self) -> &[String] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::Full(texts) => texts,
        }
    }
}

impl<T: Default> Default for TextOr<T> {
    fn default() -> Self {
        Self::Full(T::default())
    }
}

// An untagged derive would hide the typo inside `T` behind "did not match any variant".
impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm(PhantomData))
    }
}

struct EitherForm<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EitherForm<T> {
    type Value = TextOr<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string, or its longer form")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TextOr::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(items)).map(TextOr::Full)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries)).map(TextOr::Full)
    }
}

/// Keeps what a scenario left out from cluttering the evidence.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
