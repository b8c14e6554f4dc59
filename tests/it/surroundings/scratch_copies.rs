//! A scratch copy is private, holds what the code reads, and leads nowhere near the user's files.

use crate::sandbox::Sandbox;
use crate::sandbox::projects::{KEY, TLS, call, requiring};

fn root_on_tls_3(more: &str) -> String {
    [KEY, &requiring(&[(TLS, "~> 3.1")]), more].concat()
}

#[test]
fn nothing_run_in_it_reaches_the_users_files() {
    for data_dir in [".terraform", ".terraform/prod", "data", "../elsewhere"] {
        let mut sandbox = Sandbox::default();
        sandbox.set("TF_DATA_DIR", data_dir);
        sandbox.write("../network/main.tf", "# as published\n");
        let calls = call("network", &sandbox.publish("../network")) + &call("own", "./linked/own");
        sandbox.write("main.tf", root_on_tls_3(&calls));
        sandbox
            .write("../shared/own/main.tf", "")
            .write("notes.txt", "mine");
        sandbox.shell("ln -s ../shared linked").passes();
        sandbox.init();

        // After each validate, this spoils every file that it can reach from the copy.
        let real = sandbox.tool.path();
        let root = &sandbox.root;
        let vandal = format!(
            r#"{real:?} "$@" || exit
case "$*" in -chdir=*validate*)
  cd "${{1#*=}}" && stat -c %a {root:?}/tmp/* >>{root:?}/modes
  find -L {root:?}/tmp -type f ! -name 'terraform-provider-*' -exec sh -c 'echo spoilt >>"$0"' {{}} \; ;;
esac"#
        );
        let program = sandbox.write_script("../vandal", &vandal);
        sandbox.set("TFGUARD_TERRAFORM", program);
        sandbox.tfguard("upgrade tls --to 4 --diff .");
        assert!(sandbox.read("../modes").lines().all(|mode| mode == "700"));
        let spoilt = sandbox.files_holding("spoilt\n");
        assert!(spoilt.is_empty(), "{data_dir}: {spoilt:?}");
    }
}

#[test]
fn a_downloaded_module_is_not_fetched_again() {
    let mut sandbox = Sandbox::default();
    sandbox.set("TF_DATA_DIR", sandbox.root.join("data"));
    sandbox.write("../network/main.tf", call("inner", "./inner"));
    sandbox.write("../network/inner/main.tf", "");
    let network = call("network", &sandbox.publish("../network"));
    sandbox.write("main.tf", root_on_tls_3(&network)).init();
    sandbox.remove("../network");
    sandbox.tfguard("upgrade tls --to 4").passes();
    assert_eq!(sandbox.locked(TLS), "4.1.0");
}

#[test]
fn it_holds_the_files_that_the_code_reads() {
    const READS: &str = r#"resource "terraform_data" "reads" {
  input = [
    file("beside.txt"),
    file(".hidden/token"),
    file("${path.module}/../../common/tags.json"),
    file("../../policies/${lower("READ")}.json"),
    file(join("/", [path.module, "deep", "er", "text"])),
    file("linked/file"),
  ]
}
"#;
    let sandbox = Sandbox::default();
    for file in [
        "envs/web/beside.txt",
        "envs/web/.hidden/token",
        "common/tags.json",
        "policies/read.json",
        "envs/web/deep/er/text",
        "../outside/file",
    ] {
        sandbox.write(file, "text");
    }
    sandbox
        .shell("ln -s ../../../outside envs/web/linked")
        .passes();
    sandbox.write("envs/web/main.tf", root_on_tls_3(READS));
    sandbox.terraform("-chdir=envs/web init").passes();
    sandbox.terraform("-chdir=envs/web validate").passes();
    sandbox.tfguard("upgrade tls --to 4").passes();
    assert_eq!(sandbox.locked_in("envs/web", TLS).unwrap(), "4.1.0");
}
