//! Providers that no source knows: break, follow the advice, pass. And a look-alike for each.

use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{PET, call, requiring};
use crate::sandbox::{Sandbox, Tool, on_each_tool};

#[test]
fn a_child_without_a_source() {
    on_each_tool(|sandbox| {
        sandbox.withdraw("hashicorp/random", "").offer(
            "examplecorp/random",
            "3.7.2",
            ("random", "3.7.2"),
        );
        sandbox
            .write(
                "main.tf",
                requiring(&[("examplecorp/random", "~> 3.7")]) + &call("pet", "./pet"),
            )
            .write("pet/main.tf", PET);
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("module.pet (pet/main.tf:1) gives random no source");
        let init = init
            .says("add random = { source = \"examplecorp/random\" } to required_providers in pet");
        sandbox
            .write("pet/versions.tf", requiring(&[("examplecorp/random", "")]))
            .follow(&init);
    });
}

#[test]
fn a_third_party_provider_without_a_source() {
    on_each_tool(|sandbox| {
        sandbox
            .offer("cloudflare/cloudflare", "4.0.0", ("null", "3.2.4"))
            .write("main.tf", "provider \"cloudflare\" {}\n");
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("source = \"cloudflare/cloudflare\"");
        sandbox
            .write("versions.tf", requiring(&[("cloudflare/cloudflare", "")]))
            .follow(&init);
    });
}

#[test]
fn a_typo_in_a_type_or_a_source() {
    on_each_tool(|sandbox| {
        sandbox.write_pinned_pet().write(
            "id.tf",
            "resource \"radnom_id\" \"a\" {\n  byte_length = 2\n}\n",
        );
        sandbox
            .tfguard("plan")
            .fails()
            .says("at id.tf:1, write random_id");
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("at id.tf:1, write random_id");
        sandbox.replace("id.tf", "radnom", "random").follow(&init);
        let init = sandbox
            .replace("versions.tf", "hashicorp", "hashicrop")
            .tfguard("init")
            .fails();
        sandbox
            .replace("versions.tf", "hashicrop", "hashicorp")
            .follow(&init.says("at versions.tf:4, write \"hashicorp/random\""));
    });
}

#[test]
fn a_provider_that_the_mirror_lacks_is_no_typo() {
    on_each_tool(|sandbox| {
        sandbox
            .write("main.tf", "resource \"aws_vpc\" \"a\" {}\n")
            .tfguard("init")
            .fails()
            .never_says("slip")
            .never_says("source");
        sandbox
            .write("main.tf", requiring(&[("examplecorp/widget", "~> 1.0")]))
            .tfguard("init")
            .fails()
            .never_says("do:");
    });
}

#[test]
fn a_namespace_that_moved_in_the_code_but_not_in_the_state() {
    on_each_tool(|sandbox| {
        let backend = HttpBackend::start();
        sandbox
            .offer("oldcorp/random", "3.7.2", ("random", "3.7.2"))
            .offer("newcorp/random", "3.7.2", ("random", "3.7.2"));
        sandbox
            .write(
                "main.tf",
                requiring(&[("oldcorp/random", "~> 3.7")]) + PET + &backend.block(),
            )
            .apply();
        sandbox
            .replace("main.tf", "oldcorp", "newcorp")
            .withdraw("oldcorp/random", "")
            .remove(".terraform/providers");
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("state replace-provider oldcorp/random newcorp/random");
        sandbox
            .unlock("oldcorp/random")
            .follow(&init.never_says("state rm"));
        sandbox
            .tfguard("plan -detailed-exitcode")
            .passes()
            .says_nothing();
    });
}

#[test]
fn a_state_from_terraform_0_12() {
    let mut old = Sandbox::with(Tool::Terraform0_12);
    old.write("../empty.rc", "").write("main.tf", PET);
    old.set("TF_CLI_CONFIG_FILE", old.path("../empty.rc"));
    old.terraform(&format!(
        "init -plugin-dir={}",
        Sandbox::build_of(("random", "2.3.0")).display()
    ))
    .passes();
    old.terraform("apply -auto-approve").passes();
    on_each_tool(|sandbox| {
        sandbox
            .write("main.tf", PET)
            .write("versions.tf", requiring(&[("hashicorp/random", "~> 3.6")]));
        let init = sandbox
            .write("terraform.tfstate", old.read("terraform.tfstate"))
            .tfguard("init")
            .fails();
        sandbox
            .explained_elsewhere("init")
            .says("state replace-provider -- -/random hashicorp/random");
        sandbox.follow(&init.says("state replace-provider -- -/random hashicorp/random"));
        sandbox
            .tfguard("plan -detailed-exitcode")
            .passes()
            .says_nothing();
    });

    let mut state: serde_json::Value =
        serde_json::from_str(&old.read("terraform.tfstate")).unwrap();
    let other = state["resources"][0]
        .to_string()
        .replace("provider.random", "provider.null")
        .replace("this", "that");
    state["resources"]
        .as_array_mut()
        .unwrap()
        .push(serde_json::from_str(&other).unwrap());
    let sandbox = Sandbox::default();
    let init = sandbox
        .write("main.tf", PET)
        .write("terraform.tfstate", state.to_string())
        .tfguard("init")
        .fails();
    assert_eq!(
        init.says("names null and random without a namespace")
            .commands()
            .len(),
        3
    );
    assert_eq!(
        sandbox
            .tfguard("heal --yes")
            .passes()
            .own()
            .matches("saved the state")
            .count(),
        1
    );
}
