//! Users' text stays text wherever it is shown, and secrets are shown nowhere.

use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{PET, call};
use crate::sandbox::{Run, Sandbox, TFGUARD, installed};

const HOSTILE: &str = "it's \"x\" $(touch pwned) `touch pwned` ${HOME} !! * ~ a=b::c,%0A|<b>[l](u)\\ \x1b[31m\n::error::boo";

#[test]
fn suggested_commands_paste_into_bash_and_zsh() {
    let keys = r#"["it's \"x\"", "$(touch pwned) `touch pwned`", "$${HOME} !! * ~ \\", "two\nlines", "\u001b[31m::", "größe"]"#;
    for shell in ["bash".into(), installed("bin/zsh")] {
        let sandbox = Sandbox::default();
        let init = sandbox
            .write_template_leftovers(keys)
            .tfguard("init")
            .fails()
            .says("6 data sources");
        assert!(!init.own().contains('\x1b'));
        sandbox
            .unlock("hashicorp/template")
            .write("../pasted", init.commands().join("\n") + "\n");
        // An interactive shell expands history, which a script does not.
        let pasted = std::fs::File::open(sandbox.path("../pasted")).unwrap();
        Run::of(
            sandbox
                .write("../home/.zshrc", "")
                .command(shell)
                .arg("-i")
                .stdin(pasted),
        )
        .passes();
        assert_eq!(sandbox.terraform("state list").stdout, "random_pet.this\n");
        assert!(!sandbox.has("pwned"));
    }
}

#[test]
fn a_folders_name_stays_one_word_in_a_command() {
    let sandbox = Sandbox::default();
    for name in [HOSTILE.split('\x1b').next().unwrap(), HOSTILE] {
        let moved = sandbox.write_lock_behind().path("..").join(name);
        std::fs::rename(sandbox.path(""), &moved).unwrap();
        std::fs::create_dir(sandbox.path("")).unwrap();
        let init = Run::of(
            sandbox
                .command(TFGUARD)
                .arg(format!("-chdir=../{name}"))
                .arg("init"),
        )
        .fails();
        assert!(!init.own().contains('\x1b'));
        sandbox.follow(&init);
        assert_eq!(
            sandbox
                .locked_in(&format!("../{name}"), "hashicorp/random")
                .unwrap(),
            "3.7.2"
        );
        assert!(!sandbox.has("pwned"));
    }
}

#[test]
fn paths_and_reasons_are_inert_in_every_report() {
    let sandbox = Sandbox::default();
    let reason = serde_json::to_string(HOSTILE).unwrap().replace("${", "$${");
    sandbox.write(
        ".tfguard.hcl",
        format!("provider \"*/random\" {{\n  deny   = true\n  reason = {reason}\n}}\n"),
    );
    sandbox.write(
        &format!("{HOSTILE}/main.tf"),
        PET.replace('\n', " # \x1b[2J\n"),
    );
    for format in ["text", "github", "markdown", "sarif", "gitlab", "json"] {
        let report = sandbox
            .tfguard(&format!("check --format {format}"))
            .fails()
            .never_prints("\x1b")
            .never_prints("\n::error::");
        match format {
            "github" => assert_eq!(
                (
                    report.stdout.lines().count(),
                    report
                        .stdout
                        .split("::")
                        .nth(1)
                        .unwrap()
                        .matches(',')
                        .count()
                ),
                (1, 2)
            ),
            "markdown" => drop(
                report
                    .prints(r"\|\<b\>\[l\](u)")
                    .never_prints("`touch pwned` "),
            ),
            "json" => assert_eq!(
                report.json()["findings"][0]["message"],
                format!("the policy denies hashicorp/random: {HOSTILE}")
            ),
            _ => {}
        }
    }
    sandbox
        .tfguard("policy show")
        .passes()
        .never_prints("\x1b")
        .prints("$${HOME}");
    let init = Run::of(
        sandbox
            .command(TFGUARD)
            .arg(format!("-chdir={HOSTILE}"))
            .arg("init"),
    )
    .fails();
    init.says("the policy denies")
        .never_prints("\x1b")
        .never_prints("\n::error::");
}

#[test]
fn no_report_or_log_holds_a_secret() {
    let (mut sandbox, backend) = (Sandbox::default(), HttpBackend::start());
    let block = backend.block().replace(
        "    address ",
        "    username = \"ci\"\n    password = \"secret-in-backend\"\n    address ",
    );
    sandbox
        .write("backend.tf", block)
        .write("v.tf", "variable \"token\" {\n  default = \"\"\n}\n");
    sandbox
        .write_template_story()
        .replace("main.tf", "{}", "{\n  prefix = \"secret-in-state\"\n}");
    let state = backend.state().replace("\"hello\"", "\"secret-in-state\"");
    backend.stored.lock().unwrap().state = state;
    sandbox
        .set("TFGUARD_REPORT", "../report.json")
        .set("TFGUARD_LOG", "trace");
    let commands = [
        "init -backend-config=password=secret-in-flag -var token=secret-in-var",
        "plan -var=token=secret-in-var",
        "heal -- init -backend-config password=secret-in-flag -var token=secret-in-var",
    ];
    for command in commands {
        let run = sandbox.tfguard(command).fails().never_prints("secret-in");
        assert!(
            !sandbox.read("../report.json").contains("secret-in"),
            "{run}"
        );
    }
}

#[test]
fn a_token_in_a_modules_address_is_masked() {
    let sandbox = Sandbox::default();
    let sources = [
        "git::https://ci:secret-token@example.com/m.git",
        "git::ssh://git@example.com/m.git?sshkey=secret-key&ref=main",
    ];
    sandbox.write("main.tf", call("a", sources[0]) + &call("b", sources[1]));
    for format in ["text", "github", "markdown", "sarif", "gitlab", "json"] {
        sandbox
            .tfguard(&format!("check --format {format}"))
            .passes()
            .prints("module.b")
            .never_prints("secret-");
    }
}
