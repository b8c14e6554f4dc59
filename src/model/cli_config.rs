//! The one thing that tfguard needs from Terraform's CLI configuration.

use std::path::PathBuf;

use super::{ProviderAddress, Tool};
use crate::hcl::{File, Item};
use crate::sys::environment;
use crate::text;

fn path(tool: Tool) -> Option<PathBuf> {
    let named = ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"]
        .into_iter()
        .find_map(environment::variable);
    let in_home = |name| Some(std::env::home_dir()?.join(name)).filter(|path| path.exists());
    let tofu = || in_home(".tofurc").filter(|_| tool == Tool::Tofu);
    named
        .map(PathBuf::from)
        .or_else(tofu)
        .or_else(|| in_home(".terraformrc"))
}

/// The flag that makes `providers lock` use the mirror that `init` installs a provider from.
pub fn mirror_flag(address: &ProviderAddress, tool: Tool) -> Option<String> {
    let file = File::read(&path(tool)?).ok()?;
    let lists_it = |method: Item, key| {
        let is_match = |pattern: &str| {
            let parts = [
                address.name.as_str(),
                &address.namespace,
                address.host(tool),
            ];
            pattern
                .rsplit('/')
                .zip(parts)
                .all(|(wanted, part)| wanted == "*" || wanted == part)
        };
        Some(
            method
                .get(key)?
                .elements()?
                .iter()
                .any(|pattern| pattern.string().is_some_and(|text| is_match(&text))),
        )
    };
    let mut methods = file
        .items()
        .blocks("provider_installation")
        .flat_map(Item::items)
        .filter(|item| !item.is("dev_overrides"));
    let method = methods.find(|&method| {
        lists_it(method, "include") != Some(false) && lists_it(method, "exclude") != Some(true)
    })?;
    match &*method.name() {
        "filesystem_mirror" => Some(format!("-fs-mirror={}", method.get("path")?.string()?)),
        "network_mirror" => Some(format!(
            "-net-mirror={}",
            text::without_secrets(&method.get("url")?.string()?)
        )),
        _ => None,
    }
}
