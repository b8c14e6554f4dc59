//! The built-in tables, and notes on providers' majors, archives and moves.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use include_dir::{Dir, include_dir};

use super::Table;
use crate::config::{ProviderAddress, Tool};
use crate::hcl::File;
use crate::version::Constraint;

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/policies/providers");

/// One provider's files, each read when it is first needed.
#[derive(Default)]
pub struct Provider {
    /// As in `hashicorp/aws`.
    source: String,
    notes: OnceLock<Arc<File>>,
    table: OnceLock<Option<Arc<Table>>>,
}

/// A file that the catalog lacks is as good as an empty one.
pub(super) fn read_notes(name: &str) -> Arc<File> {
    let bytes = DATA.get_file(name).map(|file| file.contents().to_vec());
    File::parse(Path::new(name), bytes.unwrap_or_default()).expect("the built-in notes are valid")
}

pub(super) fn has_notes(name: &str) -> bool {
    DATA.contains(name)
}

pub fn provider(address: &ProviderAddress) -> Option<Arc<Provider>> {
    static PROVIDERS: LazyLock<Vec<(ProviderAddress, Arc<Provider>)>> = LazyLock::new(|| {
        let unread = |address: ProviderAddress| {
            let provider = Provider {
                source: address.to_string(),
                ..Provider::default()
            };
            (address, Arc::new(provider))
        };
        addresses().map(unread).collect()
    });
    if !address.is_public() {
        return None;
    }
    let (_, provider) = PROVIDERS
        .iter()
        .find(|(known, _)| known.name == address.name && known.namespace == address.namespace)?;
    Some(provider.clone())
}

/// Every provider that the catalog knows.
pub fn addresses() -> impl Iterator<Item = ProviderAddress> {
    let files = DATA.dirs().flat_map(Dir::files);
    files.filter_map(|file| {
        ProviderAddress::parse(file.path().with_extension("").to_str()?, Tool::Terraform)
    })
}

/// For an archived provider, what to use instead.
pub fn archived(address: &ProviderAddress) -> Option<String> {
    let provider = provider(address)?;
    let advice = provider.notes().items().attribute("archived")?;
    Some(advice.value().string()?.into())
}

pub fn moved_to(address: &ProviderAddress) -> Option<ProviderAddress> {
    static MOVES: LazyLock<HashMap<ProviderAddress, ProviderAddress>> = LazyLock::new(|| {
        let parse = |text: &str| ProviderAddress::parse(text, Tool::Terraform);
        let notes = read_notes("moved.hcl");
        let moves = notes.items().filter_map(|block| {
            let from = parse(&block.label(0))?;
            let to = parse(&block.get("to")?.string()?)?;
            Some((from, to))
        });
        moves.collect()
    });
    MOVES.get(address).cloned()
}

impl Provider {
    fn notes(&self) -> &Arc<File> {
        self.notes
            .get_or_init(|| read_notes(&format!("{}.hcl", self.source)))
    }

    fn note(&self, kind: &str, label: &str, key: &str) -> Option<String> {
        let mut blocks = self.notes().items().blocks(kind);
        let block = blocks.find(|block| block.label(0) == label)?;
        Some(block.get(key)?.string()?.into())
    }

    pub fn table(&self) -> Option<Arc<Table>> {
        let read = || {
            let file = DATA.get_file(format!("{}.tsv", self.source))?;
            Table::parse(file.contents().into()).map(Arc::new)
        };
        self.table.get_or_init(read).clone()
    }

    /// The constraint to suggest for a major.
    pub fn pin(&self, major: u64) -> Constraint {
        let noted = self.note("major", &major.to_string(), "pin");
        let noted = noted.and_then(|pin| Constraint::parse(&pin).ok());
        noted.unwrap_or_else(|| Constraint::major(major))
    }

    /// The address of the guide for upgrading to a major.
    pub fn guide(&self, major: u64) -> Option<String> {
        self.note("major", &major.to_string(), "guide")
    }

    pub fn replacement(&self, key: &str) -> Option<String> {
        self.note("replacement", key, "advice")
    }
}
