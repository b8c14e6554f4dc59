//! Policy format 1, and version 1 of each JSON report, only gain things.
//!
//! The folder `released` holds a policy, a project and what tfguard 0.1.0 printed for them.

use serde_json::Value;

use crate::sandbox::Sandbox;

/// Their wording may change, but not their type.
const PROSE: [&str; 10] = [
    "cause", "detail", "do", "help", "message", "note", "notes", "reason", "step", "text",
];

fn project() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox
        .write(".tfguard.hcl", include_str!("released/policy.hcl"))
        .write("app/main.tf", include_str!("released/main.tf"))
        .write("legacy/main.tf", "resource \"time_static\" \"this\" {}\n")
        .write("../init.log", include_str!("released/init.log"));
    sandbox
}

fn still_holds(now: &Value, released: &Value) -> bool {
    match (now, released) {
        (Value::Object(now), Value::Object(released)) => released.iter().all(|(key, value)| {
            let Some(current) = now.get(key) else {
                return false;
            };
            if PROSE.contains(&key.as_str()) {
                return std::mem::discriminant(current) == std::mem::discriminant(value);
            }
            still_holds(current, value)
        }),
        (Value::Array(now), Value::Array(released)) => released
            .iter()
            .all(|element| now.iter().any(|current| still_holds(current, element))),
        _ => now == released,
    }
}

#[test]
fn the_released_policy_means_what_it_meant() {
    let listing = project().tfguard("policy show").passes().stdout;
    for line in include_str!("released/policy-show.txt").lines() {
        assert!(listing.contains(line), "{line}\nis not in\n{listing}");
    }
}

#[test]
fn the_json_report_keeps_every_released_field() {
    let sandbox = project();
    for (command, released) in [
        ("check", include_str!("released/check.json")),
        ("explain ../init.log", include_str!("released/explain.json")),
        ("fix", include_str!("released/fix.json")),
    ] {
        let now = sandbox
            .tfguard(&format!("{command} --format json"))
            .fails()
            .json();
        assert_keeps(&now, released);
    }
}

#[track_caller]
pub fn assert_keeps(now: &Value, released: &str) {
    let released: Value = serde_json::from_str(released).unwrap();
    assert!(
        still_holds(now, &released),
        "{now:#}\nlacks something of\n{released:#}"
    );
}
