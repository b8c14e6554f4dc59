//! The recipes of the large providers, on their real builds. `scripts/test --heavy` runs these.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::sandbox::projects::requiring;

/// With these settings a plan calls nothing.
const AWS_PROVIDER: &str = r#"provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
}
"#;

#[test]
fn code_for_aws_5_asks_aws_6_for_the_same() {
    let sandbox = Sandbox::default();
    for version in ["5.100.0", "6.0.0"] {
        sandbox.offer("hashicorp/aws", version, ("aws", version));
    }
    sandbox
        .write("versions.tf", requiring(&[("hashicorp/aws", "~> 5.0")]))
        .write("provider.tf", AWS_PROVIDER)
        .write("main.tf", include_str!("fixtures/aws_5.tf.txt"))
        .init();
    let run = sandbox.tfguard("upgrade aws --to 6 --yes").passes();
    insta::assert_snapshot!(run.stdout + &sandbox.read("main.tf"));

    sandbox.init().terraform("fmt -check").passes();
    sandbox.terraform("plan -out ../plan").passes();
    let plan = sandbox.terraform("show -json ../plan").json();
    let planned = |address: &str, pointer: &str| -> Value {
        let mut changes = plan["resource_changes"].as_array().unwrap().iter();
        let change = changes.find(|it| it["address"] == address).unwrap();
        change["change"]["after"].pointer(pointer).unwrap().clone()
    };
    for (address, pointer, value) in [
        ("aws_eip.nat", "/domain", json!("vpc")),
        ("aws_instance.worker", "/cpu_options/0/core_count", json!(2)),
        (
            "aws_eks_addon.dns",
            "/resolve_conflicts_on_create",
            json!("NONE"),
        ),
        (
            "aws_eks_addon.dns",
            "/resolve_conflicts_on_update",
            json!("PRESERVE"),
        ),
        (
            "aws_batch_job_queue.jobs",
            "/compute_environment_order/1/order",
            json!(1),
        ),
        ("aws_redshift_cluster.reports", "/encrypted", json!("false")),
        (
            "aws_redshift_cluster.reports",
            "/publicly_accessible",
            json!(true),
        ),
        ("aws_launch_template.node", "/ebs_optimized", json!("true")),
    ] {
        assert_eq!(planned(address, pointer), value, "{address}{pointer}");
    }
}
