//! Failures that the state has a part in: break, follow the advice, pass. And a look-alike for each.

use crate::sandbox::projects::{PASSWORD, PET, RANDOM, call, requiring};
use crate::sandbox::{LOCK, on_each_tool};

#[test]
fn a_provider_that_only_the_state_needs() {
    on_each_tool(|sandbox| {
        let lock = sandbox.write_pinned_pet().read(LOCK);
        sandbox
            .write("gone.tf", "resource \"null_resource\" \"gone\" {}\n")
            .apply()
            .remove("gone.tf")
            .write(LOCK, lock);
        let plan = sandbox
            .tfguard("plan")
            .fails()
            .says("the state still needs it for null_resource.gone");
        sandbox.follow(&plan.says("the next apply destroys").never_says("state rm"));
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn a_locked_release_without_a_build_for_this_platform() {
    on_each_tool(|sandbox| {
        sandbox
            .write("versions.tf", requiring(&[(RANDOM, "~> 3.6")]))
            .write("main.tf", PET)
            .init_at(&[(RANDOM, "3.6.3")]);
        sandbox
            .apply()
            .remove(".terraform")
            .drop_build("random", "3.6.3");
        sandbox.follow(
            &sandbox
                .tfguard("init")
                .fails()
                .says("3.6.3 has no build for linux_")
                .never_says("state rm"),
        );
    });
}

#[test]
fn a_pin_that_allows_no_release_with_a_build() {
    on_each_tool(|sandbox| {
        sandbox
            .write("versions.tf", requiring(&[(RANDOM, "~> 2.3")]))
            .write("main.tf", PET)
            .drop_build("random", "2.3.0");
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("at versions.tf:5, allow a release that has a build");
        sandbox.replace("versions.tf", "2.3", "3.6").follow(&init);
    });
}

#[test]
fn a_newest_release_without_a_build_leaves_nothing_to_add() {
    on_each_tool(|sandbox| {
        sandbox
            .write("versions.tf", requiring(&[(RANDOM, ">= 3.7")]))
            .write("main.tf", PET)
            .drop_build("random", "3.7.2");
        sandbox
            .tfguard("init")
            .fails()
            .never_says("do:")
            .never_says("run:");
    });
}

#[test]
fn a_state_that_a_newer_provider_wrote() {
    on_each_tool(|sandbox| {
        sandbox
            .write("versions.tf", requiring(&[(RANDOM, "~> 3.6")]))
            .write("main.tf", [PASSWORD, PET].concat())
            .apply();
        sandbox
            .replace("versions.tf", "3.6", "2.3")
            .terraform("init -upgrade")
            .passes();
        sandbox
            .tfguard("plan -target=random_pet.this")
            .passes()
            .says_nothing();
        let plan = sandbox
            .tfguard("plan")
            .fails()
            .says("wrote the state of random_password.this")
            .says("\"~> 3.0\"");
        sandbox
            .explained_elsewhere("plan")
            .says("wrote the state of random_password.this");
        sandbox
            .replace("versions.tf", "2.3", "3.0")
            .follow(&plan.never_says("state rm"));
        sandbox
            .tfguard("plan -detailed-exitcode")
            .passes()
            .says_nothing();
    });
}

#[test]
fn a_provider_block_that_left_with_its_module() {
    on_each_tool(|sandbox| {
        let module = "provider \"random\" {\n  alias = \"own\"\n}\nresource \"random_pet\" \"a\" {\n  provider = random.own\n}\n";
        sandbox
            .write_pinned_pet()
            .write("pets/main.tf", module)
            .write("pets.tf", call("pets", "./pets"))
            .apply();
        sandbox
            .write("pets/main.tf", "locals {}\n")
            .tfguard("plan")
            .fails()
            .says_nothing();
        let plan = sandbox
            .write("pets/main.tf", module)
            .remove("pets.tf")
            .tfguard("plan")
            .fails();
        sandbox
            .explained_elsewhere("plan")
            .says("destroy -target=module.pets");
        let plan = plan
            .says("put the block of module.pets back")
            .never_says("state rm");
        sandbox
            .write("pets.tf", call("pets", "./pets"))
            .follow(&plan);
        sandbox
            .remove("pets.tf")
            .tfguard("plan -detailed-exitcode")
            .passes()
            .says_nothing();
    });
}

#[test]
fn a_managed_resource_whose_locked_provider_has_no_build() {
    on_each_tool(|sandbox| {
        sandbox
            .write("main.tf", PET)
            .init_at(&[(RANDOM, "3.6.3")])
            .apply();
        sandbox
            .write("main.tf", "locals {}\n")
            .remove(".terraform")
            .drop_build("random", "3.6.3");
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("its managed random_pet.this")
            .says("delete the block of");
        sandbox.unlock(RANDOM).follow(&init.never_says("state rm"));
        sandbox.tfguard("plan").passes().prints("1 to destroy");
    });
}

#[test]
fn a_damaged_state_is_no_providers_fault() {
    on_each_tool(|sandbox| {
        let state = sandbox.write_pinned_pet().apply().read("terraform.tfstate");
        for damaged in [&state[..state.len() / 2], r#"{"version": 9}"#] {
            sandbox
                .write("terraform.tfstate", damaged)
                .tfguard("init")
                .fails()
                .says_nothing();
            sandbox.tfguard("plan").fails().says_nothing();
        }
    });
}
