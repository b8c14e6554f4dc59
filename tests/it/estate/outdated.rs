//! `list` names who is behind within a major, and says when it could not ask.

use std::net::TcpListener;

use super::{lock, repository, unit};
use crate::sandbox::projects::{PET, RANDOM, requiring};

#[test]
fn a_root_or_unit_that_is_behind_within_its_major_is_named() {
    let sandbox = repository();
    let module = sandbox.git_module("dns");
    for tag in ["v1.4.0", "v1.5.0", "v2.0.0"] {
        module.release(tag, &[("main.tf", "locals {}\n")]);
    }
    for (dir, pin) in [
        ("支払い", "~> 3.6"),
        ("exact", "3.6.3"),
        ("floats", "~> 3.6"),
    ] {
        sandbox.write(&format!("{dir}/main.tf"), requiring(&[(RANDOM, pin)]) + PET);
    }
    lock(&sandbox, "支払い", "random", "3.6.3");
    sandbox
        .write("old/terragrunt.hcl", unit(&module.source("v1.4.0")))
        .write("new/terragrunt.hcl", unit(&module.source("v1.5.0")));
    let screen = sandbox.tfguard("list --outdated").passes().stdout;
    let table = screen
        .split("\n\n")
        .find(|it| it.starts_with("BEHIND WITHIN"))
        .unwrap();
    let rows: Vec<Vec<&str>> = table
        .lines()
        .map(|row| row.split_whitespace().skip(1).collect())
        .collect();
    assert_eq!(
        rows[1..],
        [
            &["below", "3.7.2", "2", "exact,", "支払い"][..],
            &["below", "v1.5.0", "1", "old"]
        ]
    );
    // Each of those characters takes two columns.
    assert!(
        screen.contains("\nfloats  root") && screen.contains("\n支払い  root"),
        "{screen}"
    );
}

mod heavy {
    use super::*;

    /// It waits as long as tfguard does.
    #[test]
    fn a_host_that_never_answers_ends_the_list_with_an_error() {
        let sandbox = repository();
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = silent.local_addr().unwrap();
        sandbox.write(
            "a/terragrunt.hcl",
            unit(&format!("git::http://{host}/a.git?ref=v1.0.0")),
        );
        let list = sandbox.tfguard("list --outdated").exits(2);
        list.prints(&format!("{host} does not answer"))
            .prints("v1.0.0");
    }
}
