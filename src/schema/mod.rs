//! What is known of providers' majors, archives and moves. `docs/catalog.md` has the formats.

mod compatibility;
mod diff;
mod release;
mod shape;
mod table;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

pub use compatibility::{Compatibility, Usage};
pub use diff::{Difference, differences};
use include_dir::{Dir, include_dir};
pub use release::{Attribute, Block, NestedBlock, Nesting, Schema, Type};
pub use shape::{Shape, Syntax};
pub use table::{Row, SyntaxForm, Table};

use crate::hcl::File;
use crate::model::{ProviderAddress, Tool};
use crate::version::Constraint;

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/policies/providers");

/// One provider's files, each read when it is first needed.
#[derive(Default)]
pub struct Provider {
    notes_text: &'static [u8],
    table_text: Option<&'static str>,
    notes: OnceLock<Arc<File>>,
    table: OnceLock<Option<Table>>,
}

fn parse(bytes: &[u8]) -> Arc<File> {
    File::parse(Path::new("catalog.hcl"), bytes.into()).expect("the embedded catalog is valid")
}

pub fn provider(address: &ProviderAddress) -> Option<&'static Provider> {
    static PROVIDERS: LazyLock<HashMap<(&str, &str), Provider>> = LazyLock::new(|| {
        let mut providers: HashMap<_, Provider> = HashMap::new();
        for file in DATA.dirs().flat_map(Dir::files) {
            let parts = file.path().to_str().and_then(|path| path.split_once('/'));
            let Some((namespace, (name, extension))) =
                parts.and_then(|(namespace, file)| Some((namespace, file.split_once('.')?)))
            else {
                continue;
            };
            let provider = providers.entry((namespace, name)).or_default();
            match extension {
                "hcl" => provider.notes_text = file.contents(),
                _ => provider.table_text = file.contents_utf8(),
            }
        }
        providers
    });
    let is_it =
        |(namespace, name): &(&str, &str)| *name == address.name && *namespace == address.namespace;
    PROVIDERS
        .iter()
        .find(|(key, _)| is_it(key) && address.is_public())
        .map(|(_, provider)| provider)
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
    Some(
        provider(address)?
            .notes()
            .items()
            .attribute("archived")?
            .value()
            .string()?
            .into(),
    )
}

pub fn moved_to(address: &ProviderAddress) -> Option<ProviderAddress> {
    static MOVES: LazyLock<HashMap<ProviderAddress, ProviderAddress>> = LazyLock::new(|| {
        let file = parse(
            DATA.get_file("moved.hcl")
                .map_or(&[], include_dir::File::contents),
        );
        let address = |text: &str| ProviderAddress::parse(text, Tool::Terraform);
        file.items()
            .filter_map(|block| {
                Some((
                    address(&block.label(0))?,
                    address(&block.get("to")?.string()?)?,
                ))
            })
            .collect()
    });
    MOVES.get(address).cloned()
}

impl Provider {
    fn notes(&self) -> &Arc<File> {
        self.notes.get_or_init(|| parse(self.notes_text))
    }

    fn note(&self, kind: &str, label: &str, key: &str) -> Option<String> {
        Some(
            self.notes()
                .items()
                .blocks(kind)
                .find(|block| block.label(0) == label)?
                .get(key)?
                .string()?
                .into(),
        )
    }

    pub fn table(&self) -> Option<&Table> {
        self.table
            .get_or_init(|| Table::parse(self.table_text?))
            .as_ref()
    }

    pub fn pin(&self, major: u64) -> Constraint {
        let noted = self
            .note("major", &major.to_string(), "pin")
            .and_then(|pin| Constraint::parse(&pin).ok());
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
