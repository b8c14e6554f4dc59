//! The reference of tfguard's own commands, as a manual page and in Markdown.

use anyhow::Result;
use clap::Command;
use clap_mangen::Man;

const INTRODUCTION: &str = "\
# Commands

This is what `tfguard help` and `tfguard help COMMAND` print. Each command takes `-chdir=DIR` before its
name, as Terraform's do. An empty variable counts as unset.
";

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

/// Those that can be run, such as `policy show`.
fn runnable(parser: &Command) -> Vec<&Command> {
    if !parser.has_subcommands() {
        return vec![parser];
    }
    parser.get_subcommands().flat_map(runnable).collect()
}

fn built(parser: Command) -> Command {
    let mut parser = parser.disable_help_subcommand(true);
    parser.build();
    parser
}

pub fn page(parser: Command) -> Result<String> {
    let parser = built(parser);
    let mut page = head(&parser)?;
    for command in runnable(&parser) {
        page += &section(command)?;
    }
    Ok(page)
}

pub fn markdown(parser: Command) -> String {
    let parser = built(parser);
    let help = |command: &Command| {
        let text = command.clone().render_help().to_string();
        let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
        format!("```text\n{}\n```\n", lines.join("\n"))
    };
    let mut page = format!("{INTRODUCTION}\n{}", help(&parser));
    for command in runnable(&parser) {
        let name = command.get_bin_name().unwrap_or_default();
        page += &format!(
            "\n## {}\n\n{}",
            name.trim_start_matches("tfguard "),
            help(command)
        );
    }
    page
}
