//! Terraform 1.10 removed the s3 backend's flat role arguments.

use std::sync::{Arc, Mutex};

use tiny_http::{Method, Response, Server};

use super::assert_found;
use crate::sandbox::{Sandbox, Tool};

const CREDENTIALS: &str = "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>a</AccessKeyId>\
    <SecretAccessKey>b</SecretAccessKey><SessionToken>c</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>\
    </Credentials></AssumeRoleResult></AssumeRoleResponse>";
const IDENTITY: &str = "<GetCallerIdentityResponse><GetCallerIdentityResult><Account>111122223333</Account>\
    <Arn>arn:aws:iam::111122223333:user/a</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>";
const FLAT: &str = r#"    role_arn = "arn:aws:iam::111122223333:role/keeper" # of the state
    session_name = "nightly"
    assume_role_duration_seconds = 1800
"#;
const NESTED: &str = r#"    assume_role = {
      role_arn     = "arn:aws:iam::111122223333:role/keeper" # of the state
      session_name = "nightly"
      duration     = "1800s"
    }
"#;

/// Stands in for STS and an empty bucket. Writes a root with this role, and returns what STS is sent.
fn with_bucket(sandbox: &mut Sandbox, role: &str) -> Arc<Mutex<String>> {
    let server = Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    let roles = Arc::new(Mutex::new(String::new()));
    let log = roles.clone();
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let mut sent = String::new();
            request.as_reader().read_to_string(&mut sent).unwrap();
            let (status, body) = match request.method() {
                Method::Post if sent.contains("AssumeRole") => (200, CREDENTIALS),
                Method::Post => (200, IDENTITY),
                _ if request.url().contains("prefix=") => {
                    (200, "<ListBucketResult></ListBucketResult>")
                }
                _ => (404, "<Error><Code>NoSuchKey</Code></Error>"),
            };
            log.lock().unwrap().push_str(&sent);
            _ = request.respond(Response::from_string(body).with_status_code(status));
        }
    });
    sandbox
        .set("AWS_ACCESS_KEY_ID", "test")
        .set("AWS_SECRET_ACCESS_KEY", "test");
    for name in [
        "AWS_ENDPOINT_URL",
        "AWS_S3_ENDPOINT",
        "AWS_STS_ENDPOINT",
        "AWS_IAM_ENDPOINT",
    ] {
        sandbox.set(name, &url);
    }
    let settings = "    bucket = \"states\"\n    key = \"a\"\n    region = \"eu-west-1\"\n    \
        force_path_style = true\n    skip_credentials_validation = true\n";
    sandbox.write(
        "main.tf",
        format!("terraform {{\n  backend \"s3\" {{\n{settings}{role}  }}\n}}\n"),
    );
    roles
}

#[test]
fn heal_keeps_the_role_and_the_state_of_a_folder_that_was_set_up() {
    let mut sandbox = Sandbox::default();
    let roles = with_bucket(&mut sandbox, FLAT);
    let before = sandbox.read("main.tf");
    sandbox.run(Tool::Terraform1_5.path(), "init").passes();
    sandbox
        .tfguard("init")
        .fails()
        .says("1.10 removed")
        .says("assume_role");

    roles.lock().unwrap().clear();
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.read("main.tf"), before.replace(FLAT, NESTED));
    sandbox.terraform("plan").passes();
    let roles = roles.lock().unwrap();
    assert!(
        ["keeper", "nightly", "1800"]
            .iter()
            .all(|it| roles.contains(it)),
        "{roles}"
    );
}

#[test]
fn only_the_recorded_backend_is_set_up_afresh() {
    let mut sandbox = Sandbox::default();
    with_bucket(&mut sandbox, FLAT);
    sandbox.run(Tool::Terraform1_5.path(), "init").passes();
    sandbox
        .replace("main.tf", FLAT, NESTED)
        .replace("main.tf", "\"a\"", "\"b\"");
    sandbox.tfguard("init").fails().says_nothing();

    sandbox.replace("main.tf", "\"b\"", "\"a\"");
    sandbox.follow(&sandbox.tfguard("init").fails().says("before 1.10"));
}

#[test]
fn a_role_on_the_command_line_is_named_too() {
    let mut sandbox = Sandbox::default();
    with_bucket(&mut sandbox, "");
    let run = sandbox.tfguard("init -backend-config=role_arn=x").fails();
    run.says("in -backend-config, move it into assume_role");
    sandbox
        .tfguard("init -backend-config=role=x")
        .fails()
        .says_nothing();
}

#[test]
fn the_role_is_rewritten_in_json_and_in_terragrunts_files() {
    let sandbox = Sandbox::default();
    let json =
        r#"{"terraform": {"backend": {"s3": {"role_arn": "r", "key": "k", "external_id": "e"}}}}"#;
    let state = "remote_state {\n  backend = \"s3\"\n  generate = { path = \"backend.tf\", if_exists = \"overwrite\" }\n  \
        config = {\n    role_arn = local.role\n  }\n}\nlocals {\n  role = \"r\"\n}\n";
    sandbox
        .write("json/main.tf.json", json)
        .write("unit/main.tf", "locals {}\n")
        .write("unit/terragrunt.hcl", state);
    assert_found(
        &sandbox,
        "removed-feature",
        &["warning json/", "warning json/", "warning unit/"],
    );
    sandbox.tfguard("fix --unsafe").passes();
    let nested = r#"{"assume_role": { "role_arn": "r", "external_id": "e" }, "key": "k"}"#;
    assert!(sandbox.read("json/main.tf.json").contains(nested));
    let nested = "    assume_role = {\n      role_arn = local.role\n    }\n";
    assert!(sandbox.read("unit/terragrunt.hcl").contains(nested));
}

#[test]
fn heal_mends_a_remote_state_and_drops_an_empty_role() {
    let sandbox = Sandbox::default();
    let reading = |name: &str, role: &str| {
        format!(
            "data \"terraform_remote_state\" \"{name}\" {{\n  backend = \"s3\"\n  config = {{\n    \
             bucket = \"a\", key = \"a\", region = \"eu-west-1\"\n    role_arn = \"{role}\"\n  }}\n}}\n"
        )
    };
    let role = "arn:aws:iam::111122223333:role/reader";
    sandbox.write("main.tf", reading("a", role) + &reading("b", ""));
    sandbox.tfguard("validate").fails().says("1.10 removed");
    sandbox.tfguard("heal --yes").passes();
    sandbox.terraform("validate").passes();
    assert_eq!(sandbox.read("main.tf").matches("role_arn").count(), 1);
}
