//! Provider addresses, which depend on the tool that reads them.

use std::fmt;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Terraform,
    Tofu,
}

impl Tool {
    pub fn of_program(program: &Path) -> Self {
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        if name.contains("tofu") {
            Self::Tofu
        } else {
            Self::Terraform
        }
    }

    pub fn host(self) -> &'static str {
        match self {
            Self::Terraform => "registry.terraform.io",
            Self::Tofu => "registry.opentofu.org",
        }
    }

    pub fn command(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Terraform => Self::Tofu,
            Self::Tofu => Self::Terraform,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderAddress {
    pub name: String,
    pub namespace: String,
    /// `None` is the running tool's own registry.
    pub host: Option<String>,
}

/// Whether a part of an address has only letters, digits and these marks.
fn is_made_of(part: &str, marks: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || marks.contains(c);
    !part.is_empty() && part.chars().all(is_allowed)
}

impl ProviderAddress {
    pub fn parse(source: &str, tool: Tool) -> Option<Self> {
        let source = source.to_lowercase();
        let parts: Vec<&str> = source.split('/').collect();
        let (host, namespace, name) = match parts[..] {
            [name] => (tool.host(), "hashicorp", name),
            [namespace, name] => (tool.host(), namespace, name),
            [host, namespace, name] => (host.trim_end_matches(":443"), namespace, name),
            _ => return None,
        };
        if !is_made_of(host, "-.:") || !is_made_of(namespace, "-_") || !is_made_of(name, "-") {
            return None;
        }
        let mut address = Self {
            name: name.into(),
            namespace: namespace.into(),
            host: None,
        };
        if host != tool.host() {
            address.host = Some(host.into());
        }
        Some(address)
    }

    /// The provider that a local name means when no entry declares it.
    pub fn implied(local_name: &str) -> Self {
        let (host, namespace) = match local_name {
            "terraform" => (Some("terraform.io".into()), "builtin"),
            _ => (None, "hashicorp"),
        };
        Self {
            name: local_name.into(),
            namespace: namespace.into(),
            host,
        }
    }

    pub fn is_builtin(&self) -> bool {
        self.namespace == "builtin" && self.host.as_deref() == Some("terraform.io")
    }

    /// Whether it comes from one of the two public registries, which serve the same providers.
    pub fn is_public(&self) -> bool {
        let Some(host) = &self.host else {
            return true;
        };
        host == Tool::Terraform.host() || host == Tool::Tofu.host()
    }

    pub fn host(&self, tool: Tool) -> &str {
        self.host.as_deref().unwrap_or(tool.host())
    }

    pub fn in_full(&self, tool: Tool) -> String {
        format!("{}/{}/{}", self.host(tool), self.namespace, self.name)
    }
}

impl fmt::Display for ProviderAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(host) = &self.host {
            write!(f, "{host}/")?;
        }
        write!(f, "{}/{}", self.namespace, self.name)
    }
}
