//! Each rule: what it finds, what it leaves alone, and what its fix writes.

use crate::sandbox::projects::{PET, RANDOM, TEMPLATE_CODE, call, requiring};
use crate::sandbox::{LOCK, Sandbox};

struct Case(Sandbox, &'static str);

fn case(rule: &'static str, files: &[(&str, &str)]) -> Case {
    let sandbox = Sandbox::default();
    let names = sandbox.tfguard("rules").stdout;
    let level = |name| {
        format!(
            "rule \"{name}\" {{ level = \"{}\" }}\n",
            if name == rule { "error" } else { "off" }
        )
    };
    sandbox.write(
        ".tfguard.hcl",
        names
            .lines()
            .map(|line| level(line.split(' ').next().unwrap()))
            .collect::<String>(),
    );
    for (name, text) in files {
        sandbox.write(name, text);
    }
    Case(sandbox, rule)
}

impl Case {
    #[track_caller]
    fn finds(self, places: &[&str]) -> Self {
        let place = |finding: &serde_json::Value| {
            format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"])
        };
        assert_eq!(
            self.0.findings().iter().map(place).collect::<Vec<_>>(),
            places,
            "{}",
            self.1
        );
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        self.0.tfguard("check").fails().prints(text);
        self
    }

    /// Only this file changes, the result is formatted, and a second run finds nothing.
    #[track_caller]
    fn fixes(self, flags: &str, name: &str, expected: &str) {
        let (sandbox, mut files) = (&self.0, self.0.files());
        if flags == "--unsafe" {
            sandbox.tfguard("fix").fails();
            assert_eq!(sandbox.files(), files);
        }
        sandbox.tfguard(&format!("fix {flags}")).passes();
        files.insert(sandbox.path(name), expected.into());
        assert_eq!(sandbox.files(), files);
        sandbox.terraform("fmt -check -recursive -diff").passes();
        sandbox.tfguard("fix --unsafe").passes().says_nothing();
    }

    #[track_caller]
    fn has_no_fix(self) {
        let files = self.0.files();
        self.0.tfguard("fix --unsafe").fails();
        assert_eq!(self.0.files(), files);
    }
}

fn lock(provider: &str, version: &str) -> String {
    format!("provider \"registry.terraform.io/{provider}\" {{\n  version = \"{version}\"\n}}\n")
}

fn pet_under(version: &str) -> String {
    requiring(&[(RANDOM, version)]) + PET
}

#[test]
fn unpinned_provider() {
    let rule = "unpinned-provider";
    let files = [
        ("main.tf", &*call("a", "./a")),
        ("a/main.tf", &pet_under(">= 3.0")),
        (LOCK, &lock(RANDOM, "3.6.3")),
    ];
    case(rule, &files).finds(&["main.tf:1"]).fixes(
        "",
        "versions.tf",
        &requiring(&[(RANDOM, "~> 3.6")]),
    );
    case(rule, &[("main.tf", PET)])
        .finds(&["main.tf:1"])
        .has_no_fix();
    case(rule, &[("main.tf", PET)]).fixes(
        "--resolve",
        "versions.tf",
        &requiring(&[(RANDOM, "~> 3.7")]),
    );
    case(
        rule,
        &[
            (
                "main.tf",
                "provider \"random\" {\n  version = \"~> 3.0\"\n}\n",
            ),
            ("t.tf", TEMPLATE_CODE),
        ],
    )
    .finds(&[]);
}

#[test]
fn undeclared_provider() {
    let rule = "undeclared-provider";
    case(rule, &[("modules/a/main.tf", PET)]).finds(&["modules/a/main.tf:1"]);
    case(
        rule,
        &[("modules/a/main.tf", "resource \"acme_pet\" \"this\" {}\n")],
    )
    .has_no_fix();
    let files = [
        ("main.tf", &*(pet_under("~> 3.6") + &call("a", "./a"))),
        ("a/main.tf", PET),
    ];
    case(rule, &files).fixes("", "a/versions.tf", &requiring(&[(RANDOM, ">= 2.1")]));
    case(
        rule,
        &[
            ("modules/a/main.tf", &call("b", "./b")),
            ("modules/a/b/main.tf", &pet_under(">= 3.0")),
        ],
    )
    .finds(&[]);
}

#[test]
fn unused_provider() {
    let (rule, entries) = (
        "unused-provider",
        requiring(&[("hashicorp/null", "~> 3.2"), (RANDOM, "~> 3.6")]),
    );
    case(rule, &[("main.tf", &(entries.clone() + PET))])
        .finds(&["main.tf:3"])
        .fixes("--unsafe", "main.tf", &pet_under("~> 3.6"));
    let below = [
        ("main.tf", &*(entries.clone() + PET + &call("a", "./a"))),
        ("a/main.tf", "provider \"null\" {}\n"),
    ];
    case(rule, &below).finds(&[]);
    case(
        rule,
        &[(
            "main.tf",
            &(entries.clone() + &call("unread", "acme/x/aws")),
        )],
    )
    .finds(&[]);
    case(
        rule,
        &[(
            "main.tf",
            &(entries + PET + "locals {\n  a = provider::null::f()\n}\n"),
        )],
    )
    .finds(&[]);
}

#[test]
fn unbounded_provider() {
    let rule = "unbounded-provider";
    let files = [
        ("main.tf", &*pet_under(">= 3.1")),
        (LOCK, &lock(RANDOM, "3.6.3")),
    ];
    case(rule, &files).finds(&["main.tf:5"]).fixes(
        "--unsafe",
        "main.tf",
        &pet_under(">= 3.1, < 4.0"),
    );
    case(
        rule,
        &[
            ("main.tf", &(pet_under(">= 3.1") + &call("a", "./a"))),
            ("a/main.tf", &pet_under("< 4")),
        ],
    )
    .finds(&[]);
    case(rule, &[("modules/a/main.tf", &pet_under(">= 3.1"))]).finds(&[]);
}

#[test]
fn missing_source() {
    let (rule, root) = (
        "missing-source",
        requiring(&[("acme/random", "~> 1.0")]) + &call("a", "./a"),
    );
    let found = case(rule, &[("main.tf", &root), ("a/main.tf", PET)]).finds(&["a/main.tf:1"]);
    found.fixes(
        "--unsafe",
        "a/versions.tf",
        &requiring(&[("acme/random", "")]),
    );
    case(rule, &[("main.tf", &root), ("a/main.tf", &pet_under(""))]).finds(&[]);
}

#[test]
fn conflicting_constraints() {
    let (rule, root) = (
        "conflicting-constraints",
        pet_under("~> 3.6") + &call("a", "./a") + &call("b", "./b"),
    );
    let files = |version| {
        case(
            rule,
            &[
                ("main.tf", &root),
                ("a/main.tf", &pet_under(">= 2.0")),
                ("b/main.tf", &pet_under(version)),
            ],
        )
    };
    let found = files("~> 2.3").finds(&["main.tf:5"]);
    found
        .says("fits: the root module asks for \"~> 3.6\" (main.tf:5); module.b asks for \"~> 2.3\" (b/main.tf:5)")
        .has_no_fix();
    files("!= 3.6").finds(&[]);
}

#[test]
fn lock_mismatch() {
    let locking = |provider, version| {
        case(
            "lock-mismatch",
            &[
                ("main.tf", &pet_under("~> 3.6")),
                (LOCK, &lock(provider, version)),
            ],
        )
    };
    locking(RANDOM, "3.5.1")
        .finds(&[".terraform.lock.hcl:1"])
        .has_no_fix();
    locking("hashicorp/null", "3.2.4").finds(&["main.tf:3"]);
    locking(RANDOM, "3.7.2").finds(&[]);
}

#[test]
fn missing_lock_file() {
    case(
        "missing-lock-file",
        &[
            ("main.tf", PET),
            ("modules/a/main.tf", PET),
            ("bare/main.tf", "locals {}\n"),
        ],
    )
    .finds(&["main.tf:1"]);
    case("missing-lock-file", &[("main.tf", PET), (LOCK, "")]).finds(&[]);
}

#[test]
fn outside_allowed_versions() {
    let files = [
        ("main.tf", &*pet_under(">= 3.1")),
        (LOCK, &lock(RANDOM, "3.6.3")),
        ("modules/a/main.tf", &pet_under(">= 2.0")),
    ];
    let mut allowing = case("outside-allowed-versions", &files);
    allowing.0.set("TFGUARD_POLICY", "../org.hcl").write(
        "../org.hcl",
        "provider \"*/random\" { allow = \">= 3.0, < 4.0\" }",
    );
    allowing
        .finds(&["main.tf:5"])
        .fixes("", "main.tf", &pet_under(">= 3.1, < 4.0"));
}

#[test]
fn archived_provider() {
    let converted = "locals {\n  motd = templatefile(\"${path.module}/motd.tpl\", { team = \"platform\" })\n}\n\noutput \"motd\" {\n  value = local.motd\n}\n";
    case("archived-provider", &[("main.tf", TEMPLATE_CODE)])
        .finds(&["main.tf:1"])
        .fixes("--unsafe", "main.tf", converted);
    case(
        "archived-provider",
        &[("main.tf", &TEMPLATE_CODE.replace(".rendered", ".id"))],
    )
    .has_no_fix();
    let own_input = TEMPLATE_CODE.replace("\"platform\"", "data.template_file.motd.rendered");
    case("archived-provider", &[("main.tf", &own_input)]).has_no_fix();
    case(
        "archived-provider",
        &[(
            "main.tf",
            &(requiring(&[("acme/template", "")]) + TEMPLATE_CODE),
        )],
    )
    .finds(&[]);
}

#[test]
fn a_converted_template_renders_the_same_text() {
    let sandbox = Sandbox::default();
    let counted = TEMPLATE_CODE
        .replace("  vars ", "  count    = 2\n  vars ")
        .replace("\"platform\"", "\"team-${count.index}\"");
    sandbox
        .write("main.tf", counted.replace(".rendered", "[*].rendered"))
        .write("motd.tpl", "Run by ${team}")
        .apply();
    let before = sandbox.terraform("output -json motd").stdout;
    sandbox
        .tfguard("fix --unsafe")
        .passes()
        .says("templatefile()");
    assert_eq!(
        sandbox
            .apply()
            .terraform("output -json motd")
            .prints("team-1")
            .stdout,
        before
    );
}

#[test]
fn moved_provider() {
    let found = case(
        "moved-provider",
        &[("main.tf", "resource \"github_team\" \"a\" {}\n")],
    )
    .finds(&["main.tf:1"]);
    found.fixes(
        "--unsafe",
        "versions.tf",
        &requiring(&[("integrations/github", "")]),
    );
}

#[test]
fn legacy_provider_version() {
    let (rule, block) = (
        "legacy-provider-version",
        "\nprovider \"random\" {\n  alias   = \"b\"\n  version = \"~> 3.6\"\n}\n",
    );
    let moved = requiring(&[(RANDOM, "~> 3.6")]) + "\nprovider \"random\" {\n  alias = \"b\"\n}\n";
    case(rule, &[("main.tf", &(requiring(&[(RANDOM, "")]) + block))])
        .finds(&["main.tf:11"])
        .fixes("", "main.tf", &moved);
    case(
        rule,
        &[
            ("main.tf", block),
            ("override.tf", "provider \"random\" {\n  alias = \"b\"\n}\n"),
        ],
    )
    .has_no_fix();
}

#[test]
fn unpinned_module() {
    let git = |rest| format!("git::https://example.com/m.git{rest}");
    let loose = [
        "acme/vpc/aws".into(),
        git(""),
        git("?ref=main"),
        git("?ref=feature/1-x"),
        "github.com/acme/m//x".into(),
    ];
    let fixed = [
        "./a".into(),
        git("?ref=v1.2.0"),
        git("//sub?depth=1&ref=vpc-2.0"),
        git("?ref=0a1b2c3"),
        "https://example.com/m.zip".into(),
    ];
    let calls: String = loose
        .iter()
        .chain(&fixed)
        .enumerate()
        .map(|(index, source)| call(&format!("m{index}"), source))
        .collect();
    let again = call("first", &loose[0]) + &call("second", &loose[0]);
    case("unpinned-module", &[("main.tf", &again)])
        .finds(&["main.tf:2"])
        .says("is called so at main.tf:5");
    let versioned = "module \"v\" {\n  source  = \"acme/vpc/aws\"\n  version = \"~> 1.0\"\n}\n";
    case("unpinned-module", &[("main.tf", &(calls + versioned))]).finds(&[
        "main.tf:2",
        "main.tf:5",
        "main.tf:8",
        "main.tf:11",
        "main.tf:14",
    ]);
}

#[test]
fn unpinned_terraform() {
    let pinned = "terraform {\n  required_version = \"~> 1.9\"\n}\n";
    case(
        "unpinned-terraform",
        &[
            ("main.tf", PET),
            ("a/main.tf", pinned),
            ("modules/b/main.tf", PET),
        ],
    )
    .finds(&["main.tf:1"]);
}

#[test]
fn incompatible_major() {
    let rule = "incompatible-major";
    let eip = |version| {
        requiring(&[("hashicorp/aws", version)])
            + "resource \"aws_eip\" \"nat\" {\n  vpc = true\n}\n"
    };
    let found = case(rule, &[("main.tf", &eip(">= 5.0"))])
        .finds(&["main.tf:10"])
        .says("`aws_eip.vpc`, which aws 6 removed");
    found
        .says("domain = \"vpc\"")
        .fixes("", "main.tf", &eip(">= 5.0, < 6.0"));
    case(
        rule,
        &[
            ("main.tf", &eip(">= 5.0")),
            (LOCK, &lock("hashicorp/aws", "6.2.0")),
        ],
    )
    .says("holds hashicorp/aws 6.2.0");
    case(rule, &[("modules/a/main.tf", &eip(">= 5.0"))]).has_no_fix();
    for version in ["~> 5.0", ">= 99.0"] {
        case(rule, &[("main.tf", &eip(version))]).finds(&[]);
    }
}

#[test]
fn old_code_of_the_big_providers_is_pinned_to_the_major_that_runs_it() {
    let samples = [
        (
            "aws",
            "resource \"aws_db_security_group\" \"a\" {}\n",
            "~> 4.0",
        ),
        (
            "azurerm",
            "resource \"azurerm_sql_server\" \"a\" {}\n",
            "~> 3.0",
        ),
        (
            "google",
            "resource \"google_game_services_realm\" \"a\" {}\n",
            "~> 4.0",
        ),
    ];
    for (name, code, pin) in samples {
        case("unpinned-provider", &[("main.tf", code)]).fixes(
            "",
            "versions.tf",
            &requiring(&[(&format!("hashicorp/{name}"), pin)]),
        );
    }
}

#[test]
fn quoted_reference() {
    let code = |value| {
        format!(
            "variable \"a\" {{\n  description = \"var.a\"\n}}\n\nresource \"random_pet\" \"b\" {{\n  prefix     = {value}\n  keepers    = {{ \"var.a\" = \"var.unknown\" }}\n  depends_on = [\"random_pet.c\"]\n}}\n\nresource \"random_pet\" \"c\" {{}}\n"
        )
    };
    case("quoted-reference", &[("main.tf", &code("\"var.a\""))])
        .finds(&["main.tf:6"])
        .fixes("--unsafe", "main.tf", &code("var.a"));
}

#[test]
fn quoted_type() {
    let code = |kind| format!("variable \"a\" {{\n  type = {kind}\n}}\n");
    case("quoted-type", &[("main.tf", &code("\"map\""))])
        .finds(&["main.tf:2"])
        .fixes("", "main.tf", &code("map(any)"));
    case(
        "quoted-type",
        &[("main.tf.json", r#"{"variable": {"a": {"type": "string"}}}"#)],
    )
    .finds(&[]);
}

#[test]
fn legacy_collection_call() {
    let code = |value| {
        format!(
            "variable \"a\" {{\n  type = list(map(string))\n}}\n\nlocals {{\n  b = {value} # list(1)\n}}\n"
        )
    };
    let found = case(
        "legacy-collection-call",
        &[("main.tf", &code("map(var.a, list(), \"k\", \"map(1)\")"))],
    );
    found.finds(&["main.tf:6", "main.tf:6"]).fixes(
        "",
        "main.tf",
        &code("tomap({ (var.a) = tolist([]), \"k\" = \"map(1)\" })"),
    );
}

#[test]
fn module_boundary() {
    let code =
        |value| call("a", "./a") + &format!("\noutput \"b\" {{\n  value = module.a.{value}\n}}\n");
    let module = PET.to_owned() + "\noutput \"name\" {\n  value = random_pet.this.id\n}\n";
    let found = case(
        "module-boundary",
        &[
            ("main.tf", &code("random_pet.this.id")),
            ("a/main.tf", &module),
        ],
    );
    found
        .finds(&["main.tf:6"])
        .fixes("--unsafe", "main.tf", &code("name"));
}

#[test]
fn unreadable_file() {
    let files = [
        ("a.tf", "\nlocals {\n"),
        ("b.tf.json", "{\n  \"a\": \n}"),
        ("c.tf", &*requiring(&[(RANDOM, "^3")])),
        (LOCK, "x"),
    ];
    case("unreadable-file", &files)
        .finds(&[".terraform.lock.hcl:1", "a.tf:2", "b.tf.json:3", "c.tf:5"])
        .has_no_fix();
}

#[test]
fn a_misspelt_rules_page_names_the_nearest() {
    Sandbox::default()
        .tfguard("rules unused-provder")
        .exits(2)
        .says("did you mean \"unused-provider\"?");
}
