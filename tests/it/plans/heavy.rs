//! Mocks on the real builds of aws. `scripts/test --heavy` runs these.

use super::proof_of;
use crate::sandbox::projects::requiring;
use crate::sandbox::{Sandbox, Tool};

/// Random words would fail as a policy and as an ARN, and an empty list would plan no address.
const READS_DATA: &str = r#"data "aws_availability_zones" "all" {}
data "aws_region" "here" {}

data "aws_iam_policy" "reader" {
  name = "ReadOnlyAccess"
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
  }
}

resource "aws_iam_role" "worker" {
  name                 = "worker"
  assume_role_policy   = data.aws_iam_policy_document.trust.json
  permissions_boundary = data.aws_iam_policy.reader.arn
}

resource "aws_eip" "nat" {
  count = length(data.aws_availability_zones.all.names)
  vpc   = true
  tags  = { region = data.aws_region.here.id }
}
"#;

#[test]
fn mocks_plan_a_root_that_reads_aws() {
    for tool in [Tool::Terraform1_15, Tool::Tofu] {
        let sandbox = Sandbox::with(tool);
        for version in ["5.100.0", "6.0.0"] {
            sandbox.offer("hashicorp/aws", version, ("aws", version));
        }
        sandbox
            .write(
                "main.tf",
                requiring(&[("hashicorp/aws", "~> 5.0")]) + READS_DATA,
            )
            .init();
        let run = sandbox
            .tfguard("upgrade aws --to 6 --yes --format json")
            .passes();
        assert_eq!(proof_of(&run), "equal-plans", "{tool:?}\n{run}");
    }
}
