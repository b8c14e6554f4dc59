//! Huge and hostile input gets an answer or a refusal, in bounded memory. The benchmark times these.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use crate::sandbox::projects::{PET, call, requiring};
use crate::sandbox::{Run, Sandbox, TFGUARD, installed};

/// Also returns the peak of memory, in MB, of the largest process.
fn measured(sandbox: &Sandbox, arguments: &str) -> (Run, usize) {
    let run = sandbox.run(
        installed("bin/time"),
        &format!("-q -f %M -o ../peak {TFGUARD} {arguments}"),
    );
    (
        run,
        sandbox.read("../peak").trim().parse::<usize>().unwrap() / 1000,
    )
}

#[track_caller]
fn checked(sandbox: &Sandbox) -> Run {
    let (run, megabytes) = measured(sandbox, "check");
    assert!(megabytes < 1000, "{megabytes} MB");
    run.fails()
}

#[test]
fn huge_expressions_hide_nothing() {
    let values = [
        format!("[{}]", "1,".repeat(5_000_000)),
        format!("{}1{}", "[".repeat(100_000), "]".repeat(100_000)),
        format!("{}1{}", "\"${".repeat(100_000), "}\"".repeat(100_000)),
        format!(
            "{{\n{}}}",
            (0..50_000)
                .map(|key| format!("k{key} = \"var.a{key}\"\n"))
                .collect::<String>()
        ),
    ];
    for value in values {
        checked(Sandbox::default().write("main.tf", format!("locals {{\na = {value}\n}}\n{PET}")))
            .prints("random is not pinned");
    }
}

#[test]
fn a_flood_of_findings_is_cut_short_and_counted() {
    let calls = format!("locals {{\na = [{}]\n}}\n{PET}", "list(),\n".repeat(10_500));
    checked(Sandbox::default().write("main.tf", calls))
        .prints("only the first 10000")
        .prints("10501 errors and 0 warnings");
}

#[test]
fn deep_brackets_where_a_constant_must_stand() {
    let deep = format!("{}\"1.0\"{}", "(".repeat(7_000), ")".repeat(7_000));
    let code =
        format!("terraform {{\nrequired_providers {{\nrandom = {{ version = {deep} }}\n}}\n}}\n");
    checked(Sandbox::default().write("main.tf", code)).prints("must be a plain string");
    let json = format!(
        r#"{{"locals": {{"a": {}{}}}, "provider": {{"random": {{}}}}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    checked(Sandbox::default().write("main.tf.json", json)).prints("random is not pinned");
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let sandbox = Sandbox::default();
    sandbox
        .write(
            "nested.tf",
            "a {\n".repeat(100_000) + &"}\n".repeat(100_000),
        )
        .shell("truncate -s 33M big.tf && mkfifo x.tf")
        .passes();
    sandbox.write(
        "terms.tf",
        requiring(&[("hashicorp/random", &["!= 1.0"; 101].join(","))]),
    );
    sandbox.write(
        "many/main.tf",
        (0..1001)
            .map(|index| format!("provider \"p{index}\" {{}}\n"))
            .collect::<String>(),
    );
    checked(&sandbox)
        .prints("the limit of 100 terms")
        .prints("the limit of 1000 providers")
        .prints("deeper than the limit of 100")
        .prints("larger than the limit of 32 MiB")
        .prints("not a regular file");
    sandbox
        .shell("truncate -s 1T big.log && tfguard explain big.log")
        .exits(2)
        .says("larger than the limit of 256 MiB");
}

#[test]
fn cycles_end() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "main.tf",
        call("own", "./") + &call("loop", "./loop") + &call("again", "./again") + PET,
    );
    symlink("loop", sandbox.path("loop"))
        .and_then(|()| symlink(".", sandbox.path("again")))
        .unwrap();
    symlink("round.tf", sandbox.path("round.tf")).unwrap();
    checked(&sandbox)
        .prints("random is not pinned")
        .prints("Too many levels of symbolic links");
}

#[test]
fn calls_that_double_at_each_level() {
    let sandbox = Sandbox::default();
    for level in 0..50 {
        let next = format!("../m{}", level + 1);
        sandbox.write(
            &format!("m{level}/main.tf"),
            call("a", &next) + &call("b", &next),
        );
    }
    checked(sandbox.write("m50/main.tf", PET))
        .prints("m0/main.tf:1")
        .never_prints("deeper");
    checked(sandbox.write("main.tf", call("top", "./m0")))
        .prints("modules are nested deeper than the limit of 50");
}

#[test]
fn a_state_of_100_000_resources() {
    let sandbox = Sandbox::default();
    let log = sandbox
        .write_template_story()
        .terraform("init")
        .fails()
        .stderr;
    let mut state: serde_json::Value =
        serde_json::from_str(&sandbox.read("terraform.tfstate")).unwrap();
    let model = state["resources"]
        .as_array()
        .unwrap()
        .iter()
        .find(|resource| resource["mode"] == "data")
        .unwrap()
        .to_string();
    let copies: Vec<String> = (0..100_000)
        .map(|index| model.replace("\"text\"", &format!("\"text{index}\"")))
        .collect();
    state["resources"] = "copies".into();
    sandbox.write(
        "terraform.tfstate",
        state
            .to_string()
            .replace("\"copies\"", &format!("[{}]", copies.join(","))),
    );
    let (explained, megabytes) = measured(sandbox.write("../init.log", log), "explain ../init.log");
    assert_eq!(
        explained
            .says("100000 data sources")
            .own()
            .matches(".data.template_file.")
            .count(),
        100_000
    );
    assert!(megabytes < 1000, "{megabytes} MB");
}

#[test]
fn a_log_of_200_mb_streams_through_and_its_last_error_is_diagnosed() {
    // Each line of the log repeats a resource's long key. The output fails only once they are all planned.
    let code = r#"locals {
  n = 1
}
resource "terraform_data" "a" {
  for_each = toset([for n in range(100) : format("%0100000d", n)])
}
output "last" {
  value = length(terraform_data.a) > 0 ? tonumber("local.n") : 0
}
"#;
    let mut sandbox = Sandbox::default();
    let mut command = sandbox
        .set("TF_LOG", "trace")
        .write("main.tf", code)
        .command_line(TFGUARD, "plan");
    let mut plan = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut bytes, mut peak_kilobytes, mut advice) = (0, 0, String::new());
    for line in BufReader::new(plan.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap)
    {
        bytes += line.len();
        // Without the pages of the program itself, which are many in a debug build.
        let status = std::fs::read_to_string(format!("/proc/{}/status", plan.id())).unwrap();
        let peak = status.lines().find_map(|line| {
            line.strip_prefix("RssAnon:")?
                .trim_end_matches("kB")
                .trim()
                .parse()
                .ok()
        });
        peak_kilobytes = peak_kilobytes.max(peak.unwrap_or(0));
        advice.extend(line.strip_prefix("  do:  "));
    }
    assert_eq!(
        (plan.wait().unwrap().code(), &*advice),
        (Some(1), "at main.tf:8, write local.n without quotes")
    );
    assert!(
        bytes > 200_000_000 && (1..30_000).contains(&peak_kilobytes),
        "{bytes} bytes in {peak_kilobytes} kB"
    );
}
