//! Builds the outline of a file in HCL's JSON syntax.

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{BOM, Node, Outline, Span, SyntaxError};

const COMMENT_KEY: &str = "//";

/// JSON does not tell blocks from arguments, so the labels of each block of interest are listed.
fn label_count(parent: &str, name: &str) -> Option<usize> {
    match (parent, name) {
        ("", "resource" | "data" | "ephemeral" | "action") | ("check", "data") => Some(2),
        ("", "provider" | "module" | "variable" | "output" | "check" | "run")
        | ("terraform", "backend") => Some(1),
        ("", "terraform" | "locals" | "import")
        | ("terraform", "required_providers" | "cloud")
        | ("run", "module") => Some(0),
        ("resource" | "data" | "ephemeral" | "provider" | "content", "dynamic") => Some(1),
        ("dynamic", "content") => Some(0),
        _ => None,
    }
}

pub(super) fn outline(bytes: &[u8]) -> Result<Outline, SyntaxError> {
    let json = bytes.strip_prefix(BOM).unwrap_or(bytes);
    let root: &RawValue = serde_json::from_slice(json).map_err(|error| SyntaxError {
        offset: bytes
            .split_inclusive(|&byte| byte == b'\n')
            .take(error.line().saturating_sub(1))
            .map(<[u8]>::len)
            .sum(),
        cause: format!("invalid JSON: {error}"),
    })?;
    let mut builder = Builder {
        bytes,
        outline: Outline::default(),
    };
    for object in builder.objects(span_in(bytes, root))? {
        builder.body("", object)?;
    }
    Ok(builder.outline)
}

fn span_in(bytes: &[u8], raw: &RawValue) -> Span {
    let start = raw.get().as_ptr().addr() - bytes.as_ptr().addr();
    Span::new(start, start + raw.get().len())
}

/// An object's keys and values, in order and with repeats, which Terraform allows.
pub(super) fn members(bytes: &[u8], object: Span) -> Option<Vec<(Span, Span)>> {
    struct Members<'a>(&'a [u8]);
    impl<'a> Visitor<'a> for Members<'a> {
        type Value = Vec<(Span, Span)>;
        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("an object")
        }
        fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut members = Vec::new();
            while let Some((key, value)) = map.next_entry()? {
                members.push((span_in(self.0, key), span_in(self.0, value)));
            }
            Ok(members)
        }
    }
    serde_json::Deserializer::from_slice(&bytes[object.range()])
        .deserialize_map(Members(bytes))
        .ok()
}

pub(super) fn elements(bytes: &[u8], array: Span) -> Option<Vec<Span>> {
    let elements: Vec<&RawValue> = serde_json::from_slice(&bytes[array.range()]).ok()?;
    Some(
        elements
            .into_iter()
            .map(|element| span_in(bytes, element))
            .collect(),
    )
}

struct Builder<'a> {
    bytes: &'a [u8],
    outline: Outline,
}

impl Builder<'_> {
    /// Wherever a block may stand, so may an array of them, or null.
    fn objects(&self, value: Span) -> Result<Vec<Span>, SyntaxError> {
        let mut objects = elements(self.bytes, value).unwrap_or_else(|| vec![value]);
        objects.retain(|object| &self.bytes[object.range()] != b"null");
        match objects
            .iter()
            .find(|object| self.bytes[object.start()] != b'{')
        {
            Some(other) => Err(SyntaxError {
                offset: other.start(),
                cause: "a block must be a JSON object".into(),
            }),
            None => Ok(objects),
        }
    }

    fn body(&mut self, parent: &str, object: Span) -> Result<(), SyntaxError> {
        for (name, value) in members(self.bytes, object).unwrap_or_default() {
            let kind: String =
                serde_json::from_slice(&self.bytes[name.range()]).unwrap_or_default();
            // A provider may have a plain argument of that name.
            let is_argument =
                kind == "dynamic" && !matches!(self.bytes[value.start()], b'{' | b'[');
            if let Some(count) = label_count(parent, &kind)
                && !is_argument
            {
                self.blocks(&kind, name, &mut Vec::new(), count, value)?;
            } else if kind != COMMENT_KEY {
                self.outline.push_attribute(name, value);
            }
        }
        Ok(())
    }

    fn blocks(
        &mut self,
        kind: &str,
        name: Span,
        labels: &mut Vec<Span>,
        count: usize,
        value: Span,
    ) -> Result<(), SyntaxError> {
        for object in self.objects(value)? {
            if labels.len() < count {
                for (label, inner) in members(self.bytes, object).unwrap_or_default() {
                    labels.push(label);
                    self.blocks(kind, name, labels, count, inner)?;
                    labels.pop();
                }
                continue;
            }
            let index = self.outline.nodes.len();
            let first_label = self.outline.labels.len() as u32;
            self.outline.labels.extend_from_slice(labels);
            self.outline.nodes.push(Node {
                name,
                value: object,
                end: 0,
                first_label,
                label_count: count as u8,
                is_block: true,
            });
            self.body(kind, object)?;
            self.outline.nodes[index].end = self.outline.nodes.len() as u32;
        }
        Ok(())
    }
}
