//! The place in the code that a resource instance's address stands for.

use crate::config::{ModuleId, ProviderAddress, RemoteCall, Tree, reference_to};
use crate::hcl::Item;
use crate::text::pattern;

pub struct InstanceSite<'a> {
    tree: &'a Tree,
    /// The calls that lead to it, joined by dots.
    key: String,
    /// `None` if the code no longer declares it.
    pub declared: Option<(ModuleId, Item<'a>)>,
}

impl<'a> InstanceSite<'a> {
    /// `instance` is an address such as `module.a["x"].b.c[0]`.
    pub fn of(tree: &'a Tree, instance: &str) -> Self {
        let keys = pattern!(r#"\[(?:"(?:\\.|[^"\\])*"|[^\]]*)\]"#);
        let address = keys.replace_all(instance, "");
        let mut reference = &*address;
        let mut calls = Vec::new();
        let mut module = Some(ModuleId::TOP);
        while let Some(inside) = reference.strip_prefix("module.")
            && let Some((name, rest)) = inside.split_once('.')
        {
            module = module.and_then(|caller| tree.callee(caller, name));
            calls.push(name);
            reference = rest;
        }
        let declared = module.and_then(|module| {
            let mut blocks = tree[module].module.uses.iter().map(|used| used.item());
            Some((module, blocks.find(|it| reference_to(*it) == reference)?))
        });
        Self {
            tree,
            key: calls.join("."),
            declared,
        }
    }

    /// The calls through which its module is downloaded. The user's own comes first.
    pub fn calls(&self) -> Vec<RemoteCall<'a>> {
        self.tree.calls_that_download(&self.key)
    }

    pub fn provider(&self) -> Option<ProviderAddress> {
        let (module, block) = self.declared?;
        let suspect = super::suspects::suspect(self.tree, module, block, None)?;
        Some(suspect.provider).filter(|provider| !provider.is_builtin())
    }
}
