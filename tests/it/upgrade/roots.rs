//! `upgrade` moves one provider in many roots.

use super::table;
use crate::sandbox::projects::{KEY, PET, RANDOM, TLS, TLS_3_CODE, call, requiring};
use crate::sandbox::{Sandbox, on_each_tool};

fn write_root(sandbox: &Sandbox, dir: &str, pin: &str, code: &str) {
    sandbox
        .write(&format!("{dir}/versions.tf"), requiring(&[(TLS, pin)]))
        .write(&format!("{dir}/main.tf"), code);
    sandbox
        .terraform(&format!("-chdir={dir} init -backend=false"))
        .passes();
    sandbox.remove(&format!("{dir}/.terraform"));
}

#[test]
fn within_the_major_only_that_provider_moves() {
    on_each_tool(|sandbox| {
        let pins = requiring(&[(RANDOM, "~> 3.6"), ("hashicorp/time", "~> 0.9")]);
        sandbox
            .write("versions.tf", &pins)
            .write("main.tf", PET)
            .init_at(&[(RANDOM, "3.6.3"), ("hashicorp/time", "0.9.2")]);
        assert_eq!(
            table(&sandbox.tfguard("upgrade random").passes()),
            [". moved 3.6.3 -> 3.7.2"]
        );
        assert_eq!(
            [
                sandbox.locked("hashicorp/time"),
                sandbox.read("versions.tf")
            ],
            ["0.9.2", &pins]
        );
        sandbox.terraform("init -lockfile=readonly").passes();
        sandbox.terraform("plan").passes();
        assert!(
            table(&sandbox.tfguard("upgrade random").passes())[0].starts_with(". already there")
        );
    });
}

#[test]
fn to_a_major_each_root_moves_or_stays_whole() {
    on_each_tool(|sandbox| {
        let unreachable = "terraform {\n  backend \"http\" {}\n}\n";
        sandbox
            .write("../old/main.tf", TLS_3_CODE)
            .write("modules/capped/main.tf", requiring(&[(TLS, "< 4.0")]) + KEY);
        write_root(
            &sandbox,
            "capped",
            "~> 3.1",
            &call("capped", "../modules/capped"),
        );
        write_root(&sandbox, "done", "~> 4.1", KEY);
        write_root(&sandbox, "free", "~> 3.1", &[KEY, unreachable].concat());
        write_root(
            &sandbox,
            "old",
            "~> 3.1",
            &(call("old", &sandbox.publish("../old")) + TLS_3_CODE),
        );
        let mut files = sandbox.write("other/main.tf", PET).files();
        let upgrade = sandbox
            .tfguard("upgrade hashicorp/tls --to 4")
            .fails()
            .says("[4/4] old");
        let expected = [
            "capped blocked needs --yes",
            "done already there 4.1.0 is the newest that fits \"~> 4.0\"",
            "free moved 3.1.0 -> 4.1.0",
            "old blocked your code (1), downloaded modules (1)",
        ];
        assert_eq!(table(&upgrade), expected);
        upgrade
            .prints("old/main.tf:9: `tls_cert_request")
            .prints("module.old, main.tf:6")
            .prints("needs your consent");
        assert_eq!(
            sandbox.read("free/versions.tf"),
            requiring(&[(TLS, "~> 4.1")])
        );
        files.extend(
            sandbox
                .files()
                .into_iter()
                .filter(|(path, _)| path.starts_with(sandbox.path("free"))),
        );
        assert_eq!(sandbox.files(), files);
        sandbox
            .terraform("-chdir=free init -backend=false -lockfile=readonly")
            .passes();
    });
}

#[test]
fn a_root_goes_back_only_to_follow_its_pin_and_if_its_state_allows() {
    let sandbox = Sandbox::default();
    sandbox
        .write("versions.tf", requiring(&[(TLS, "~> 4.1")]))
        .write("main.tf", KEY)
        .apply();
    let ahead = sandbox.tfguard("upgrade tls --to 3").passes();
    assert!(table(&ahead)[0].starts_with(". already there 4.1.0 is ahead"));

    sandbox.replace("versions.tf", "4.1", "3.1");
    sandbox
        .tfguard("upgrade tls")
        .fails()
        .prints("tls 3.1.0 cannot read the state");
    assert_eq!(sandbox.locked(TLS), "4.1.0");
    sandbox
        .remove("terraform.tfstate")
        .tfguard("upgrade tls")
        .passes();
    assert_eq!(sandbox.locked(TLS), "3.1.0");
}

#[test]
fn diff_only_shows() {
    let sandbox = Sandbox::default();
    write_root(&sandbox, "app", "~> 3.1", KEY);
    let files = sandbox.files();
    sandbox
        .tfguard("upgrade tls --to 4 --diff")
        .passes()
        .prints("+      version = \"~> 4.1\"")
        .prints("would move");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn the_policy_and_a_failing_validate_stand_in_the_way() {
    let sandbox = Sandbox::default();
    sandbox
        .write_unknown_major()
        .replace("versions.tf", "4.1", "3.1")
        .terraform("init -upgrade")
        .passes();
    let files = sandbox.files();
    sandbox
        .tfguard("upgrade tls --to 4")
        .fails()
        .prints("main.tf:6: `tls_cert_request.key_algorithm`, which tls 4 made read-only")
        .prints("the provider has marked it as read-only");
    assert_eq!(sandbox.files(), files);
    sandbox.write(
        ".tfguard.hcl",
        "provider \"*/tls\" {\n  allow  = \"< 4.0\"\n  reason = \"Not audited yet.\"\n}\n",
    );
    sandbox
        .tfguard("upgrade tls --to 4")
        .fails()
        .prints("the policy allows only \"< 4.0\" (.tfguard.hcl:2): Not audited yet.");
}

#[test]
fn bad_requests_are_refused() {
    let sandbox = Sandbox::default();
    sandbox
        .write_pinned_pet()
        .tfguard("upgrade helm")
        .exits(2)
        .says("no root here uses helm");
    sandbox
        .tfguard("upgrade 'a b'")
        .exits(2)
        .says("not a provider's address");
    sandbox
        .tfguard("upgrade random --to 9")
        .fails()
        .prints("the source offers no release");
}
