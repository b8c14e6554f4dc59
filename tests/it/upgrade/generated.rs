//! Seeded helm 2 code plans the same values on the real helm 2 and, once rewritten, on helm 3.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{HELM, write_helm_root};
use crate::sandbox::Sandbox;

const RELEASES_PER_FILE: usize = 12;

const VARIABLES: &str = r#"variable "map" { default = {} }
variable "list" { default = [] }
variable "on" { default = false }
variable "names" {
  type    = set(string)
  default = []
}
variable "secrets" {
  default   = {}
  sensitive = true
}
variable "renderer" { default = null }
"#;

const FULL_INPUTS: &str = r#"map = { team = "web", "a.b" = 1 }
list = [{ name = "port", value = 80 }, { name = "tag", value = "007", type = "string" }]
on = true
names = ["z", "a"]
secrets = { token = "s3" }
renderer = { path = "cat" }
"#;

/// A collection, with a name and a value for its elements. `@` stands for the iterator.
const LOOPS: [(&str, &str, &str); 9] = [
    ("var.map", "${@.key}", "@.value"),
    ("var.secrets", "${@.key}", "@.value"),
    ("var.names", "${@.value}", "upper(@.key)"),
    ("var.list", "${@.key}.${@.value.name}", "@.value[\"value\"]"),
    ("var.on ? [1] : []", "on", "\"set.value\""),
    ("var.on ? var.map : {}", "${@[\"key\"]}", "jsonencode(@)"),
    (
        "range(2)",
        "${@.key}",
        "join(\"-\", [for value in [1, 2] : \"${value}${@.value}\"])",
    ),
    (
        "var.map",
        "${@.key}",
        "\"%{for key in [\"k\"]}${key}${@.key}%{endfor}\"",
    ),
    (
        "{\nfor k, v in var.map :\nk => v if v != 1\n}",
        "${@.key}",
        "<<-EOT\n  is ${@.value}\n  EOT",
    ),
];

const VALUES: [&str; 7] = [
    "2",
    "true",
    "\"} # no comment\"",
    "var.on ? \"yes\" : \"no\"",
    "\"$${kept} ü\"",
    "<<EOT\n  two\nlines ${length(var.list)}\nEOT",
    "format(\n\"%s\",\n\"call\",\n)",
];

