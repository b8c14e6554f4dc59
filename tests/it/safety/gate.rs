//! Every command gets the same answer to "may this file be written?".

use super::{
    GIT, POLICY, QUOTED_TYPE, before_first_validate, checkout, commit_all, link, write_lock,
};
use crate::sandbox::projects::{PET, RANDOM, call, requiring};
use crate::sandbox::{LOCK, Sandbox};

const UPGRADE: &str = "upgrade random --to 3 --yes";

fn write_root_on_random_2(sandbox: &Sandbox, dir: &str) {
    sandbox.write(&format!("{dir}/main.tf"), PET);
    sandbox.write(
        &format!("{dir}/versions.tf"),
        requiring(&[(RANDOM, "~> 2.3")]),
    );
}

fn roots_with_one_lock_file() -> Sandbox {
    let sandbox = checkout();
    write_root_on_random_2(&sandbox, "dev");
    write_root_on_random_2(&sandbox, "prod");
    sandbox.terraform("-chdir=dev init").passes();
    link(&sandbox, &format!("prod/{LOCK}"), &format!("../dev/{LOCK}"));
    sandbox
}

#[test]
fn roots_that_link_one_lock_file_move_together_or_not_at_all() {
    let sandbox = roots_with_one_lock_file();
    let files = sandbox.files();
    for named in ["dev", "prod"] {
        let run = sandbox.tfguard(&format!("{UPGRADE} {named}"));
        run.fails().prints("name it too");
        assert_eq!(sandbox.files(), files);
    }
    sandbox.tfguard(UPGRADE).passes();
    assert!(sandbox.path("prod").join(LOCK).is_symlink());
    assert_eq!(sandbox.locked_in("prod", RANDOM).unwrap(), "3.7.2");
    sandbox
        .terraform("-chdir=prod init -lockfile=readonly")
        .passes();
}

#[test]
fn heal_keeps_a_link_that_terraform_replaces() {
    let sandbox = checkout();
    write_root_on_random_2(&sandbox, "web");
    write_lock(&sandbox, "locks", RANDOM, "2.3.0");
    link(
        &sandbox,
        &format!("web/{LOCK}"),
        &format!("../locks/{LOCK}"),
    );
    sandbox.tfguard("-chdir=web heal --yes").passes();
    assert!(sandbox.path("web").join(LOCK).is_symlink());
    assert!(sandbox.read(&format!("locks/{LOCK}")).contains("h1:"));
}

#[test]
fn a_linked_policy_is_written_through_unless_it_leads_out() {
    let sandbox = checkout();
    sandbox.write("main.tf", PET).write("../outside.hcl", "");
    link(&sandbox, POLICY, "../outside.hcl");
    let waive = "policy waive --until 2999-01-31";
    sandbox
        .tfguard(waive)
        .exits(2)
        .says("leads outside the repository");
    assert_eq!(sandbox.read("../outside.hcl"), "");

    sandbox.remove(POLICY).write("shared/policy.hcl", "");
    link(&sandbox, POLICY, "shared/policy.hcl");
    sandbox.tfguard(waive).passes();
    assert!(sandbox.path(POLICY).is_symlink());
    assert!(sandbox.read("shared/policy.hcl").contains("waiver"));
}

#[test]
fn a_policy_that_git_ignores_comes_with_the_command_that_adds_it() {
    let sandbox = checkout();
    sandbox.write("main.tf", PET).write(".gitignore", ".*\n");
    let run = sandbox.tfguard("policy init").passes().says("git ignores");
    sandbox.follow(&run);
    let run = sandbox.tfguard("policy waive --until 2999-01-31");
    run.passes().never_says("git ignores");
}

#[test]
fn no_command_edits_a_submodule_that_was_not_named() {
    let sandbox = checkout();
    sandbox
        .write("../library/main.tf", QUOTED_TYPE)
        .publish("../library");
    let library = sandbox.root.join("library");
    let add = format!("{GIT} -c protocol.file.allow=always submodule -q add {library:?} vendor");
    sandbox.shell(&add).passes();
    sandbox.write("main.tf", call("library", "./vendor"));
    for command in ["fix", "heal --yes"] {
        sandbox
            .tfguard(command)
            .fails()
            .prints("is a git submodule");
        assert_eq!(sandbox.read("vendor/main.tf"), QUOTED_TYPE);
    }
    sandbox.tfguard("fix vendor").passes();
    assert_ne!(sandbox.read("vendor/main.tf"), QUOTED_TYPE);
}

