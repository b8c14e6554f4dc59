//! Holds each command line of the manual and of the help to the real parser.

use std::path::Path;

use clap::Parser;
use clap::error::ErrorKind;

use super::{Cli, OWN_WORDS};
use crate::text;

/// Each page's name and text. `commands.md` holds the help.
fn pages() -> Vec<(String, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = top.join("docs").read_dir().unwrap();
    docs.map(|entry| entry.unwrap().path())
        .chain([top.join("README.md"), top.join("CHANGELOG.md")])
        .map(|path| {
            let page = std::fs::read_to_string(&path).unwrap();
            (path.display().to_string(), page)
        })
        .collect()
}

/// `None` for a line that parses, and for one that goes to Terraform.
fn error_in(arguments: &str) -> Option<clap::Error> {
    let words = shlex::split(arguments)?;
    if !OWN_WORDS.contains(&words.first()?.as_str()) {
        return None;
    }
    let error = Cli::try_parse_from(["tfguard".into()].into_iter().chain(words)).err()?;
    (error.kind() != ErrorKind::DisplayHelp).then_some(error)
}

#[test]
fn each_command_line_parses() {
    // A pipe, a redirection, a substitution or a description ends the arguments.
    let line = text::pattern!(r"(?m)^(?:\$ | *|.*; )tfguard (.*?)(?: [|>$#]|  |$)");
    let mut count = 0;
    for (name, page) in pages() {
        let code = page.split("```").skip(1).step_by(2);
        for found in code.flat_map(|block| line.captures_iter(block)) {
            count += 1;
            let error = error_in(&found[1]).map(|error| error.to_string());
            assert_eq!(error, None, "{name}: {}", &found[0]);
        }
    }
    assert!(count > 50, "only {count} lines were found");
}

/// Running text leaves values out, or puts a placeholder for them.
#[test]
fn each_flag_in_running_text_belongs_to_its_command() {
    let span = text::pattern!(r"`(?:tfguard )?([^`$\n]*)[^`\n]*`");
    let mut wrong = Vec::new();
    for (name, page) in pages() {
        let prose = page.split("```").step_by(2);
        for found in prose.flat_map(|part| span.captures_iter(part)) {
            let kind = error_in(&found[1]).map(|error| error.kind());
            if let Some(ErrorKind::UnknownArgument | ErrorKind::ArgumentConflict) = kind {
                wrong.push(format!("{name}: {}", &found[0]));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_flag_of_another_command_is_noticed() {
    assert!(error_in("check --resolve").is_some());
    assert!(error_in("fix --resolve").is_none());
}
