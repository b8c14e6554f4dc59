//! mise, and the wrapper of hashicorp/setup-terraform.

use std::os::unix::fs::symlink;

use super::BOTH_TOOLS;
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{KEY, PET, RANDOM, TLS, requiring};
use crate::sandbox::{Sandbox, TFGUARD, Tool, installed};

/// mise runs the tool in this project only, and knows no default elsewhere.
fn under_mise(tool: Tool) -> Sandbox {
    let mut sandbox = Sandbox::with(tool);
    let name = tool.name();
    let (package, version) = match tool {
        Tool::Tofu => ("opentofu", "1.11.5"),
        _ => ("terraform", "1.15.5"),
    };
    let data = sandbox.root.join("mise");
    let install = data.join("installs").join(package).join(version);
    std::fs::create_dir_all(&install).unwrap();
    symlink(tool.path(), install.join(name)).unwrap();
    let bin = sandbox.root.join("bin");
    std::fs::remove_file(bin.join(name)).unwrap();
    symlink(installed("mise-2026.4.3/bin/mise"), bin.join("mise")).unwrap();

    let path = format!("{}/shims:{}", data.display(), sandbox.env["PATH"].display());
    sandbox.set("PATH", path).set("MISE_DATA_DIR", data);
    sandbox.set("MISE_OFFLINE", "1");
    sandbox.write("mise.toml", format!("[tools]\n{package} = \"{version}\"\n"));
    sandbox.shell("mise trust && mise reshim").passes();
    sandbox.shell(&format!("{name} version")).passes();
    sandbox
        .shell(&format!("cd ../tmp && {name} version"))
        .fails();
    sandbox
}

#[test]
fn scratch_copies_run_the_binary_that_mise_picks_for_the_project() {
    for tool in BOTH_TOOLS {
        let sandbox = under_mise(tool);
        sandbox.write("main.tf", PET);
        sandbox.tfguard("fix --resolve").passes();
        assert!(sandbox.read("versions.tf").contains("~> 3.7"));

        sandbox.write(
            "old/main.tf",
            [KEY, &requiring(&[(TLS, "~> 3.1")])].concat(),
        );
        sandbox.tfguard("-chdir=old init").passes();
        sandbox.tfguard("upgrade tls --to 4 old").passes();
        assert_eq!(sandbox.locked_in("old", TLS).unwrap(), "4.1.0");
    }
}

#[test]
fn a_remote_state_is_cured_under_mise() {
    for tool in BOTH_TOOLS {
        let sandbox = under_mise(tool);
        let backend = HttpBackend::start();
        sandbox.write("backend.tf", backend.block());
        sandbox.write_template_user().apply().lose_template();
        sandbox
            .write("motd.tf", super::TEMPLATE)
            .remove(".terraform");
        sandbox.tfguard("heal --yes").passes();
        assert!(!backend.state().contains("template_file"));
    }
}

