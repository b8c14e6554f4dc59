//! Prints a built-in table, for `scripts/catalog`.

use std::path::Path;

use anyhow::{Context, Result};

use crate::schema::{Column, Origin, Schema, tabulate};
use crate::version::parse_version;

/// Each file is a release, oldest first: `VERSION.json` is a schema as Terraform prints it, and
/// `VERSION.changes` lists what an upgrade guide changes in the release before.
pub fn table_from(files: &[impl AsRef<Path>]) -> Result<String> {
    let mut columns: Vec<Column> = Vec::new();
    for file in files {
        let file = file.as_ref();
        let column = read_column(file, columns.last());
        columns.push(column.with_context(|| format!("cannot read {}", file.display()))?);
    }
    Ok(tabulate(&columns))
}

fn read_column(file: &Path, previous: Option<&Column>) -> Result<Column> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let version = parse_version(&stem).context("its name is not a version")?;
    let text = std::fs::read_to_string(file)?;
    if file.extension().is_some_and(|ending| ending == "changes") {
        let previous = previous.context("no release comes before it")?;
        return Ok(Column {
            version,
            origin: Origin::Read,
            schema: previous.schema.clone().with_changes(&text)?,
        });
    }
    let (_, schema) = Schema::parse_all(text.as_bytes())?
        .pop_first()
        .context("it holds no provider")?;
    Ok(Column {
        version,
        origin: Origin::Measured,
        schema,
    })
}
