//! The patterns of `--accept`.

use std::fmt;
use std::str::FromStr;

use regex::Regex;

use super::without_keys;

/// An address, in which `*` stands for any text. As with `-target`, a resource stands for all of its
/// instances, and a module for all that is in it.
#[derive(Clone, Debug)]
pub struct AddressPattern {
    text: String,
    regex: Regex,
}

impl AddressPattern {
    pub fn matches(&self, address: &str) -> bool {
        self.regex.is_match(address) || self.regex.is_match(&without_keys(address))
    }
}

impl FromStr for AddressPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.contains(['.', '*']) {
            return Err("give an address such as aws_instance.web, or a pattern with *".into());
        }
        let literals: Vec<String> = text.split('*').map(regex::escape).collect();
        let source = format!(r"(?s)^{}(?:$|[.\[ ])", literals.join(".*"));
        Ok(Self {
            text: text.into(),
            regex: Regex::new(&source).map_err(|_| "the pattern is too long")?,
        })
    }
}

impl fmt::Display for AddressPattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
