//! Writes a value as HCL.

use super::value::Value;
use crate::hcl::is_identifier;
use crate::text::hcl_string;

/// A longer collection is written on several lines.
const MAX_LINE: usize = 60;

impl Value {
    /// The value in HCL, indented by two spaces a level. `None` if it is not wholly known.
    pub fn code(&self) -> Option<String> {
        let mut items = Vec::new();
        match self {
            Self::Unknown(_) | Self::Failed => return None,
            Self::Null => return Some("null".into()),
            Self::Text(text) => return Some(hcl_string(text)),
            Self::Bool(_) | Self::Number(_) => return self.as_text(),
            Self::List(elements) | Self::Set(elements) => {
                for element in elements.iter() {
                    items.push(element.code()?);
                }
            }
            Self::Object(members) => {
                for (name, value) in members.iter() {
                    items.push(format!("{} = {}", key_code(name), value.code()?));
                }
            }
        }
        let line = items.join(", ");
        let fits_a_line = line.len() <= MAX_LINE && !line.contains('\n');
        let lines = |separator: &str| items.join(separator).replace('\n', "\n  ");
        Some(match self {
            Self::Object(_) if items.is_empty() => "{}".into(),
            Self::Object(_) if fits_a_line => format!("{{ {line} }}"),
            Self::Object(_) => format!("{{\n  {}\n}}", lines("\n")),
            _ if fits_a_line => format!("[{line}]"),
            _ => format!("[\n  {},\n]", lines(",\n")),
        })
    }
}

/// A name as the key of an object.
pub fn key_code(name: &str) -> String {
    if is_identifier(name) && !matches!(name, "for" | "null") {
        return name.into();
    }
    hcl_string(name)
}
