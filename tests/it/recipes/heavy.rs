//! The built-in recipes on the large providers' real builds. `scripts/test --heavy` runs these.

use super::fit::assert_recipes_fit;
use super::{assert_has, words};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::requiring;
use crate::surroundings::servers::Server;

/// A root that is locked to one release, and is offered another.
fn root(name: &str, old: &str, new: &str, code: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    let source = format!("hashicorp/{name}");
    sandbox
        .offer(&source, old, (name, old))
        .write("versions.tf", requiring(&[(&source, &format!("~> {old}"))]))
        .write("main.tf", code)
        .init()
        .offer(&source, new, (name, new));
    sandbox
}

/// The code after the move, which `upgrade` has validated.
fn moved(name: &str, old: &str, new: &str, code: &str) -> String {
    let sandbox = root(name, old, new, code);
    let upgrade = format!("upgrade {name} --to {new} --yes");
    sandbox.tfguard(&upgrade).passes();
    sandbox.terraform("fmt -check -diff").passes();
    words(&sandbox, "main.tf")
}

#[test]
fn the_recipes_fit_the_schemas_on_both_sides() {
    for (name, old, new) in [
        ("aws", "3.74.1", "4.67.0"),
        ("aws", "4.67.0", "5.100.0"),
        ("aws", "5.100.0", "6.0.0"),
        ("azuread", "2.53.1", "3.0.0"),
        ("azurerm", "2.99.0", "3.62.1"),
        ("azurerm", "3.62.1", "4.59.0"),
        ("google", "4.84.0", "5.42.0"),
        ("google", "5.42.0", "6.49.2"),
        ("google", "6.49.2", "7.0.0"),
        ("kubernetes", "1.13.3", "2.38.0"),
        ("kubernetes", "2.38.0", "3.0.0"),
    ] {
        assert_recipes_fit(name, old, new);
    }
}

#[test]
fn the_settings_of_buckets_are_split_off_and_the_plan_only_imports() {
    let Server::S3(moto) = Server::s3() else {
        unreachable!();
    };
    let port = moto.port();
    let provider = format!(
        r#"provider "aws" {{
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  s3_force_path_style         = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  skip_get_ec2_platforms      = true

  endpoints {{
    s3 = "http://127.0.0.1:{port}"
  }}
}}
"#
    );
    let code = include_str!("fixtures/buckets.tf.txt");
    let sandbox = root("aws", "3.74.1", "4.67.0", code);
    sandbox.write("provider.tf", provider).apply();
    let run = sandbox.tfguard("upgrade aws --to 4 --yes").passes();
    run.prints("the same plan on the real state");
    sandbox.terraform("fmt -check -diff").passes();
    let plan = sandbox.init().terraform("plan -no-color").passes();
    plan.prints("Plan: 13 to import, 0 to add, 0 to change, 0 to destroy.");
}

#[test]
fn code_for_aws_4_means_the_same_on_aws_5() {
    let code = moved(
        "aws",
        "4.67.0",
        "5.100.0",
        include_str!("fixtures/aws_4.tf.txt"),
    );
    assert_has(
        &code,
        &[
            "override_policy_documents = concat(coalesce(var.documents, []), compact([jsonencode(",
            "db_instance_identifier = aws_db_instance.orders.identifier",
            "num_node_groups = var.shards != null ? var.shards : null",
            "replicas_per_node_group = var.shards != null ? 1 : null",
            r#"resource "aws_ecs_cluster_capacity_providers" "main" { cluster_name = aws_ecs_cluster.main.name"#,
            "network_interface_id = aws_instance.nat.primary_network_interface_id",
        ],
    );
    assert!(!code.contains("import {"), "nothing exists yet: {code}");
}

#[test]
fn code_for_azurerm_2_means_the_same_on_azurerm_3() {
    let code = moved(
        "azurerm",
        "2.99.0",
        "3.62.1",
        include_str!("fixtures/azurerm_2.tf.txt"),
    );
    assert_has(
        &code,
        &[
            "allow_nested_items_to_be_public = false",
            r#"min_tls_version = "TLS1_0""#,
            r#"account_tier = "Standard""#,
            "log_analytics_workspace { permanently_delete_on_destroy = false }",
            "namespace_id = azurerm_servicebus_namespace.bus.id",
            "role_based_access_control_enabled = false",
            "azure_policy_enabled = true",
            r#"dynamic "oms_agent" { for_each = tobool(var.monitored) != false ? [1] : []"#,
        ],
    );
}

#[test]
fn code_for_azurerm_3_means_the_same_on_azurerm_4() {
    let code = moved(
        "azurerm",
        "3.62.1",
        "4.59.0",
        include_str!("fixtures/azurerm_3.tf.txt"),
    );
    assert_has(
        &code,
        &[
            "retention_policy_in_days = tobool(var.retains) == true ? 30 : null",
            "for_each = { for log_key, log in var.logs : log_key => log if tobool(log) != false }",
        ],
    );
}

#[test]
fn code_for_azuread_2_reads_the_same_ids_on_azuread_3() {
    let code = moved(
        "azuread",
        "2.53.1",
        "3.0.0",
        include_str!("fixtures/azuread_2.tf.txt"),
    );
    assert_has(
        &code,
        &[
            "application_id = azuread_application.app.id",
            "client_id = azuread_application.app.client_id",
            "service_principal_id = azuread_service_principal.app.id",
            "value = azuread_service_principal.app.object_id",
        ],
    );
}

#[test]
fn code_for_google_5_means_the_same_on_google_6() {
    let code = moved(
        "google",
        "5.42.0",
        "6.0.1",
        include_str!("fixtures/google_5.tf.txt"),
    );
    assert_has(
        &code,
        &[
            r#"ssl_mode = "ENCRYPTED_ONLY""#,
            r#"ssl_mode = substr(var.engine, 0, 9) == "SQLSERVER" ? "ENCRYPTED_ONLY" : "TRUSTED_CLIENT_CERTIFICATE_REQUIRED""#,
            "send_age_if_zero = true",
        ],
    );
}

#[test]
fn a_pod_gets_no_token_on_kubernetes_2_that_it_did_not_have() {
    let code = moved(
        "kubernetes",
        "1.13.3",
        "2.38.0",
        include_str!("fixtures/kubernetes_1.tf.txt"),
    );
    assert_has(
        &code,
        &[
            "automount_service_account_token = false",
            r#"limits = { cpu = "1" }"#,
        ],
    );
    assert!(!code.contains("config_"), "{code}");
}