#[test]
fn about_says_when_mise_activate_bypasses_the_shim() {
    let mut sandbox = under_mise(Tool::Terraform1_15);
    let links = sandbox.root.join("links");
    std::fs::create_dir(&links).unwrap();
    sandbox.tfguard("about").passes().never_prints("bypass");
    symlink(TFGUARD, links.join("terraform")).unwrap();
    let path = format!("{}:{}", links.display(), sandbox.env["PATH"].display());
    sandbox.set("PATH", path);
    sandbox.tfguard("about").passes().never_prints("bypass");

    let about = sandbox
        .shell(r#"eval "$(mise activate bash)"; eval "$(mise hook-env -s bash)"; tfguard about"#);
    let (_, facts) = about.stdout.split_once('\n').unwrap();
    insta::assert_snapshot!(sandbox.scrub(facts));
}

#[test]
fn a_manager_that_follows_chdir_finds_its_version_file_in_a_scratch_copy() {
    let sandbox = Sandbox::default();
    let real = sandbox.tool.path();
    let like_tfenv = format!(
        r#"case "$1" in -chdir=*) dir=$(realpath "${{1#*=}}") ;; *) dir=$PWD ;; esac
until [ -e "$dir/.terraform-version" ]; do
  [ "$dir" != / ] || exit 1
  dir=$(dirname "$dir")
done
exec {real:?} "$@""#
    );
    sandbox
        .remove("../bin/terraform")
        .write_script("../bin/terraform", &like_tfenv);
    sandbox
        .write(".terraform-version", "1.15.5\n")
        .write("web/main.tf", PET);
    sandbox.tfguard("fix --resolve").passes();
    assert!(sandbox.read("web/versions.tf").contains("~> 3.7"));
}

#[test]
fn a_relative_cli_config_and_a_relative_mirror_hold_in_scratch_copies() {
    let mut sandbox = Sandbox::default();
    let config = "provider_installation {\n  filesystem_mirror { path = \"../approved\" }\n}\n";
    sandbox
        .write("ci/mirror.tfrc", config)
        .write("web/main.tf", PET);
    let random = format!("registry.terraform.io/{RANDOM}");
    let copy = format!("mkdir -p approved/{random} && cp -r ../mirror/{random}/2.3.0 $_");
    sandbox.shell(&copy).passes();
    sandbox.set("TF_CLI_CONFIG_FILE", "ci/mirror.tfrc");
    sandbox.tfguard("-chdir=web fix --resolve").passes();
    assert!(sandbox.read("web/versions.tf").contains("~> 2.3"));
}

#[test]
fn lock_advice_names_the_mirror_wherever_the_cli_config_lives() {
    for (tool, file, is_json) in [
        (Tool::Tofu, "../config/opentofu/tofurc", false),
        (
            Tool::Terraform1_15,
            "../home/.terraform.d/mirror.tfrc",
            false,
        ),
        (
            Tool::Terraform1_15,
            "../home/.terraform.d/mirror.tfrc.json",
            true,
        ),
    ] {
        let mut sandbox = Sandbox::with(tool);
        sandbox.write_pinned_pet().remove(".terraform");
        sandbox
            .shell("sed -i 's/\"h1:..../\"h1:AAAA/' .terraform.lock.hcl")
            .passes();
        let mirror = sandbox.root.join("mirror");
        let mut config = sandbox.read("../terraformrc");
        if is_json {
            let method = serde_json::json!({ "filesystem_mirror": [{ "path": mirror }] });
            config = serde_json::json!({ "provider_installation": method }).to_string();
        }
        sandbox.write(file, config);
        sandbox.env.remove("TF_CLI_CONFIG_FILE");
        sandbox.set("XDG_CONFIG_HOME", sandbox.root.join("config"));
        let init = sandbox.tfguard("init").fails();
        init.says(&format!("-fs-mirror={}", mirror.display()));
    }
}

/// A CLI configuration is HCL 1, which takes more than a module's syntax does.
#[test]
fn the_mirror_is_found_in_each_form_that_terraform_reads() {
    let forms = [
        r#"provider_installation {
             dev_overrides { "acme/thing" = "/" } # Its keys must be quoted.
             /* filesystem_mirror { path = "/old" } */
             filesystem_mirror { path = MIRROR }
           }"#,
        r#"disable_checkpoint = true
           host "example.invalid" { services = { "modules.v1" = "https://example.invalid/#" } }
           "provider_installation" { "filesystem_mirror" { "path" = MIRROR } }"#,
        r#"provider_installation {
             filesystem_mirror { path = "/other", exclude = ["hashicorp/*",] }
             filesystem_mirror { path = MIRROR include = ["hashicorp/random"] }
           }"#,
    ];
    let sandbox = Sandbox::default();
    sandbox.write_pinned_pet().remove(".terraform");
    let spoil_the_checksum = r#"sed -i 's/"h1:..../"h1:AAAA/' .terraform.lock.hcl"#;
    sandbox.shell(spoil_the_checksum).passes();
    let mirror = sandbox.root.join("mirror");
    for form in forms {
        sandbox.write(
            "../terraformrc",
            form.replace("MIRROR", &format!("{mirror:?}")),
        );
        let init = sandbox.tfguard("init").fails();
        init.says(&format!("-fs-mirror={}", mirror.display()));
    }
}
