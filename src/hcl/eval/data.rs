//! Decodes YAML and JSON, and keeps where each string is written.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{Members, Text, Value};
use crate::text::pattern;

const MERGE_KEY: &str = "<<";

/// Terraform's parser is another one, and may take what this one rejects.
pub(super) fn yaml(text: &Text) -> Value {
    let decoder = Decoder {
        source: text,
        is_yaml: true,
    };
    let document = serde_yaml_ng::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    match decoder.deserialize(document) {
        // Terraform fails on an empty document, and that looks like a null here.
        Ok(Value::Null) | Err(_) => Value::Unknown,
        Ok(value) => value,
    }
}

pub(super) fn json(text: &Text) -> Value {
    let decoder = Decoder {
        source: text,
        is_yaml: false,
    };
    let mut document = serde_json::Deserializer::from_str(text);
    match decoder.deserialize(&mut document) {
        Ok(value) if document.end().is_ok() => value,
        _ => Value::Failed,
    }
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    source: &'a Text,
    is_yaml: bool,
}

impl Decoder<'_> {
    /// Both parsers lend a string that has no escapes, so its address tells its place.
    fn string(self, lent: &str) -> Value {
        let start = lent
            .as_ptr()
            .addr()
            .wrapping_sub(self.source.as_ptr().addr());
        let before = self.source.get(..start).unwrap_or_default();
        if self.is_yaml
            && !before.ends_with(['"', '\''])
            && let Some(value) = as_in_old_yaml(lent)
        {
            return value;
        }
        let text = self.source.part(lent);
        if let [piece] = text.pieces()
            && piece.range.len() == text.len()
            && let Some(scalar) = piece
                .literal
                .scalar(piece.offset..piece.offset + text.len())
        {
            return Value::Text(Text::written(&text, scalar));
        }
        Value::Text(text)
    }
}

/// Terraform reads some words without quotes as YAML 1.1 does.
fn as_in_old_yaml(word: &str) -> Option<Value> {
    let date_or_number = pattern!(r"^(\d{4}-\d\d?-\d\d?([Tt ].*)?|[-+]?\d[\d_]*(\.[\d_]*)?)$");
    match word {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(Value::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(Value::Bool(false)),
        _ if word.starts_with(char::is_alphabetic) => None,
        _ => date_or_number.is_match(word).then_some(Value::Unknown),
    }
}

impl<'de> DeserializeSeed<'de> for Decoder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Decoder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        Ok(Value::number(number as f64))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        Ok(Value::number(number as f64))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        Ok(Value::number(number))
    }

    fn visit_borrowed_str<E: Error>(self, lent: &'de str) -> Result<Value, E> {
        Ok(self.string(lent))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut elements = Vec::new();
        while let Some(element) = sequence.next_element_seed(self)? {
            elements.push(element);
        }
        Ok(Value::list(elements))
    }

    /// In Terraform, what `<<` merges in replaces the keys before it.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut members = Members::new();
        let mut is_known = true;
        while let Some((key, value)) = map.next_entry_seed(self, self)? {
            is_known &= key.is_known();
            if self.is_yaml && key.text() == Some(MERGE_KEY) {
                is_known &= value.members().is_some();
                members.extend(value.members().cloned().unwrap_or_default());
            } else {
                members.insert(key.in_template().to_string(), value);
            }
        }
        if !is_known {
            return Ok(Value::Unknown);
        }
        Ok(Value::object(members))
    }
}
