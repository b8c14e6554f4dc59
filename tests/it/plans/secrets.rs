//! No value of a plan or a state is printed, logged or left on disk.

use rustix::process::Signal;

use super::UPGRADE;
use crate::sandbox::running::{Running, wait_until};
use crate::sandbox::{Sandbox, TFGUARD};

/// The state holds it, and the code only in lower case.
const SECRET: &str = "MARKED-SECRET";
const WITH_SECRET: &str = r#"resource "terraform_data" "secret" {
  input = { (upper("marked-secret")) = "${upper("marked-secret")} ${tls_self_signed_cert.site.id}" }
}
"#;

fn applied() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox
        .write_certificate(".")
        .write("secret.tf", WITH_SECRET)
        .apply()
        .release_tls_4_2();
    sandbox
}

#[test]
fn no_report_or_log_holds_a_value_or_the_key_of_a_map() {
    let sandbox = applied();
    for format in ["text", "json", "markdown"] {
        let logging = "TFGUARD_LOG=trace TF_LOG=trace TF_LOG_PATH=$TMPDIR/log";
        let run = sandbox
            .shell(&format!("{logging} tfguard {UPGRADE} --format {format}"))
            .fails();
        run.prints("data.secret")
            .never_prints(SECRET)
            .never_prints("PRIVATE KEY");
    }
    assert_eq!(sandbox.shell("ls -A $TMPDIR").stdout, "");
}

#[test]
fn a_kill_leaves_neither_a_plan_nor_a_state() {
    let mut sandbox = applied();
    // By the time of `show`, the state has been read and the plan saved.
    let script = format!(
        "case \"$*\" in *' show '*) touch \"$HOME/showing\"; exec sleep 600;; esac\nexec {:?} \"$@\"",
        sandbox.tool.path()
    );
    let wrapper = sandbox.write_script("../bin/slow-terraform", &script);
    sandbox.set("TFGUARD_TERRAFORM", wrapper);
    let mut running = Running::on_pipes(sandbox.command_line(TFGUARD, UPGRADE));
    wait_until(|| running.output(), || sandbox.has("../home/showing"));
    running.signal_group(Signal::KILL);
    running.finish();

    // A saved plan is a zip file with an entry of this name.
    let search =
        format!("grep -rlE '{SECRET}|tfstate-prev' $TMPDIR $HOME --exclude='terraform-provider-*'");
    assert_eq!(sandbox.shell(&search).stdout, "");
    assert_ne!(sandbox.shell("find $TMPDIR -name secret.tf").stdout, "");
}
