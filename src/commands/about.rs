use std::path::PathBuf;

use anyhow::Result;

use crate::terraform::Binary;
use crate::text;

#[derive(clap::Args)]
pub struct Options {
    /// Print the manual page
    #[arg(long, hide = true)]
    man: bool,
    /// Print the catalog's table for these releases of one provider
    #[arg(long, hide = true, num_args = 1..)]
    table: Vec<PathBuf>,
}

fn manual(parser: clap::Command) -> Result<String> {
    let mut parser = parser.disable_help_subcommand(true);
    parser.build();
    let mut page = Vec::new();
    let top = clap_mangen::Man::new(parser.clone())
        .source(concat!("tfguard ", env!("CARGO_PKG_VERSION")));
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_extra_section(&mut page)?;
    let leaves = parser.get_subcommands().flat_map(|command| {
        if command.has_subcommands() {
            command.get_subcommands().collect()
        } else {
            vec![command]
        }
    });
    let mut text = String::from_utf8(page)?.replace(".SH EXTRA", ".SH DESCRIPTION\n.nf") + ".fi\n";
    for command in leaves {
        let (man, mut section) = (clap_mangen::Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let title = command.get_bin_name().unwrap_or_default().to_uppercase();
        text += &String::from_utf8(section)?
            .replace(".SH SYNOPSIS", &format!(".SH \"{title}\""))
            .replace(".SH DESCRIPTION", ".PP")
            .replace(".SH OPTIONS\n", "");
    }
    Ok(text)
}

pub fn run(Options { man, table }: Options, parser: clap::Command) -> Result<()> {
    if man {
        return super::print(&manual(parser)?);
    }
    if !table.is_empty() {
        return super::print(&super::catalog::table_from(&table)?);
    }
    let binary = Binary::find(None).map_or_else(
        |error| error.to_string(),
        |binary| format!("runs {}", binary.path.display()),
    );
    super::print(&format!(
        "tfguard {}\n{}\n",
        env!("CARGO_PKG_VERSION"),
        text::escape_controls(&binary)
    ))
}
