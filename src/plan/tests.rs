use serde_json::{Value, json};

use super::{AddressPattern, Difference, Plan};

/// A plan of `x.a`, whose code sets `name`, `tags` and `rule { port }`.
fn plan(actions: &[&str], before: Value, after: Value, more: Value) -> Plan {
    let mut change = json!({ "actions": actions, "before": before, "after": after });
    let mut instance = json!({ "address": "x.a", "mode": "managed", "type": "x", "name": "a" });
    for (key, value) in more.as_object().into_iter().flatten() {
        let is_of_change = ["after_unknown", "replace_paths", "importing"].contains(&key.as_str());
        let holder = if is_of_change {
            &mut change
        } else {
            &mut instance
        };
        holder[key] = value.clone();
    }
    instance["change"] = change;
    let expressions = json!({ "name": {}, "tags": { "references": [] }, "rule": [{ "port": {} }] });
    let module = json!({ "resources": [{ "address": "x.a", "expressions": expressions }] });
    let json =
        json!({ "resource_changes": [instance], "configuration": { "root_module": module } });
    Plan::from_json(json).unwrap()
}

fn at_rest() -> Plan {
    plan(&["no-op"], json!({}), json!({}), json!({}))
}

fn update(before: Value, after: Value) -> Plan {
    plan(&["update"], before, after, json!({}))
}

fn replace(before: Value, after: Value, paths: Value) -> Plan {
    plan(
        &["delete", "create"],
        before,
        after,
        json!({ "replace_paths": paths }),
    )
}

fn told(before: &Plan, after: &Plan) -> String {
    let changes = Difference::between(before, after).changes;
    let lines = changes
        .iter()
        .map(|it| format!("{:?} {} {:?}", it.weight, it.action.name(), it.paths));
    lines.collect::<Vec<_>>().join("; ").replace('"', "")
}

#[test]
fn each_action_has_its_weight() {
    for (actions, expected) in [
        (&["delete"][..], "Harm delete []"),
        (&["forget"], "Harm forget []"),
        (&["create", "delete"], "Harm replace []"),
        (&["create", "forget"], "Harm replace []"),
        (&["create"], "Harm replace []"),
        (&["no-op"], ""),
    ] {
        let after = plan(actions, json!({}), json!({}), json!({}));
        assert_eq!(told(&at_rest(), &after), expected);
        assert_eq!(told(&after, &after), "");
    }
    let created = plan(&["create"], json!(null), json!({}), json!({}));
    assert_eq!(told(&Plan::default(), &created), "NeedsConsent create []");
    let more = json!({ "address": "x.b", "previous_address": "x.a", "importing": {} });
    let moved = plan(&["no-op"], json!({}), json!({}), more);
    assert_eq!(
        told(&at_rest(), &moved),
        "Harmless move []; Harmless import []"
    );
}

#[test]
fn an_update_harms_only_a_value_that_the_state_holds() {
    for (stored, planned, expected) in [
        (
            json!({ "size": 1 }),
            json!({ "size": 2 }),
            "Harm update [size]",
        ),
        (
            json!({ "size": 1 }),
            json!({ "size": null }),
            "Harm update [size]",
        ),
        (
            json!({ "size": null }),
            json!({ "size": 2 }),
            "Harmless update [size]",
        ),
        (
            json!({ "tags": {} }),
            json!({ "tags": null }),
            "Harmless update [tags]",
        ),
        (
            json!({ "tags": {} }),
            json!({ "tags": { "secret": "" } }),
            "Harm update [tags]",
        ),
        (
            json!({ "list": [1, 2] }),
            json!({ "list": [2, 1] }),
            "Harm update [list]",
        ),
        (
            json!({ "rule": [] }),
            json!({ "rule": [{ "port": 1 }] }),
            "Harm update [rule]",
        ),
        (
            json!({ "rule": [{ "port": 1, "log": null }, { "port": 2, "log": null }] }),
            json!({ "rule": [{ "port": 2, "log": false }, { "port": 1, "log": true }] }),
            "Harmless update [rule.log]",
        ),
    ] {
        assert_eq!(told(&at_rest(), &update(stored, planned)), expected);
    }
}

