//! A downloaded module in helm 2 syntax allows helm 3.

use crate::sandbox::on_each_tool;
use crate::sandbox::projects::{HELM_3_CODE, requiring};

#[test]
fn a_fresh_clone_plans_at_the_first_try() {
    on_each_tool(|sandbox| {
        let init = sandbox.write_helm_story().tfguard("init").passes();
        init.says("pinned hashicorp/helm to \"~> 2.12\" in versions.tf")
            .says("module.addon")
            .says("which helm 3 turned into an argument");
        assert_eq!(
            sandbox.read("versions.tf"),
            requiring(&[
                ("hashicorp/helm", "~> 2.12"),
                ("hashicorp/time", "~> 0.13.1")
            ])
        );
        assert_eq!(sandbox.locked("hashicorp/helm"), "2.17.0");
        let files = sandbox.files();
        sandbox.tfguard("plan").passes().says_nothing();
        sandbox.tfguard("init").passes().says_nothing();
        assert_eq!(sandbox.files(), files);
    });
}

#[test]
fn a_lock_that_holds_helm_3_gets_the_pin_and_the_command() {
    on_each_tool(|sandbox| {
        sandbox.write_helm_story().terraform("init").passes();
        sandbox
            .terraform("plan")
            .fails()
            .prints("Unsupported block type");
        let plan = sandbox
            .tfguard("plan")
            .fails()
            .says("\"~> 2.12\"")
            .says("this may also move time");
        assert_eq!(
            plan.commands(),
            [format!("{} init -upgrade", sandbox.tool.name())]
        );
        sandbox.follow(&plan);
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn an_init_that_passes_without_tfguard_passes_with_it() {
    on_each_tool(|sandbox| {
        sandbox.write_helm_story().terraform("init").passes();
        sandbox.follow(
            &sandbox
                .tfguard("init")
                .passes()
                .says("\"~> 2.12\"")
                .says("holds hashicorp/helm 3.0.2"),
        );
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn helm_3_syntax_is_never_pinned_to_2() {
    on_each_tool(|sandbox| {
        sandbox
            .write("main.tf", HELM_3_CODE)
            .tfguard("init")
            .passes();
        assert_eq!(
            sandbox.read("versions.tf"),
            requiring(&[("hashicorp/helm", "~> 3.0")])
        );
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn code_in_both_syntaxes_gets_no_pin_and_both_places_are_named() {
    on_each_tool(|sandbox| {
        sandbox.write_helm_story().write("cluster.tf", HELM_3_CODE);
        sandbox
            .tfguard("init")
            .passes()
            .says("cluster.tf:2")
            .says("addon/main.tf:7");
        assert!(!sandbox.read("versions.tf").contains("helm"));
        sandbox
            .tfguard("plan")
            .fails()
            .says("cluster.tf:2")
            .says("addon/main.tf:7")
            .never_says("init -upgrade");
    });
}

#[test]
fn helm_2_syntax_in_json_counts_too() {
    on_each_tool(|sandbox| {
        let release = r#"{"name": "a", "chart": "./chart", "dynamic": {"set": {"for_each": [1], "content": {"name": "a", "value": "b"}}}}"#;
        sandbox.write_chart("chart", "").write(
            "main.tf.json",
            format!(r#"{{"resource": {{"helm_release": {{"a": {release}}}}}}}"#),
        );
        sandbox.tfguard("init").passes().says("\"~> 2.12\"");
        sandbox.tfguard("plan").passes().says_nothing();
    });
}
