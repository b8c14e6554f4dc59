//! Leftovers of 0.11, module boundaries and helm values: break, follow the advice, pass. And a look-alike for each.

use crate::sandbox::projects::{call, requiring};
use crate::sandbox::{Sandbox, on_each_tool};

#[test]
fn every_quoted_reference_is_named_not_only_the_one_that_failed() {
    on_each_tool(|sandbox| {
        let root = r#"variable "labels" {
  description = "var.region"
  default     = { stage = "dev" }
}
variable "region" {
  default = "north"
}
module "app" {
  source = "./app"
  labels = "var.labels"
  region = "var.region"
  host   = "var.example.com"
}
"#;
        let module = "variable \"labels\" {\n  type = map(string)\n}\nvariable \"region\" {}\nvariable \"host\" {}\n";
        let plan = sandbox
            .write("main.tf", root)
            .write("app/main.tf", module)
            .init()
            .tfguard("plan")
            .fails();
        let plan = plan
            .says("at main.tf:10, write var.labels without quotes")
            .says("at main.tf:11, write var.region");
        plan.never_says("main.tf:2").never_says("main.tf:12");
        sandbox
            .replace("main.tf", "\"var.labels\"", "\"dev\"")
            .tfguard("plan")
            .fails()
            .never_says("do:");
        sandbox
            .write("main.tf", root)
            .tfguard("heal --yes -- plan")
            .passes();
        assert_eq!(
            sandbox.read("main.tf"),
            root.replace("\"var.labels\"", "var.labels")
                .replace("n = \"var.region\"\n  h", "n = var.region\n  h")
        );
    });
}

#[test]
fn a_providers_complaint_is_traced_back_through_a_variable() {
    on_each_tool(|sandbox| {
        let module = "variable \"start\" {}\nresource \"time_offset\" \"end\" {\n  base_rfc3339 = var.start\n  offset_days = 1\n}\n";
        let root = "locals {\n  start = \"2027-01-01T00:00:00Z\"\n}\nmodule \"m\" {\n  source = \"./m\"\n  start = \"local.start\"\n}\n";
        sandbox
            .write("versions.tf", requiring(&[("hashicorp/time", "~> 0.13.1")]))
            .write("m/main.tf", module);
        sandbox
            .write("main.tf", root)
            .init()
            .tfguard("plan")
            .fails()
            .says("at main.tf:6, write local.start without quotes");
        sandbox
            .replace("main.tf", "\"local.start\"", "local.start")
            .tfguard("plan")
            .passes()
            .says_nothing();
        sandbox
            .replace("main.tf", "2027-01-01T", "soon")
            .tfguard("plan")
            .fails()
            .says_nothing();
    });
}

#[test]
fn quoted_types() {
    on_each_tool(|sandbox| {
        sandbox.write(
            "main.tf",
            "variable \"zones\" {\n  type    = \"list\"\n  default = []\n}\n",
        );
        sandbox
            .tfguard("init")
            .fails()
            .says("at main.tf:2, write list(any) without quotes");
        sandbox
            .replace("main.tf", "\"list\"", "list(any)")
            .tfguard("plan")
            .passes()
            .says_nothing();
        sandbox
            .replace("main.tf", "list(any)", "lst(any)")
            .tfguard("plan")
            .fails()
            .says_nothing();
    });
}

