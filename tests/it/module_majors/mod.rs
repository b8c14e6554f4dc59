//! Moves across a module's major: rewritten calls, old defaults, `moved` blocks, rehearsals and recipes.

mod addresses;
mod defaults;
mod inputs;
mod outputs;
mod recipes;
mod rehearsal;
mod sharing;

use crate::sandbox::{Run, Sandbox};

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
        let sandbox = Sandbox::default();
        let module = sandbox.git_module("it");
        module.release("v1.0.0", old);
        module.release("v2.0.0", new);
        let source = module.source("");
        Self { sandbox, source }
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
