//! Whatever works with the real binary works alike through tfguard.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use crate::sandbox::projects::{PET, call};
use crate::sandbox::running::Running;
use crate::sandbox::{Run, Sandbox, TFGUARD, Tool, on_each_tool};

#[track_caller]
fn assert_same(ours: &Run, theirs: &Run) {
    assert_eq!(
        (ours.status, &ours.stdout, &ours.stderr),
        (theirs.status, &theirs.stdout, &theirs.stderr)
    );
}

#[test]
fn help_and_a_slip_get_terraforms_answer_and_a_pointer() {
    let sandbox = Sandbox::default();
    for (command, pointer) in [
        ("", "`tfguard help`"),
        ("--help", "`tfguard help`"),
        ("--version", env!("CARGO_PKG_VERSION")),
        ("chekc", "did you mean `tfguard check`?"),
    ] {
        let (ours, theirs) = (sandbox.tfguard(command), sandbox.terraform(command));
        assert_eq!((ours.status, &ours.stdout), (theirs.status, &theirs.stdout));
        ours.says(pointer);
    }
}

#[test]
fn streams_and_exit_codes_are_terraforms() {
    on_each_tool(|sandbox| {
        sandbox.write_pinned_pet();
        let commands = [
            "-version",
            "-help",
            "version -json",
            "init",
            "plan -help",
            "plan -var -version",
            "plan -detailed-exitcode",
            "plan -nonsense",
            "plan extra",
            "validate -json",
            "providers",
            "state list",
            "nonsense",
            "-chdir=nowhere plan",
        ];
        for command in commands {
            assert_same(&sandbox.tfguard(command), &sandbox.terraform(command));
        }
        sandbox.tfguard("plan -detailed-exitcode").exits(2);
    });
}

#[test]
fn json_output_stays_json_while_tfguard_speaks() {
    for tool in [Tool::Terraform1_15, Tool::Tofu] {
        let sandbox = Sandbox::with(tool);
        let init = sandbox
            .write_helm_story()
            .tfguard("init -json")
            .passes()
            .says("pinned");
        let plan = sandbox
            .replace("versions.tf", "2.12", "3.0")
            .tfguard("plan -json")
            .fails()
            .says("run:");
        for line in init.stdout.lines().chain(plan.stdout.lines()) {
            assert!(
                serde_json::from_str::<serde_json::Value>(line).is_ok(),
                "{line}"
            );
        }
    }
}

#[test]
fn chdir_and_a_data_folder() {
    for data_dir in ["data", "/absolute"] {
        let mut sandbox = Sandbox::default();
        let data_dir = data_dir.replace('/', &format!("{}/", sandbox.root.display()));
        sandbox
            .set("TF_DATA_DIR", data_dir)
            .write_helm_story()
            .shell("mkdir app && mv main.tf app")
            .passes();
        sandbox
            .tfguard("-chdir=app init")
            .passes()
            .says("\"~> 2.12\" in app/versions.tf");
        sandbox.tfguard("-chdir=app plan").passes().says_nothing();
        assert!(!sandbox.has("app/.terraform"));
    }
}

#[test]
fn default_arguments_reach_the_users_command_only() {
    let mut sandbox = Sandbox::default();
    sandbox
        .set("TF_CLI_ARGS", "-input=false")
        .set("TF_CLI_ARGS_plan", "-out 'my plan'")
        .write_helm_story();
    sandbox.tfguard("init").passes().says("~> 2.12");
    sandbox.tfguard("plan").passes();
    assert!(sandbox.has("my plan"));
}

#[test]
fn get_false_fetches_nothing() {
    let sandbox = Sandbox::default();
    sandbox
        .write_helm_story()
        .tfguard("init -get=false")
        .fails();
    assert!(!sandbox.has(".terraform/modules/addon") && !sandbox.has("versions.tf"));
}

#[test]
fn a_module_that_cannot_be_fetched_is_reported_once_by_init() {
    let sandbox = Sandbox::default();
    let source = format!("git::file://{}/nowhere?ref=v1", sandbox.root.display());
    let init = sandbox
        .write("main.tf", call("gone", &source))
        .tfguard("init")
        .fails()
        .says_nothing();
    assert_eq!(
        init.stderr.matches("Error: ").count(),
        sandbox.terraform("init").stderr.matches("Error: ").count()
    );
}

#[test]
fn a_variable_in_a_modules_source() {
    let sandbox = Sandbox::with(Tool::Tofu);
    let source = sandbox.write_helm_2_module("../addon").publish("../addon");
    sandbox.write(
        "main.tf",
        "variable \"from\" {}\nmodule \"addon\" {\n  source = var.from\n}\nprovider \"helm\" {}\n",
    );
    sandbox
        .tfguard(&format!("init -var from={source}"))
        .passes()
        .says("~> 2.12");
}

