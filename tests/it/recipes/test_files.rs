//! Test files are rewritten with the code that they test.

use super::{UPGRADE, assert_has, helm_root, release, words};

const TEST: &str = r#"mock_provider "helm" {
  alias = "mocked"
}

provider "helm" {
  kubernetes {
    host = "https://127.0.0.1:1" # never reached
  }
}

override_resource {
  target = helm_release.app
  values = { metadata = [{ revision = 7 }] }
}

run "deploys" {
  providers = { helm = helm.mocked }

  assert {
    condition     = helm_release.app.metadata[0].revision == 7
    error_message = "It is not the mock's."
  }
}
"#;

#[test]
fn a_test_passes_on_the_new_major() {
    let sandbox = helm_root("", &release("app", "  atomic = true"));
    sandbox.write("tests/app.tftest.hcl", TEST);
    sandbox.tfguard(UPGRADE).passes();
    assert_has(
        &words(&sandbox, "tests/app.tftest.hcl"),
        &[
            "kubernetes = {",
            "# never reached",
            "metadata = { revision = 7 }",
            "helm_release.app.metadata.revision == 7",
        ],
    );
    sandbox.init().terraform("test").passes().prints("1 passed");
}
