//! Where Terraform's CLI configuration says that providers come from.

mod syntax;

use std::path::{Path, PathBuf};

use self::syntax::Value;
use crate::config::{ProviderAddress, Tool};
use crate::hcl::read_users_own;
use crate::sys::environment;
use crate::text;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ProviderSource {
    Registry,
    Folder(PathBuf),
    Url(String),
}

impl ProviderSource {
    /// The flag that makes `providers lock` use it.
    pub fn mirror_flag(&self) -> Option<String> {
        match self {
            Self::Registry => None,
            Self::Folder(path) => Some(format!("-fs-mirror={}", path.display())),
            Self::Url(url) => Some(format!("-net-mirror={url}")),
        }
    }
}

/// One block inside `provider_installation`.
struct Method {
    source: ProviderSource,
    include: Vec<String>,
    exclude: Vec<String>,
}

impl Method {
    fn new(kind: &str, block: &Value) -> Option<Self> {
        let source = match kind {
            "direct" => ProviderSource::Registry,
            "filesystem_mirror" => ProviderSource::Folder(block.strings("path").pop()?.into()),
            "network_mirror" => ProviderSource::Url(block.strings("url").pop()?),
            _ => return None,
        };
        Some(Self {
            source,
            include: block.strings("include"),
            exclude: block.strings("exclude"),
        })
    }

    fn offers(&self, address: &ProviderAddress, tool: Tool) -> bool {
        let parts = [&address.name, &address.namespace, address.host(tool)];
        let matches = |pattern: &String| {
            let mut pairs = pattern.rsplit('/').zip(parts);
            pairs.all(|(wanted, part)| wanted == "*" || wanted == part)
        };
        let is_included = self.include.is_empty() || self.include.iter().any(matches);
        is_included && !self.exclude.iter().any(matches)
    }
}

/// `None` if the file has no `provider_installation` block.
fn methods_in(path: &Path) -> Option<Vec<Method>> {
    let bytes = read_users_own(path).unwrap_or_default();
    let Some(config) = Value::parse(&encoding_rs::UTF_8.decode(&bytes).0) else {
        tracing::debug!(path = %path.display(), "cannot read this CLI configuration");
        return None;
    };
    let mut methods = None;
    for (key, installation) in config.members() {
        if key != "provider_installation" {
            continue;
        }
        let methods = methods.get_or_insert_with(Vec::new);
        for (kind, blocks) in installation.members() {
            for block in blocks.one_or_many() {
                methods.extend(Method::new(kind, block));
            }
        }
    }
    methods
}

fn first_that_exists(paths: Vec<PathBuf>) -> Option<PathBuf> {
    paths.into_iter().find(|path| path.exists())
}

/// The files that the tool reads, in its order.
fn config_files(tool: Tool) -> Vec<PathBuf> {
    for name in ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"] {
        if let Some(path) = environment::path(name) {
            return vec![path];
        }
    }
    let home = std::env::home_dir().unwrap_or_default();
    let mut main_files = vec![home.join(".terraformrc")];
    let mut folders = vec![home.join(".terraform.d")];
    if tool == Tool::Tofu {
        main_files.insert(0, home.join(".tofurc"));
        if let Some(config_home) = environment::path("XDG_CONFIG_HOME") {
            main_files.push(config_home.join("opentofu/tofurc"));
            folders.push(config_home.join("opentofu"));
        }
    }
    let mut files = Vec::new();
    if let Some(folder) = first_that_exists(folders) {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(".tfrc") || name.ends_with(".tfrc.json") {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    files.splice(..0, first_that_exists(main_files));
    files
}

/// The bytes of each file of the CLI configuration.
pub fn cli_config_texts(tool: Tool) -> Vec<Vec<u8>> {
    let files = config_files(tool);
    files.iter().flat_map(|path| read_users_own(path)).collect()
}

/// The user's plugin cache.
pub fn plugin_cache_dir(tool: Tool) -> Option<PathBuf> {
    if let Some(dir) = environment::path("TF_PLUGIN_CACHE_DIR") {
        return Some(dir);
    }
    let setting = cli_config_texts(tool).iter().find_map(|bytes| {
        let config = Value::parse(&encoding_rs::UTF_8.decode(bytes).0)?;
        config.strings("plugin_cache_dir").pop()
    })?;
    // Terraform expands variables here, and its manual has `$HOME` in the example.
    let variable = text::pattern!(r"\$\{?(\w+)\}?");
    let expanded = variable.replace_all(&setting, |found: &regex::Captures| {
        let value = environment::variable(&found[1]).unwrap_or_default();
        value.to_string_lossy().into_owned()
    });
    Some(expanded.into_owned().into())
}

/// `None` if nothing says where providers come from. A block rules out every source that it does
/// not name, even if tfguard knows none of its methods.
fn configured_methods(tool: Tool) -> Option<Vec<Method>> {
    let files = config_files(tool);
    let of_each_file: Vec<Vec<Method>> = files.iter().filter_map(|path| methods_in(path)).collect();
    (!of_each_file.is_empty()).then(|| of_each_file.into_iter().flatten().collect())
}

/// The folders that the tool looks in when its configuration names no method.
fn implied_mirrors() -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let data_home = environment::path("XDG_DATA_HOME").unwrap_or(home.join(".local/share"));
    vec![
        "terraform.d/plugins".into(),
        home.join(".terraform.d/plugins"),
        data_home.join("terraform/plugins"),
        "/usr/local/share/terraform/plugins".into(),
        "/usr/share/terraform/plugins".into(),
    ]
}

/// The folders that `init` installs providers from. A relative one starts at the root module.
pub fn filesystem_mirrors(tool: Tool) -> Vec<PathBuf> {
    let Some(methods) = configured_methods(tool) else {
        return implied_mirrors();
    };
    let mut folders = Vec::new();
    for method in methods {
        if let ProviderSource::Folder(folder) = method.source {
            folders.push(folder);
        }
    }
    folders
}

/// Where `init` in `dir` looks for a provider, in its order.
pub fn provider_sources(address: &ProviderAddress, tool: Tool, dir: &Path) -> Vec<ProviderSource> {
    let methods = configured_methods(tool);
    let mut sources = Vec::new();
    if methods.is_none() {
        for mirror in implied_mirrors() {
            let mirror = dir.join(mirror);
            if mirror.join(address.in_full(tool)).is_dir() {
                sources.push(ProviderSource::Folder(mirror));
            }
        }
        // A provider that an implied mirror holds is never looked up in its registry.
        if sources.is_empty() {
            sources.push(ProviderSource::Registry);
        }
    }
    for method in methods.unwrap_or_default() {
        if !method.offers(address, tool) {
            continue;
        }
        sources.push(match method.source {
            ProviderSource::Folder(mirror) => ProviderSource::Folder(dir.join(mirror)),
            remote => remote,
        });
    }
    sources
}

/// The flag that makes `providers lock` use a provider's first source, fit to be shown.
pub fn mirror_flag(address: &ProviderAddress, tool: Tool) -> Option<String> {
    let sources = provider_sources(address, tool, Path::new(""));
    let flag = sources.first()?.mirror_flag()?;
    Some(text::without_secrets(&flag).into())
}