#[test]
fn ignored_code_is_written_only_once_it_is_committed() {
    let sandbox = checkout();
    write_root_on_random_2(&sandbox, ".");
    write_lock(&sandbox, ".", RANDOM, "2.3.0");
    let files = sandbox
        .write(".gitignore", format!("versions.tf\n{LOCK}\n"))
        .files();
    sandbox
        .tfguard(UPGRADE)
        .fails()
        .prints("versions.tf is ignored by git");
    assert_eq!(sandbox.files(), files);

    sandbox.shell("git add --force versions.tf").passes();
    sandbox.tfguard(UPGRADE).passes();
    assert_eq!(sandbox.locked(RANDOM), "3.7.2");
}

#[test]
fn a_called_module_in_an_ignored_folder_is_not_edited() {
    let sandbox = checkout();
    sandbox.write(".gitignore", ".terraform/\nbuild/\n");
    sandbox.write("main.tf", call("built", "./build/module"));
    commit_all(&sandbox);
    sandbox.write("build/module/main.tf", QUOTED_TYPE);
    sandbox
        .tfguard("heal --yes")
        .fails()
        .says("is ignored by git");
    assert_eq!(sandbox.read("build/module/main.tf"), QUOTED_TYPE);
}

#[test]
fn a_move_is_not_written_over_what_was_saved_during_its_proof() {
    // random 3 has no `b64`.
    let old_code = "resource \"random_id\" \"a\" {\n  byte_length = 4\n}\noutput \"a\" {\n  value = random_id.a.b64\n}\n";
    for saved in ["main.tf", "new.tf", "child/main.tf"] {
        let mut sandbox = checkout();
        write_root_on_random_2(&sandbox, ".");
        write_lock(&sandbox, ".", RANDOM, "2.3.0");
        sandbox.write("calls.tf", call("child", "./child"));
        sandbox.write("child/main.tf", "").write("../old", old_code);
        let save = format!(
            "cat {:?} >>{:?}",
            sandbox.path("../old"),
            sandbox.path(saved)
        );
        before_first_validate(&mut sandbox, &save);
        sandbox.tfguard(UPGRADE);
        assert!(sandbox.read(saved).contains("random_id"), "{saved}");
        sandbox.init().terraform("validate").passes();
    }
}

#[test]
fn a_move_is_not_written_if_a_file_that_the_code_reads_was_saved_meanwhile() {
    let code = "locals {\n  a = file(\"${path.module}/../shared/a.json\")\n  b = [for name in [\"b\"] : templatefile(\"texts/${name}.txt\", {})]\n}\n";
    for (saved, is_read) in [
        ("shared/a.json", true),
        ("web/texts/b.txt", true),
        ("web/upgrade.log", false),
    ] {
        let mut sandbox = checkout();
        write_root_on_random_2(&sandbox, "web");
        write_lock(&sandbox, "web", RANDOM, "2.3.0");
        sandbox.write("web/data.tf", code);
        for file in ["shared/a.json", "web/texts/b.txt", "web/upgrade.log"] {
            sandbox.write(file, "1");
        }
        let save = format!("echo 2 >{:?}", sandbox.path(saved));
        before_first_validate(&mut sandbox, &save);
        let run = sandbox.tfguard(UPGRADE);
        if is_read {
            run.fails().prints(&format!("{saved} changed after"));
        }
        let moved = sandbox.locked_in("web", RANDOM).unwrap() != "2.3.0";
        assert_eq!(moved, !is_read, "{saved}");
    }
}

#[test]
fn a_diff_on_the_terminal_spells_out_escapes() {
    let sandbox = checkout();
    sandbox.write("main.tf", format!("# \x1b]0;title\x07\n{QUOTED_TYPE}"));
    let run = sandbox.tfguard("heal --yes").passes();
    run.prints("# \\u{1b}]0;title\\u{7}")
        .never_prints("\x1b]0;");
}
