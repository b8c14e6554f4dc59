//! The manual page, with one section for each of tfguard's own commands.

use anyhow::Result;
use clap::Command;
use clap_mangen::Man;

fn head(parser: &Command) -> Result<String> {
    let man = Man::new(parser.clone()).source(concat!("tfguard ", env!("CARGO_PKG_VERSION")));
    let mut roff = Vec::new();
    man.render_title(&mut roff)?;
    man.render_name_section(&mut roff)?;
    man.render_extra_section(&mut roff)?;
    // The text has a table, so its lines are not filled.
    let roff = String::from_utf8(roff)?.replace(".SH EXTRA", ".SH DESCRIPTION\n.nf");
    Ok(roff + ".fi\n")
}

/// What would be a page of its own, under one heading.
fn section(command: &Command) -> Result<String> {
    let man = Man::new(command.clone());
    let mut roff = Vec::new();
    man.render_synopsis_section(&mut roff)?;
    man.render_description_section(&mut roff)?;
    man.render_options_section(&mut roff)?;
    let title = command.get_bin_name().unwrap_or_default().to_uppercase();
    Ok(String::from_utf8(roff)?
        .replace(".SH SYNOPSIS", &format!(".SH \"{title}\""))
        .replace(".SH DESCRIPTION", ".PP")
        .replace(".SH OPTIONS\n", ""))
}

pub fn page(parser: Command) -> Result<String> {
    let mut parser = parser.disable_help_subcommand(true);
    parser.build();
    let mut page = head(&parser)?;
    for command in parser.get_subcommands() {
        if !command.has_subcommands() {
            page += &section(command)?;
        }
        for subcommand in command.get_subcommands() {
            page += &section(subcommand)?;
        }
    }
    Ok(page)
}