#[test]
fn an_unknown_value_harms_unless_the_provider_computes_it_along_the_way() {
    let stored = json!({ "id": "1", "name": "a", "size": null });
    let with_unknown = |planned: Value, name: &str| {
        let more = json!({ "after_unknown": { name: true } });
        told(
            &at_rest(),
            &plan(&["update"], stored.clone(), planned, more),
        )
    };
    assert_eq!(
        with_unknown(json!({ "name": "a", "size": 1 }), "id"),
        "Harmless update [size]"
    );
    assert_eq!(
        with_unknown(json!({ "id": "1", "size": 1 }), "name"),
        "Harm update [name]"
    );
    assert_eq!(
        with_unknown(json!({ "name": "a" }), "id"),
        "Harm update [id]"
    );
}

#[test]
fn a_pending_edit_hides_nothing_beside_it() {
    let tags = |a: u8, b: u8| json!({ "tags": { "a": a, "b": b } });
    let pending = update(tags(1, 1), tags(2, 1));
    assert_eq!(
        told(&pending, &update(tags(1, 1), tags(2, 2))),
        "Harm update [tags]"
    );
    assert_eq!(
        told(
            &pending,
            &replace(tags(1, 1), tags(2, 1), json!([["name"]]))
        ),
        "Harm replace [name]"
    );
    assert_eq!(Difference::between(&pending, &at_rest()).dropped.len(), 1);
}

#[test]
fn a_pending_element_is_the_same_in_a_newer_schema() {
    let old = update(json!({ "rule": [] }), json!({ "rule": [{ "port": "1" }] }));
    let new = update(
        json!({ "rule": [] }),
        json!({ "rule": [{ "port": 1, "log": false }] }),
    );
    assert_eq!(told(&old, &new), "");
}

#[test]
fn a_second_plan_tells_the_clock_from_the_move() {
    let at = |time: u8| update(json!({ "name": 0 }), json!({ "name": time }));
    assert!(Difference::between(&at(1), &at(2)).is_in_doubt);
    assert!(!Difference::between_repeated(&at(1), &at(2), &at(3)).blocks());
    assert!(Difference::between_repeated(&at(1), &at(2), &at(2)).blocks());
}

#[test]
fn a_replacement_for_the_path_of_a_copy_hides_no_other() {
    let in_copy = |name: &str, paths: Value| {
        replace(json!({ "name": "/repo" }), json!({ "name": name }), paths)
            .without_path_prefix("/copy")
    };
    let (one, two) = (json!([["name"]]), json!([["name"], ["size"]]));
    let for_the_path = in_copy("/copy/repo", one.clone());
    assert_eq!(told(&for_the_path, &for_the_path), "");
    assert_eq!(
        told(&for_the_path, &in_copy("/copy/repo", two.clone())),
        "Harm replace [size]"
    );
    assert_eq!(told(&in_copy("edited", one), &in_copy("edited", two)), "");
}

#[test]
fn no_value_is_in_what_can_be_printed() {
    let paths = json!([["tags", "hunter2"], ["rule", 0, "port"]]);
    let after = replace(
        json!({ "name": "hunter2" }),
        json!({ "name": "hunter2" }),
        paths,
    );
    assert_eq!(after.destroyed()[0].paths, ["rule.port", "tags"]);
    assert!(!format!("{:?} {:?}", after.instances[0].stored, after.changes()).contains("hunter2"));
}

#[test]
fn a_pattern_matches_as_a_target_does() {
    let address = r#"module.a["x.y"].b.c[0]"#;
    let matches = |text: &str| text.parse::<AddressPattern>().unwrap().matches(address);
    for text in [
        address,
        "module.a",
        "module.a.b.c",
        "*.b.*",
        r#"module.a["x.y"]"#,
        "*",
    ] {
        assert!(matches(text), "{text}");
    }
    for text in [
        "b.c",
        "module.a.b.cd",
        r#"module.a["x"]"#,
        r#"module.a["x.y"].b.c[1]"#,
    ] {
        assert!(!matches(text), "{text}");
    }
    assert!("".parse::<AddressPattern>().is_err());
}