#[test]
fn list_and_map_calls() {
    on_each_tool(|sandbox| {
        sandbox.write(
            "main.tf",
            "output \"a\" {\n  value = map(\"zones\", list(\"north\", \"south\"))\n}\n",
        );
        sandbox
            .tfguard("plan")
            .fails()
            .says("at main.tf:2, write it as tomap(");
        sandbox.tfguard("heal --yes").passes();
        assert!(
            sandbox
                .read("main.tf")
                .contains(r#"tomap({ "zones" = tolist(["north", "south"]) })"#)
        );
        sandbox
            .replace("main.tf", "tolist", "to_list")
            .tfguard("plan")
            .fails()
            .says_nothing();
    });
}

fn write_clock(sandbox: &Sandbox) -> &Sandbox {
    let clock = "resource \"terraform_data\" \"start\" {}\noutput \"start_id\" {\n  value = terraform_data.start.id\n}\n";
    sandbox
        .write("clock/main.tf", clock)
        .write("main.tf", call("clock", "./clock"))
}

#[test]
fn a_reference_to_a_modules_inner_resource() {
    on_each_tool(|sandbox| {
        write_clock(&sandbox)
            .write(
                "out.tf",
                "output \"a\" {\n  value = module.clock.terraform_data.start.id\n}\n",
            )
            .init();
        sandbox
            .tfguard("plan")
            .fails()
            .says("at out.tf:2, write module.clock.start_id");
        sandbox
            .replace("out.tf", "start.id", "start.output")
            .tfguard("plan")
            .fails()
            .says("add output \"start_output\"");
        sandbox
            .replace("out.tf", "terraform_data.start.output", "start_id")
            .tfguard("plan")
            .passes()
            .says_nothing();
        sandbox
            .replace("out.tf", "start_id", "strat_id")
            .tfguard("plan")
            .fails()
            .says_nothing();
    });
}

#[test]
fn a_reference_to_a_sibling() {
    on_each_tool(|sandbox| {
        write_clock(&sandbox).write("app.tf", call("app", "./app"));
        let plan = sandbox
            .write(
                "app/main.tf",
                "output \"a\" {\n  value = module.clock.start_id\n}\n",
            )
            .init()
            .tfguard("plan")
            .fails();
        plan.says("add variable \"start_id\" {} to app, then pass start_id = module.clock.start_id at app.tf:1");
        sandbox.write(
            "app/main.tf",
            "variable \"start_id\" {}\noutput \"a\" {\n  value = var.start_id\n}\n",
        );
        sandbox
            .replace("app.tf", "}", "  start_id = module.clock.start_id\n}")
            .tfguard("plan")
            .passes()
            .says_nothing();
        sandbox
            .replace("app/main.tf", "var.start_id", "module.nowhere.id")
            .tfguard("plan")
            .fails()
            .says_nothing();
    });
}

fn write_release<'a>(sandbox: &'a Sandbox, kind: &str, value: &str) -> &'a Sandbox {
    sandbox.write_chart("chart", "data:\n{{- range .Values.ingress.hosts }}\n  {{ . }}: \"on\"\n{{- end }}\n  peers: {{ .Values.peers | quote }}\n");
    let (name, value) = value.split_once('=').unwrap();
    let set = format!("  {kind} {{\n    name  = \"{name}\"\n    value = \"{value}\"\n  }}\n");
    sandbox
        .write("chart/values.yaml", "ingress: {}\n")
        .write("versions.tf", requiring(&[("hashicorp/helm", "~> 2.12")]));
    sandbox
        .write(
            "main.tf",
            format!(
                "data \"helm_template\" \"a\" {{\n  name  = \"a\"\n  chart = \"./chart\"\n{set}}}\n"
            ),
        )
        .init()
}

#[test]
fn a_helm_string_where_the_chart_wants_a_list() {
    on_each_tool(|sandbox| {
        write_release(&sandbox, "set", "ingress.hosts=web")
            .tfguard("plan")
            .fails()
            .says("at main.tf:6, write value = \"{web}\"");
        sandbox
            .replace("main.tf", "\"web\"", "\"{web}\"")
            .tfguard("plan")
            .passes()
            .says_nothing();
        sandbox
            .write("chart/values.yaml", "ingress:\n  hosts: web\n")
            .replace("main.tf", "ingress.hosts", "other");
        sandbox.tfguard("plan").fails().says_nothing();
    });
}

#[test]
fn a_helm_value_with_a_comma() {
    on_each_tool(|sandbox| {
        write_release(&sandbox, "set", "peers=a,b")
            .tfguard("plan")
            .fails()
            .says(r#"at main.tf:6, write value = "a\\,b""#);
        sandbox
            .explained_elsewhere("plan")
            .says("the helm value peers holds a comma");
        sandbox
            .replace("main.tf", "a,b", r"a\\,b")
            .tfguard("plan")
            .passes()
            .says_nothing();
        sandbox
            .replace("main.tf", "./chart", "./no-chart")
            .tfguard("plan")
            .fails()
            .says_nothing();
    });
}

#[test]
fn a_sensitive_helm_value_is_never_repeated() {
    let mut sandbox = Sandbox::default();
    sandbox.set("TFGUARD_REPORT", "../report.json");
    write_release(&sandbox, "set_sensitive", "peers=hunter2,swordfish");
    let plan = sandbox
        .tfguard("plan")
        .fails()
        .says("the helm value peers (main.tf:6) holds a comma");
    let written = plan.own() + &sandbox.read("../report.json") + &sandbox.explained("plan").own();
    assert!(
        !written.contains("hunter2") && !written.contains("swordfish"),
        "{written}"
    );
}

#[test]
fn helm_3_values_at_plan_and_in_an_apply_log() {
    let sandbox = Sandbox::default();
    let body = "\"a\" {\n  name  = \"a\"\n  chart = \"./chart\"\n  set = [\n    { name = \"ingress.hosts\", value = var.host },\n    { name = \"peers\", value = \"a,b\" },\n  ]\n}\nvariable \"host\" {\n  default = \"web\"\n}\n";
    write_release(&sandbox, "set", "a=b")
        .write("versions.tf", requiring(&[("hashicorp/helm", "~> 3.0")]));
    sandbox
        .write("main.tf", format!("resource \"helm_release\" {body}"))
        .terraform("init -upgrade")
        .passes();
    sandbox
        .explained("apply -auto-approve")
        .says(r#"at main.tf:6, write value = "a\\,b""#);
    sandbox
        .write("main.tf", format!("data \"helm_template\" {body}"))
        .tfguard("plan")
        .fails()
        .says("peers (main.tf:6)");
    sandbox
        .tfguard("heal --yes -- plan")
        .passes()
        .prints("value = \"{${var.host}}\"");
}
