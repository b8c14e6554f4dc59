//! Reads a CLI configuration, which is written in HCL 1 or in JSON.
//!
//! Unlike a module's syntax, HCL 1 takes quoted keys, as `dev_overrides` needs them, and it does not
//! care where a line ends. With `:` for `=`, that makes JSON a part of it.

use std::iter::Peekable;

use crate::text::pattern;

const MAX_DEPTH: usize = 16;

pub enum Value {
    Text(String),
    List(Vec<Value>),
    /// In the file's order. A key may come more than once.
    Object(Vec<(String, Value)>),
}

impl Value {
    /// `None` if the text has a syntax error.
    pub fn parse(text: &str) -> Option<Self> {
        let token = pattern!(
            r#"(?x) \#.* | //.* | /\*(?s:.*?)\*/ | "(?:[^"\\]|\\.)*" | [\w.+-]+ | [^\s,]"#
        );
        let tokens = token.find_iter(text).map(|found| found.as_str());
        let mut tokens = tokens.filter(|token| !is_comment(token)).peekable();
        if tokens.peek() == Some(&"{") {
            return read_value(&mut tokens, 0);
        }
        let mut members = Vec::new();
        while tokens.peek().is_some() {
            members.push(read_member(&mut tokens, 0)?);
        }
        Some(Self::Object(members))
    }

    /// A block that comes several times may be written as a list, so this looks into one.
    pub fn members(&self) -> Vec<(&str, &Value)> {
        let mut members = Vec::new();
        for object in self.one_or_many() {
            if let Self::Object(own) = object {
                members.extend(own.iter().map(|(key, value)| (key.as_str(), value)));
            }
        }
        members
    }

    pub fn one_or_many(&self) -> &[Value] {
        match self {
            Self::List(values) => values,
            single => std::slice::from_ref(single),
        }
    }

    /// The string or the strings under a key.
    pub fn strings(&self, wanted: &str) -> Vec<String> {
        let mut strings = Vec::new();
        for (key, value) in self.members() {
            for each in value.one_or_many() {
                if key == wanted
                    && let Self::Text(text) = each
                {
                    strings.push(text.clone());
                }
            }
        }
        strings
    }
}

fn is_comment(token: &str) -> bool {
    token.starts_with('#') || token.starts_with("//") || token.starts_with("/*")
}

/// `None` for a mark such as `}`.
fn text_of(token: &str) -> Option<String> {
    if token.starts_with('"') {
        return serde_json::from_str(token).ok();
    }
    if !token.contains(char::is_alphanumeric) {
        return None;
    }
    Some(token.into())
}

fn read_member<'a>(
    tokens: &mut Peekable<impl Iterator<Item = &'a str>>,
    depth: usize,
) -> Option<(String, Value)> {
    let key = text_of(tokens.next()?)?;
    // No label matters here.
    while tokens.next_if(|token| text_of(token).is_some()).is_some() {}
    tokens.next_if(|&token| token == "=" || token == ":");
    Some((key, read_value(tokens, depth)?))
}

fn read_value<'a>(
    tokens: &mut Peekable<impl Iterator<Item = &'a str>>,
    depth: usize,
) -> Option<Value> {
    if depth > MAX_DEPTH {
        return None;
    }
    match tokens.next()? {
        "{" => {
            let mut members = Vec::new();
            while tokens.next_if_eq(&"}").is_none() {
                members.push(read_member(tokens, depth + 1)?);
            }
            Some(Value::Object(members))
        }
        "[" => {
            let mut values = Vec::new();
            while tokens.next_if_eq(&"]").is_none() {
                values.push(read_value(tokens, depth + 1)?);
            }
            Some(Value::List(values))
        }
        token => Some(Value::Text(text_of(token)?)),
    }
}
