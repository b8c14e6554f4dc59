//! Long work says where it is, and Ctrl-C stops it.

use std::os::unix::process::ExitStatusExt;

use rustix::process::Signal;

use crate::sandbox::projects::{PET, RANDOM, requiring};
use crate::sandbox::running::Running;
use crate::sandbox::{Sandbox, TFGUARD};

const NEXT_STEP: &str =
    "tfguard: nothing was written; to make these changes, run it without --diff\n";

fn roots_on_random_3_6() -> Sandbox {
    let sandbox = Sandbox::default();
    for dir in ["east", "west"] {
        sandbox.write(
            &format!("{dir}/main.tf"),
            requiring(&[(RANDOM, "3.6.3")]) + PET,
        );
    }
    sandbox
}

#[test]
fn a_log_gets_a_plain_line_for_each_root_on_stderr() {
    let run = roots_on_random_3_6()
        .tfguard("upgrade --all --diff")
        .passes();
    let progress = "tfguard: [1/2] east\ntfguard: [2/2] west\n";
    assert_eq!(run.stderr, format!("{progress}{NEXT_STEP}"));
    assert!(!run.stdout.contains("[1/2]"));
}

#[test]
fn verbose_adds_each_step_and_quiet_keeps_only_the_result() {
    let sandbox = roots_on_random_3_6();
    let verbose = sandbox
        .tfguard("upgrade --all --diff --verbose")
        .passes()
        .says("s] west: validating hashicorp/random 3.7.2");
    let quiet = sandbox.tfguard("upgrade --all --diff --quiet").passes();
    assert_eq!(quiet.stderr, NEXT_STEP);
    assert_eq!(quiet.stdout, verbose.stdout);
}

#[test]
fn a_terminal_shows_the_step_and_ctrl_c_leaves_nothing_behind() {
    let mut sandbox = roots_on_random_3_6();
    let real = sandbox.tool.path();
    let script =
        format!("case \" $* \" in *' validate '*) exec sleep 600 ;; esac\nexec {real:?} \"$@\"\n");
    let slow = sandbox.write_script("../slow/terraform", &script);
    sandbox.set("TFGUARD_TERRAFORM", slow).set("TERM", "xterm");
    sandbox.env.remove("NO_COLOR");
    let before = sandbox.files();

    let mut upgrade = Running::on_terminal(sandbox.command_line(TFGUARD, "upgrade --all"), 120);
    upgrade
        .shows("0/2 done")
        .shows("validating hashicorp/random 3.7.2")
        .press("\x03");
    assert_eq!(upgrade.finish().signal(), Some(Signal::INT.as_raw()));
    assert_eq!(sandbox.files(), before);
    assert_eq!(sandbox.path("../tmp").read_dir().unwrap().count(), 0);
}
