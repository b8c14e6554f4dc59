//! Says which tfguard this is, which binary it runs, and whether anything bypasses it.

use std::path::PathBuf;

use anyhow::Result;

use crate::config::Tool;
use crate::terraform::{Binary, Bypass};
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  TFGUARD_TERRAFORM=tofu tfguard about")]
pub struct Options {
    /// Print the manual page
    #[arg(long, hide = true)]
    man: bool,
    /// Print the reference of the commands
    #[arg(long, hide = true)]
    markdown: bool,
    /// Print the catalog's table for these releases of one provider
    #[arg(long, hide = true, num_args = 1..)]
    table: Vec<PathBuf>,
}

fn binary_lines() -> Vec<String> {
    let binary = match Binary::find(None) {
        Ok(binary) => binary,
        Err(error) => return vec![error.to_string()],
    };
    let mut lines = vec![format!("runs {}", binary.path.display())];
    if binary.tool != Tool::of_program(&binary.path) {
        lines.push(match binary.tool {
            Tool::Terraform => "  which is Terraform".into(),
            Tool::Tofu => "  which is OpenTofu".into(),
        });
    }
    lines
}

fn bypass_lines(tool: Tool) -> Vec<String> {
    let Some(bypass) = Bypass::find(tool) else {
        return Vec::new();
    };
    let name = tool.command();
    let link = bypass.link.display();
    let ahead = bypass.ahead.display();
    let link_dir = bypass.link.parent().unwrap_or(&bypass.link).display();
    vec![
        format!("warning: `{name}` bypasses tfguard, as {ahead} is ahead of {link} on PATH"),
        format!(
            "  put {link_dir} first on PATH, after any line such as `mise activate` in your shell's start-up file"
        ),
    ]
}

pub fn run(options: Options, parser: clap::Command) -> Result<()> {
    if options.man {
        return super::print(&super::manual::page(parser)?);
    }
    if options.markdown {
        return super::print(&super::manual::markdown(parser));
    }
    if !options.table.is_empty() {
        return super::print(&super::catalog::table_from(&options.table)?);
    }
    let mut lines = vec![format!("tfguard {}", env!("CARGO_PKG_VERSION"))];
    lines.extend(binary_lines());
    lines.extend(bypass_lines(Tool::Terraform));
    lines.extend(bypass_lines(Tool::Tofu));
    for line in lines {
        super::print(&format!("{}\n", text::escape_controls(&line)))?;
    }
    Ok(())
}
