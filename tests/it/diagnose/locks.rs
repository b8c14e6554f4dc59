//! Failures of the lock file and of constraints: break, follow the advice, pass. And a look-alike for each.

use crate::sandbox::projects::{KEY, PET, RANDOM, call, requiring};
use crate::sandbox::{LOCK, Sandbox, Tool, on_each_tool};

#[test]
fn a_lock_behind_a_modules_floor() {
    on_each_tool(|sandbox| {
        sandbox.write_lock_behind();
        for command in ["plan", "init"] {
            sandbox
                .tfguard(command)
                .fails()
                .says("module.pet asks for \">= 3.7\" (pet/versions.tf:5)")
                .says("may also move tls");
        }
        sandbox.follow(&sandbox.tfguard("init"));
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn constraints_that_exclude_each_other_get_no_advice_to_upgrade() {
    on_each_tool(|sandbox| {
        sandbox
            .write_pinned_pet()
            .write("call.tf", call("old", "./old"))
            .write("old/main.tf", requiring(&[(RANDOM, "~> 2.3")]));
        sandbox
            .tfguard("init")
            .fails()
            .says("versions.tf:5")
            .says("widen \"~> 2.3\" at old/main.tf:5")
            .never_says("-upgrade");
        sandbox
            .replace("old/main.tf", "~> 2.3", ">= 2.3")
            .tfguard("init")
            .passes()
            .says_nothing();
    });
}

#[test]
fn a_modules_new_floor_above_the_pin_calls_for_upgrade() {
    on_each_tool(|sandbox| {
        sandbox
            .write("versions.tf", requiring(&[(RANDOM, "~> 2.3")]))
            .write("main.tf", PET)
            .init();
        sandbox
            .write("call.tf", call("new", "./new"))
            .write("new/main.tf", requiring(&[(RANDOM, ">= 3.5")]) + PET);
        sandbox.follow(
            &sandbox
                .tfguard("init")
                .fails()
                .says("run: tfguard upgrade hashicorp/random --to 3 ."),
        );
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn no_matching_release() {
    on_each_tool(|sandbox| {
        sandbox
            .write("versions.tf", requiring(&[(RANDOM, "~> 9.0")]))
            .write("main.tf", PET);
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("at versions.tf:5, ask for a release that exists");
        sandbox
            .replace("versions.tf", "9.0", "3.0")
            .follow(&init.never_says("-upgrade"));
    });
}

#[test]
fn a_locked_release_that_is_gone() {
    on_each_tool(|sandbox| {
        sandbox
            .write_pinned_pet()
            .remove(".terraform")
            .withdraw(RANDOM, "3.7.2");
        sandbox.follow(
            &sandbox
                .tfguard("init")
                .fails()
                .says("3.7.2, which its source does not offer"),
        );
        assert_eq!(sandbox.locked(RANDOM), "3.6.3");
    });
}

#[test]
fn a_source_that_cannot_be_read_is_none_of_these() {
    on_each_tool(|sandbox| {
        sandbox
            .write_pinned_pet()
            .remove(".terraform")
            .write("../broken-mirror", "");
        sandbox
            .tfguard("init -plugin-dir=../broken-mirror")
            .fails()
            .says_nothing();
    });
}

#[test]
fn stale_plugins_need_only_a_plain_init() {
    on_each_tool(|sandbox| {
        sandbox.write("main.tf", PET).init_at(&[(RANDOM, "3.6.3")]);
        let teams = sandbox.read(LOCK);
        sandbox
            .remove(LOCK)
            .remove(".terraform")
            .write_pinned_pet()
            .write(LOCK, teams);
        sandbox.follow(
            &sandbox
                .tfguard("plan")
                .fails()
                .says("only 3.7.2 is installed")
                .never_says("-upgrade"),
        );
        assert_eq!(sandbox.locked(RANDOM), "3.6.3");
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn a_folder_without_init_needs_no_word_from_tfguard() {
    on_each_tool(|sandbox| {
        sandbox
            .write_pinned_pet()
            .remove(".terraform")
            .tfguard("plan")
            .fails()
            .says_nothing();
        sandbox.remove(LOCK).tfguard("plan").fails().says_nothing();
    });
}

#[test]
fn a_provider_that_the_lock_lacks_needs_only_a_plain_init() {
    on_each_tool(|sandbox| {
        sandbox.write_pinned_pet().write("key.tf", KEY);
        sandbox.follow(
            &sandbox
                .tfguard("plan")
                .fails()
                .says("no entry for hashicorp/tls")
                .never_says("-upgrade"),
        );
        sandbox.tfguard("plan").passes();
    });
}

#[test]
fn a_read_only_lock() {
    on_each_tool(|sandbox| {
        sandbox
            .write_pinned_pet()
            .tfguard("init -lockfile=readonly")
            .passes()
            .says_nothing();
        let init = sandbox
            .write("key.tf", KEY)
            .tfguard("init -lockfile=readonly")
            .fails();
        sandbox.follow(
            &init
                .says("no entry for hashicorp/tls (key.tf:1)")
                .says("commit .terraform.lock.hcl"),
        );
        sandbox.tfguard("init -lockfile=readonly").passes();
    });
}

#[test]
fn a_constraints_line_that_a_bot_wrote() {
    on_each_tool(|sandbox| {
        sandbox
            .write_pinned_pet()
            .replace(LOCK, "\"~> 3.6\"", "\">= 3.6\"");
        sandbox
            .tfguard("init")
            .fails()
            .says("at .terraform.lock.hcl:6, write constraints = \">= 3.6.0\"");
        sandbox
            .replace(LOCK, ">= 3.6", ">= 3.6.0")
            .tfguard("init")
            .passes()
            .says_nothing();
    });
}

#[test]
fn merge_markers_in_the_lock_but_not_in_the_code() {
    on_each_tool(|sandbox| {
        let lock = sandbox.write_pinned_pet().read(LOCK);
        let conflict = |text: &str| format!("<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> topic\n");
        let init = sandbox
            .write(LOCK, conflict(&lock))
            .tfguard("init")
            .fails()
            .says("lock.hcl:1 holds an unresolved merge");
        sandbox.write(LOCK, lock).follow(&init);
        sandbox
            .write("main.tf", conflict(PET))
            .tfguard("init")
            .fails()
            .says_nothing();
    });
}

#[test]
fn a_lock_that_lists_a_provider_twice_or_is_cut_short() {
    on_each_tool(|sandbox| {
        let lock = sandbox.write_pinned_pet().read(LOCK);
        sandbox
            .write(LOCK, lock.repeat(2))
            .tfguard("init")
            .fails()
            .says("twice")
            .says("delete one of the blocks");
        let init = sandbox
            .write(LOCK, &lock[..lock.len() - 2])
            .tfguard("init")
            .fails()
            .says("lock.hcl:4");
        sandbox.write(LOCK, lock).follow(&init);
    });
}

#[test]
fn terraform_keeps_the_versions_of_a_lock_file_that_tofu_wrote() {
    let lock = Sandbox::with(Tool::Tofu)
        .write("main.tf", PET)
        .init_at(&[(RANDOM, "3.6.3")])
        .read(LOCK);
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", PET)
        .write("versions.tf", requiring(&[(RANDOM, "~> 3.6")]))
        .write(LOCK, &lock);
    let plan = sandbox.tfguard("plan").fails();
    let plan = plan.says("keep random 3.6.3").says(Tool::Tofu.host());
    sandbox.tfguard("heal --yes -- plan").fails();
    let without_hashes = lock.split_once("  hashes").unwrap().0.to_owned() + "}\n";
    let renamed = without_hashes.replace(Tool::Tofu.host(), sandbox.tool.host());
    sandbox.write(LOCK, renamed).follow(&plan);
    assert_eq!(sandbox.locked(RANDOM), "3.6.3");
}

#[test]
fn checksums_of_another_platform_are_a_persons_decision() {
    on_each_tool(|sandbox| {
        sandbox.offer_for("darwin_arm64", RANDOM, "3.7.2", ("null", "3.2.4"));
        sandbox
            .write("main.tf", PET)
            .write("versions.tf", requiring(&[(RANDOM, "~> 3.7")]));
        sandbox
            .terraform("providers lock -fs-mirror=../mirror -platform=darwin_arm64")
            .passes();
        let lock = sandbox.read(LOCK);
        sandbox
            .explained_elsewhere("init")
            .says("make sure that you trust");
        sandbox.tfguard("heal --yes").fails();
        assert_eq!(sandbox.read(LOCK), lock);
        sandbox.follow(
            &sandbox
                .tfguard("init")
                .fails()
                .says("make sure that you trust")
                .says("providers lock -fs-mirror="),
        );
    });
}

#[test]
fn a_saved_plan_from_another_lock_but_not_a_stale_one() {
    on_each_tool(|sandbox| {
        sandbox
            .write("main.tf", PET)
            .init_at(&[(RANDOM, "3.6.3")])
            .terraform("plan -out=tfplan")
            .passes();
        sandbox.terraform("init -upgrade").passes();
        sandbox.follow(
            &sandbox
                .explained("apply tfplan")
                .says("made with other provider versions"),
        );
        sandbox.terraform("apply tfplan").passes();
        sandbox.explained("apply tfplan").says("nothing to add");
    });
}

#[test]
fn an_unsupported_terraform_version_names_every_demand() {
    let needing = |version| format!("terraform {{\n  required_version = \"{version}\"\n}}\n");
    let write = |sandbox: &Sandbox| {
        sandbox
            .write("main.tf", needing(">= 1.3") + &call("new", "./new"))
            .write("new/main.tf", needing(">= 1.12, < 2"));
    };
    let (old, new) = (Sandbox::with(Tool::Terraform1_5), Sandbox::default());
    write(&old);
    old.tfguard("init")
        .fails()
        .says("this is terraform 1.5.7")
        .says("module.new asks for \">= 1.12, < 2\" (new/main.tf:2)");
    write(&new);
    new.tfguard("init").passes().says_nothing();
    new.write("main.tf", needing("banana"))
        .tfguard("init")
        .fails()
        .says_nothing();
}

#[test]
fn commands_carry_the_users_chdir_and_init_flags() {
    let sandbox = Sandbox::default();
    sandbox
        .write_lock_behind()
        .shell("cd .. && mkdir all && mv project 'all/my stack' && mv all project")
        .passes();
    let init = sandbox
        .tfguard("'-chdir=my stack' init -backend=false")
        .fails()
        .says("my stack/pet/versions.tf:5");
    assert_eq!(
        init.commands(),
        ["terraform -chdir='my stack' init -upgrade -backend=false"]
    );
    sandbox.follow(&init.says("or:  tfguard -chdir='my stack' heal -- init -backend=false"));
}

#[test]
fn json_and_plain_output_are_diagnosed_alike() {
    for tool in [Tool::Terraform1_15, Tool::Tofu] {
        let sandbox = Sandbox::with(tool);
        let advice = sandbox.write_lock_behind().tfguard("init").fails().own();
        for flag in ["-json", "-no-color"] {
            assert_eq!(
                sandbox.tfguard(&format!("init {flag}")).fails().own(),
                advice,
                "{flag}"
            );
        }
    }
}

#[test]
fn two_providers_behind_share_one_diagnosis() {
    let sandbox = Sandbox::default();
    sandbox
        .write_lock_behind()
        .replace("versions.tf", ">= 3.1", ">= 4.0");
    for command in ["plan", "init"] {
        let run = sandbox
            .tfguard(command)
            .fails()
            .says("tls 3.1.0, but")
            .says("moves random and tls only");
        assert_eq!(
            run.never_says("may also move").commands(),
            ["terraform init -upgrade"]
        );
    }
    sandbox.tfguard("heal --yes").passes();
}

#[test]
fn a_package_that_cannot_be_unpacked_is_no_checksums_fault() {
    on_each_tool(|sandbox| {
        let package = format!(
            "../mirror/{}/{RANDOM}/terraform-provider-random_3.9.0_linux_amd64.zip",
            sandbox.tool.host()
        );
        sandbox
            .write(&package, "cut short")
            .write("main.tf", requiring(&[(RANDOM, "~> 3.6")]) + PET);
        sandbox
            .tfguard("init")
            .fails()
            .prints("Failed to install provider")
            .says_nothing();
    });
}
