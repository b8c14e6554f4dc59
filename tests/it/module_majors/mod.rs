//! Moves across a module's major: rewritten calls, old defaults, `moved` blocks, rehearsals and recipes.

mod addresses;
mod defaults;
mod inputs;
mod outputs;
mod recipes;
mod rehearsal;
mod sharing;

use crate::sandbox::{Run, Sandbox, installed, on_each_tool};

/// A module in git with the releases 1.0.0 and 2.0.0, and a project that calls it.
struct Major {
    sandbox: Sandbox,
    source: String,
}

impl Major {
    fn new(old: &str, new: &str) -> Self {
        Self::of_files(&[("main.tf", old)], &[("main.tf", new)])
    }

    fn of_files(old: &[(&str, &str)], new: &[(&str, &str)]) -> Self {
        Self::in_sandbox(Sandbox::default(), old, new)
    }

    fn in_sandbox(sandbox: Sandbox, old: &[(&str, &str)], new: &[(&str, &str)]) -> Self {
        let module = sandbox.git_module("it");
        module.release("v1.0.0", old);
        module.release("v2.0.0", new);
        let source = module.source("");
        Self { sandbox, source }
    }

    fn with_terragrunt(&mut self) {
        let link = self.sandbox.root.join("bin/terragrunt");
        std::os::unix::fs::symlink(installed("bin/terragrunt"), link).unwrap();
        let terraform = self.sandbox.tool.path();
        self.sandbox
            .set("TG_TF_PATH", terraform)
            .set("TG_NON_INTERACTIVE", "true");
    }

    /// `SOURCE` in the code stands for the release's address, in quotes.
    fn code(&self, code: &str, tag: &str) -> String {
        code.replace("SOURCE", &format!("\"{}?ref={tag}\"", self.source))
    }

    fn write(&self, path: &str, code: &str) -> &Self {
        self.sandbox.write(path, self.code(code, "v1.0.0"));
        self
    }

    fn applied(&self, code: &str) -> &Self {
        self.write("main.tf", code).sandbox.apply();
        self
    }

    fn upgrade(&self, flags: &str) -> Run {
        let command = format!("upgrade --module {} --to 2 --yes {flags}", self.source);
        self.sandbox.tfguard(&command)
    }

    #[track_caller]
    fn has(&self, path: &str, code: &str) -> &Self {
        assert_eq!(self.sandbox.read(path), self.code(code, "v2.0.0"));
        self
    }

    #[track_caller]
    fn is_blocked(&self) -> Run {
        let before = self.sandbox.files();
        let run = self.upgrade("").fails();
        assert_eq!(self.sandbox.files(), before);
        run
    }

    /// A new address is no change.
    #[track_caller]
    fn plans_nothing_in(&self, dir: &str) {
        let terraform = |command| self.sandbox.terraform(&format!("-chdir={dir} {command}"));
        terraform("init").passes();
        let plan = terraform("plan -no-color").passes();
        let is_empty = plan.stdout.contains("No changes")
            || plan.stdout.contains("0 to add, 0 to change, 0 to destroy");
        assert!(is_empty && !plan.stdout.contains("to Outputs"), "{plan}");
    }

    #[track_caller]
    fn moves_to(&self, code: &str) {
        self.upgrade("").passes();
        self.has("main.tf", code).plans_nothing_in(".");
    }
}

/// A call with nothing but its source, and these lines after it.
fn call(lines: &str) -> String {
    format!("module \"it\" {{\n  source = SOURCE\n{lines}}}\n")
}

fn resource(name: &str, body: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n{body}\n}}\n")
}

fn variable(name: &str, body: &str) -> String {
    format!("variable \"{name}\" {{\n{body}\n}}\n")
}

fn moved(from: &str, to: &str) -> String {
    format!("\nmoved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

#[test]
fn each_tool_takes_a_renamed_input_an_old_default_and_a_moved_block() {
    let release = |input: &str, size: u8, name: &str| {
        variable(input, "")
            + &variable("size", &format!("default = {size}"))
            + &resource(name, &format!("input = [var.{input}, var.size]"))
    };
    let (old, new) = (release("title", 1, "a"), release("name", 2, "b"));
    let kept = call("  name   = \"x\"\n\n  # These keep what release 1.0.0 did.\n  size = 1\n");
    let block = moved("module.it.terraform_data.a", "module.it.terraform_data.b");
    on_each_tool(|sandbox| {
        Major::in_sandbox(sandbox, &[("main.tf", &old)], &[("main.tf", &new)])
            .applied(&call("  title  = \"x\"\n"))
            .moves_to(&(kept.clone() + &block));
    });
}
