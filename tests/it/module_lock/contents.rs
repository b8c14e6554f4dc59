//! Other contents under a locked release are refused, and the same contents raise no alarm.

use std::time::Duration;

use super::{MODULE_LOCK, call, publish, saying, with_a_locked_note};
use crate::sandbox::{Sandbox, Tool, projects};

const NOTE: &str = "acme/note/null";

#[test]
fn a_republished_release_is_refused_until_it_is_accepted() {
    let sandbox = Sandbox::default();
    let registry = with_a_locked_note(&sandbox);
    registry.publish_module(NOTE, "1.0.0", &[("main.tf", &saying("unreviewed"))]);
    let locked = sandbox.files();
    let message = "the source of module.note now serves other contents";

    for command in ["init", "init -upgrade", "lock"] {
        sandbox
            .tfguard(command)
            .fails()
            .says(message)
            .says("came: ");
        sandbox.terraform("plan").fails().never_prints("unreviewed");
        assert_eq!(sandbox.files(), locked);
    }
    // Another name for the call is no way round it.
    sandbox.write("main.tf", call("renamed", "note", "1.0.0"));
    let renamed = sandbox.tfguard("init").fails().says("other contents");
    sandbox.follow(&renamed);
    sandbox.tfguard("init").passes().says_nothing();
    sandbox.tfguard("plan").passes().prints("unreviewed");
    sandbox
        .tfguard("lock --accept module.typo")
        .exits(2)
        .says("no call");
}

#[test]
fn a_change_among_the_dot_files_counts() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    let release = |script| [("main.tf", ""), (".hooks/run.sh", script)];
    registry.publish_module(NOTE, "1.0.0", &release("true"));
    sandbox.write("main.tf", call("note", "note", "1.0.0"));
    sandbox.tfguard("lock").passes();
    registry.publish_module(NOTE, "1.0.0", &release("false"));
    sandbox.tfguard("init").fails().says("other contents");
}

#[test]
fn a_moved_tag_gives_the_locked_commit_or_stops() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("store");
    module.release("v1.0.0", &[("main.tf", &saying("reviewed"))]);
    sandbox.write("main.tf", projects::call("store", &module.source("v1.0.0")));
    sandbox.tfguard("lock").passes();
    let moved = module.commit(&[("main.tf", &saying("slipped in"))]);
    module.git("tag -f v1.0.0");

    sandbox.init().tfguard("plan").fails().says(&moved);
    sandbox
        .tfguard("init")
        .passes()
        .says(&format!("has moved to commit {moved}"));
    sandbox.terraform("plan").passes().prints("reviewed");
    sandbox
        .tfguard("init -upgrade")
        .fails()
        .says("other contents");

    module.git("switch -q --orphan rewritten");
    module.commit(&[("main.tf", &saying("rewritten"))]);
    module.git("tag -f v1.0.0");
    module.git("branch -D main");
    let init = sandbox.tfguard("init").fails().says("other contents");
    sandbox.follow(&init);
    sandbox.tfguard("init").passes().says_nothing();
    sandbox.tfguard("plan").passes().prints("rewritten");
}

#[test]
fn the_lock_is_the_same_for_each_tool_and_any_line_ends() {
    let mut sandbox = Sandbox::default();
    let module = sandbox.git_module("store");
    let files = [
        ("a/main.tf", "# a\n"),
        ("b/main.tf", "# b\n"),
        (".editorconfig", "\n"),
    ];
    module.release("v1.0.0", &files);
    let source = |folder: &str| {
        module
            .source("v1.0.0")
            .replace('?', &format!("//{folder}?"))
    };
    let code = projects::call("a", &source("a")) + &projects::call("b", &source("b"));
    sandbox.write("main.tf", code).tfguard("lock").passes();
    let lock = sandbox.read(MODULE_LOCK);
    assert_eq!(lock.matches("commit = ").count(), 2, "{lock}");
    assert_eq!(lock.matches("sha256:").count(), 4, "{lock}");

    sandbox.write("../home/.gitconfig", "[core]\nautocrlf = true\n");
    sandbox.set("TFGUARD_TERRAFORM", Tool::Tofu.path());
    sandbox.remove(MODULE_LOCK).tfguard("lock").passes();
    assert_eq!(sandbox.read(MODULE_LOCK), lock);
    // Terraform gives one of the two calls a copy without dot files.
    sandbox.init().tfguard("plan").passes().says_nothing();
    assert_eq!(sandbox.read(".terraform/modules/a/a/main.tf"), "# a\r\n");
}

#[test]
fn what_a_module_writes_is_no_alarm_and_an_edit_is() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    registry.publish_module(NOTE, "1.0.0", &[("main.tf", ""), ("user.sh", "true")]);
    sandbox.write("main.tf", call("note", "note", "1.0.0"));
    sandbox.tfguard("lock").passes();
    let download = |file: &str| format!(".terraform/modules/note/{file}");

    // tfguard has not seen this download while it was fresh.
    sandbox.init().write(&download("builds/out.zip"), "built");
    sandbox.tfguard("plan").passes().says_nothing();
    registry.take_requests();
    sandbox.write(&download("out.txt"), "written");
    sandbox.tfguard("init").passes().says_nothing();
    assert!(sandbox.has(&download("builds/out.zip")));
    assert_eq!(registry.take_requests(), [""; 0]);

    for file in ["user.sh", "override.tf"] {
        sandbox.write(&download(file), "# edited");
        let plan = sandbox.tfguard("plan").fails();
        sandbox.follow(&plan.says(&format!("other contents in {file}")));
        sandbox.tfguard("plan").passes();
    }
}

#[test]
fn an_edit_is_seen_after_a_plan_has_sealed_the_download() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    registry.publish_module(NOTE, "1.0.0", &[("main.tf", ""), ("bin/user.sh", "true")]);
    sandbox.write("main.tf", call("note", "note", "1.0.0"));
    sandbox.tfguard("lock").passes();
    sandbox.tfguard("init").passes();
    // Only a download that has lain still for a while is sealed.
    std::thread::sleep(Duration::from_secs(3));
    sandbox.tfguard("plan").passes().says_nothing();
    assert!(sandbox.has(".terraform/modules/.tfguard/seal-note"));

    // The file keeps its size and its time of modification.
    let script = ".terraform/modules/note/bin/user.sh";
    let modified = sandbox.path(script).metadata().unwrap().modified().unwrap();
    sandbox.write(script, "exit");
    let file = std::fs::File::open(sandbox.path(script)).unwrap();
    file.set_modified(modified).unwrap();
    std::thread::sleep(Duration::from_secs(3));
    let plan = sandbox.tfguard("plan").fails();
    plan.says("other contents in bin/user.sh");
}

#[test]
fn no_credential_is_stored() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    let module = sandbox.git_module("store");
    module.release("v1.0.0", &[("main.tf", "")]);
    let local = module.source("").replace("git::", "");
    let config =
        format!("[url \"{local}\"]\ninsteadOf = https://bot:hunter2@git.example.test/store\n");
    sandbox.write("../home/.gitconfig", config);
    let source = "git::https://bot:hunter2@git.example.test/store?ref=v1.0.0";
    sandbox.write("main.tf", projects::call("store", source));

    sandbox.tfguard("lock").passes().never_prints("hunter2");
    let lock = sandbox.read(MODULE_LOCK);
    assert!(
        lock.contains("\"git::https://git.example.test/store?ref=v1.0.0\""),
        "{lock}"
    );
    sandbox.tfguard("init").passes().never_prints("hunter2");
    sandbox.tfguard("plan").passes().says_nothing();
}