struct Generator {
    state: u64,
    /// Makes each name and comment unique.
    count: usize,
    comments: Vec<String>,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn unique(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    /// Ends a line, now and then with a comment.
    fn line_end(&mut self) -> String {
        let form = self.pick(&[" # ?\n", " // ?\n", " /* ? */\n", "\n# ?\n", "\n\n# ?\n\n"]);
        if self.below(4) > 0 {
            return self.pick(&["\n", "\n", "\n\n"]).into();
        }
        let comment = format!("заметка {}.", self.unique());
        self.comments.push(comment.clone());
        form.replace('?', &comment)
    }

    fn body(&mut self, kind: &str, name: &str, value: &str) -> String {
        let mut body = format!("{{{}", self.line_end());
        body += &format!("name = \"n{}.{name}\"{}", self.unique(), self.line_end());
        if kind == "set_list" {
            return body + &format!("value = [\"b\", {value}\n]\n}}");
        }
        body += &format!("value = {value}\n");
        body += self.pick(&[
            "",
            "",
            "type = \"string\"\n",
            "type = var.on ? \"auto\" : null\n",
        ]);
        body + "}"
    }

    fn setting(&mut self) -> String {
        let kind = self.pick(&["set", "set", "set_sensitive", "set_list"]);
        if self.below(2) == 0 {
            let value = self.pick(&VALUES);
            return format!("{kind} {}", self.body(kind, "plain", value));
        }
        let (collection, name, value) = self.pick(&LOOPS);
        let iterator = self.pick(&[kind, kind, "item", "each", "key", "value"]);
        let mut block = format!("dynamic \"{kind}\" {{{}", self.line_end());
        if iterator != kind {
            block += &format!("iterator = {iterator}\n");
        }
        // The inner loops of these values would hide such an iterator.
        let hides_it = value.contains(&format!("for {iterator} "));
        let value = if hides_it { "@.key" } else { value };
        let content = self.body(kind, name, value).replace('@', iterator);
        block
            + &format!(
                "for_each = {collection}{}content {content}\n}}",
                self.line_end()
            )
    }

    fn release(&mut self) -> String {
        let mut items = vec![
            "name = \"app\"".to_owned(),
            "chart = \"./chart\"".to_owned(),
        ];
        items.push(
            self.pick(&["wait = false", "count = 2", "for_each = var.names"])
                .into(),
        );
        items.push(self.pick(&[
            "timeout = 10",
            "postrender { binary_path = \"cat\" }",
            "dynamic \"postrender\" {\nfor_each = var.renderer[*]\ncontent {\nbinary_path = postrender.value.path\n}\n}",
            "dynamic \"postrender\" {\nfor_each = var.renderer == null ? [] : [var.renderer]\ncontent {\nbinary_path = postrender.value.path\nargs = [\"-\"]\n}\n}",
        ]).into());
        for _ in 0..self.below(7) {
            let position = self.below(items.len() + 1);
            items.insert(position, self.setting());
        }
        let mut code = format!("resource \"helm_release\" \"r{}\" {{\n", self.unique());
        for item in items {
            code += &(item + &self.line_end());
        }
        code + "}\n\n"
    }
}

/// What each release is given, whatever the order, and whether as blocks or as arguments.
fn planned(sandbox: &Sandbox, flags: &str) -> BTreeMap<String, Vec<String>> {
    sandbox
        .terraform(&format!("plan -out ../plan {flags}"))
        .passes();
    let plan = sandbox.terraform("show -json ../plan").json();
    let says_something =
        |value: &Value| !value.is_null() && value != "" && *value != Value::Array(Vec::new());
    let mut planned = BTreeMap::new();
    for change in plan["resource_changes"].as_array().unwrap() {
        for key in ["set", "set_list", "set_sensitive", "postrender"] {
            let given = &change["change"]["after"][key];
            let elements = given.as_array().cloned().unwrap_or(vec![given.clone()]);
            let mut texts = Vec::new();
            for object in elements.iter().filter_map(Value::as_object) {
                let members = object.iter().filter(|(_, value)| says_something(value));
                texts.push(format!("{:?}", BTreeMap::from_iter(members)));
            }
            texts.sort();
            planned.insert(format!("{}.{key}", change["address"]), texts);
        }
    }
    planned
}

/// `TFGUARD_TEST_SEED` tries another seed.
#[test]
fn generated_code_plans_the_same_on_both_majors() {
    let seed = std::env::var("TFGUARD_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator {
        state: seed,
        count: 0,
        comments: Vec::new(),
    };
    let mut file = || String::from_iter((0..RELEASES_PER_FILE).map(|_| generator.release()));
    let sandbox = Sandbox::default();
    sandbox
        .write_chart("chart", "")
        .write("../full.tfvars", FULL_INPUTS);
    sandbox.write("tidy.tf", file()).write("more.tf", file());
    sandbox.terraform("fmt").passes();
    sandbox.write("untidy.tf", file());
    sandbox.write(
        "windows.tf",
        format!("\u{feff}{}", file().replace('\n', "\r\n")),
    );
    write_helm_root(&sandbox, ".", VARIABLES);
    let inputs = ["", "-var-file ../full.tfvars"];
    let before = inputs.map(|flags| planned(&sandbox, flags));
    assert!(before[1].values().map(Vec::len).sum::<usize>() > 100);

    sandbox
        .tfguard("upgrade helm --to 3 --yes")
        .passes()
        .prints("both releases plan the same");
    sandbox.init();
    assert_eq!(sandbox.locked(HELM), "3.0.2");
    for (flags, before) in inputs.iter().zip(before) {
        let after = planned(&sandbox, flags);
        assert_eq!(after.len(), before.len());
        for (path, values) in before {
            assert_eq!(after[&path], values, "{path} with seed {seed}");
        }
    }
    sandbox
        .terraform("fmt -check -diff tidy.tf more.tf")
        .passes();
    let windows = sandbox.read("windows.tf");
    assert_eq!(
        windows.matches('\n').count(),
        windows.matches("\r\n").count()
    );
    let all: String = sandbox.files().into_values().collect();
    for comment in &generator.comments {
        assert_eq!(
            all.matches(comment).count(),
            1,
            "{comment} with seed {seed}"
        );
    }
}