#[test]
fn arguments_need_not_be_utf_8() {
    let sandbox = Sandbox::default();
    let plan = OsStr::from_bytes(b"-out=pl\xE4n");
    Run::of(
        sandbox
            .write_pinned_pet()
            .command(TFGUARD)
            .arg("plan")
            .arg(plan),
    )
    .passes();
    assert!(
        sandbox
            .path("")
            .join(OsStr::from_bytes(b"pl\xE4n"))
            .exists()
    );
}

#[test]
fn prompts_work_on_a_terminal() {
    let sandbox = Sandbox::default();
    sandbox.write_pinned_pet().write(
        "name.tf",
        "variable \"name\" {}\noutput \"name\" {\n  value = upper(var.name)\n}\n",
    );
    let mut plan = Running::on_terminal(sandbox.command_line(TFGUARD, "plan"), 100);
    plan.shows("Enter a value:").press("rex\n").shows("REX");
    assert!(plan.finish().success());
    let mut apply = Running::on_terminal(sandbox.command_line(TFGUARD, "apply -var name=rex"), 100);
    apply
        .shows("Enter a value:")
        .press("yes\n")
        .shows("Apply complete");
    assert!(apply.finish().success());
}

#[test]
fn colours_and_line_width_follow_the_terminal() {
    let sandbox = Sandbox::default();
    sandbox
        .write_pinned_pet()
        .write("out.tf", "output \"a\" {\n  value = var.missing\n}\n");
    let screen = |program: &OsStr, columns| {
        let mut plan = Running::on_terminal(sandbox.command_line(program, "plan"), columns);
        assert_eq!(plan.finish().code(), Some(1));
        plan.output()
    };
    let screens = [50, 200].map(|columns| screen(TFGUARD.as_ref(), columns));
    assert_eq!(
        screens,
        [50, 200].map(|columns| screen(sandbox.tool.path().as_ref(), columns))
    );
    assert!(screens[0] != screens[1] && screens[0].contains("\x1b[31m"));
}

#[test]
fn output_streams_as_it_comes() {
    let mut sandbox = Sandbox::default();
    sandbox.write_held_plan().init();
    let mut plan = Running::on_pipes(
        sandbox
            .set("TF_LOG", "info")
            .command_line(TFGUARD, "plan -json"),
    );
    let gate = sandbox.hold_gate();
    plan.shows("[INFO]  Terraform version")
        .shows("data.local_file.gate: Refreshing");
    drop(gate);
    assert!(plan.finish().success());
}

#[test]
fn shell_completion_is_terraforms() {
    let mut sandbox = Sandbox::default();
    sandbox
        .set("COMP_LINE", "terraform pla")
        .set("COMP_POINT", "13")
        .write("main.tf", PET);
    for words in ["terraform pla terraform", "init", "check"] {
        assert_eq!(
            sandbox.tfguard(words).passes().says_nothing().stdout,
            "plan\n"
        );
    }
}

#[test]
fn an_empty_completion_line_leaves_the_guard_on() {
    let mut sandbox = Sandbox::default();
    sandbox.set("COMP_LINE", "").write("main.tf", PET);
    sandbox.tfguard("check").fails().prints("unpinned-provider");
    sandbox
        .set("TFGUARD_MODE", "enforce")
        .tfguard("init")
        .fails()
        .prints("unpinned-provider");
}

#[test]
fn through_a_link_it_finds_the_real_binary_and_has_no_words_of_its_own() {
    on_each_tool(|mut sandbox| {
        let (links, name) = (sandbox.root.join("links"), sandbox.tool.name());
        std::fs::create_dir(&links).unwrap();
        symlink(TFGUARD, links.join(name)).unwrap();
        sandbox
            .set(
                "PATH",
                format!("{}:{}", links.display(), sandbox.env["PATH"].display()),
            )
            .write("main.tf", PET);
        sandbox
            .shell(&format!("{name} init"))
            .passes()
            .says("pinned");
        assert_same(
            &sandbox.shell(&format!("{name} check")),
            &sandbox.terraform("check"),
        );
    });
}

#[test]
fn without_a_real_binary_it_says_how_to_get_one() {
    let mut sandbox = Sandbox::default();
    sandbox
        .remove("../bin/terraform")
        .tfguard("plan")
        .exits(127)
        .says("install Terraform or OpenTofu, or set TFGUARD_TERRAFORM");
    sandbox
        .set("TFGUARD_TERRAFORM", "tfguard")
        .tfguard("plan")
        .exits(127)
        .says("names no program other than tfguard");
    sandbox
        .set("TFGUARD_TERRAFORM", Tool::Tofu.path())
        .tfguard("version")
        .passes()
        .prints("OpenTofu");
    sandbox
        .tfguard("about")
        .passes()
        .prints("opentofu-1.11.5/bin/tofu");
}
