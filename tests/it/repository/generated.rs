//! On random repositories, each root and unit that planned before still plans, on the same versions.
//!
//! `SEEDS=1-200 scripts/test generated` plays more than the few seeds that always run.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{generating, repository, unit};
use crate::sandbox::projects::{call, requiring};
use crate::sandbox::{LOCK, Run, Sandbox};

const USUAL_SEEDS: RangeInclusive<u8> = 1..=8;
const MODULE_COUNT: usize = 3;
const ROOT_COUNT: usize = 3;

struct Provider {
    address: &'static str,
    code: &'static str,
    floor: &'static str,
    /// Each release in the mirror, with a pin that allows it.
    releases: [(&'static str, &'static str); 2],
}

const PROVIDERS: [Provider; 2] = [
    Provider {
        address: "hashicorp/random",
        code: "resource \"random_pet\" \"this\" {}\n",
        floor: ">= 2.0",
        releases: [("2.3.0", "~> 2.3"), ("3.6.3", "~> 3.6")],
    },
    Provider {
        address: "hashicorp/time",
        code: "resource \"time_static\" \"this\" {}\n",
        floor: ">= 0.7",
        releases: [("0.9.2", "~> 0.9.0"), ("0.13.1", "~> 0.13.0")],
    },
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Runner {
    Terraform,
    Terragrunt,
}

/// The locked versions of a root, or `None` if it does not plan.
type Outcome = Option<Vec<Option<String>>>;

struct Generator<'a> {
    sandbox: &'a Sandbox,
    random: TestRng,
}

impl Generator<'_> {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.random_ratio(percent, 100)
    }

    fn below(&mut self, count: usize) -> usize {
        self.random.random_range(0..count)
    }

    /// It may call the modules before it, and may look like a root.
    fn write_module(&mut self, index: usize) {
        let provider = &PROVIDERS[self.below(PROVIDERS.len())];
        let mut code = provider.code.to_owned();
        if index > 0 && self.chance(50) {
            code += &call("inner", &format!("../m{}", self.below(index)));
        }
        if self.chance(25) {
            code += &format!(
                "provider \"{}\" {{}}\n",
                provider.address.trim_start_matches("hashicorp/")
            );
        }
        if self.chance(25) {
            let version = if self.chance(50) { provider.floor } else { "" };
            code += &requiring(&[(provider.address, version)]);
        }
        if self.chance(20) {
            self.sandbox
                .write(&format!("lib/m{index}/example.tfvars"), "");
        }
        self.sandbox.write(&format!("lib/m{index}/main.tf"), code);
    }

    /// Locks some providers, and returns the `required_providers` that pin some.
    fn choose_versions(&mut self, dir: &str) -> String {
        let mut lock = String::new();
        let mut pins = Vec::new();
        for provider in &PROVIDERS {
            let (version, pin) = provider.releases[self.below(2)];
            if self.chance(70) {
                let address = format!("{}/{}", self.sandbox.tool.host(), provider.address);
                lock += &format!("provider \"{address}\" {{\n  version = \"{version}\"\n}}\n");
            }
            if self.chance(30) {
                pins.push((provider.address, pin));
            }
        }
        if !lock.is_empty() {
            self.sandbox.write(&format!("{dir}/{LOCK}"), lock);
        }
        if pins.is_empty() {
            return String::new();
        }
        requiring(&pins)
    }

    fn write_root(&mut self, dir: &str) -> Runner {
        let pins = self.choose_versions(dir);
        let module = format!("m{}", self.below(MODULE_COUNT));
        if self.chance(50) {
            let code = pins + &call("app", &format!("../../lib/{module}"));
            self.sandbox.write(&format!("{dir}/main.tf"), code);
            return Runner::Terraform;
        }
        let mut config = match self.below(3) {
            0 => unit(&format!("../../lib//{module}")),
            1 => unit(&format!("${{get_repo_root()}}/lib//{module}")),
            _ => unit(&format!(
                "../../lib//${{get_env(\"MODULE\", \"{module}\")}}"
            )),
        };
        if !pins.is_empty() {
            config += &generating("pins", &pins);
        }
        self.sandbox.write(&format!("{dir}/terragrunt.hcl"), config);
        Runner::Terragrunt
    }
}

/// The same seed always gives the same repository.
fn generate(seed: u8) -> (Sandbox, BTreeMap<String, Runner>) {
    let sandbox = repository();
    let mut generator = Generator {
        sandbox: &sandbox,
        random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
    };
    for index in 0..MODULE_COUNT {
        generator.write_module(index);
    }
    let mut roots = BTreeMap::new();
    for index in 0..ROOT_COUNT {
        let dir = format!("live/r{index}");
        let runner = generator.write_root(&dir);
        roots.insert(dir, runner);
    }
    sandbox.commit_everything();
    (sandbox, roots)
}

fn plan(sandbox: &Sandbox, binary: &str, dir: &str, runner: Runner) -> Run {
    sandbox.shell(&match runner {
        Runner::Terraform => format!("cd {dir} && {binary} init && {binary} plan"),
        Runner::Terragrunt => {
            format!("cd {dir} && rm -rf .terragrunt-cache && TG_TF_PATH={binary} terragrunt plan")
        }
    })
}

fn outcome(sandbox: &Sandbox, dir: &str, run: &Run) -> Outcome {
    if !run.status.success() {
        return None;
    }
    let locked = PROVIDERS
        .iter()
        .map(|provider| sandbox.locked_in(dir, provider.address));
    Some(locked.collect())
}

fn seeds() -> RangeInclusive<u8> {
    let Ok(range) = std::env::var("SEEDS") else {
        return USUAL_SEEDS;
    };
    let (first, last) = range.split_once('-').expect("SEEDS is FIRST-LAST");
    first.parse().unwrap()..=last.parse().unwrap()
}

/// A third of the seeds each: all at once, the modules alone, and from inside one module.
fn fix_command(seed: u8) -> &'static str {
    match seed % 3 {
        0 => "tfguard fix --resolve",
        1 => "tfguard fix lib",
        _ => "cd lib/m0 && tfguard init && tfguard plan; cd ../.. && tfguard fix",
    }
}

#[test]
fn neither_fix_nor_the_shim_breaks_or_moves_a_root_or_unit() {
    let mut planned_count = 0;
    let mut edit_count = 0;
    for seed in seeds() {
        let (bare, roots) = generate(seed);
        let (guarded, _) = generate(seed);
        let files = guarded.files();
        let fix = guarded.shell(fix_command(seed));
        edit_count += fix.own().matches(" in ").count();

        // Each root runs after the edits that the shim made for those before it.
        for (dir, &runner) in &roots {
            let expected = outcome(&bare, dir, &plan(&bare, "terraform", dir, runner));
            if expected.is_none() {
                continue;
            }
            planned_count += 1;
            let run = plan(&guarded, "tfguard", dir, runner);
            let changes = guarded.changes_since(&files);
            assert_eq!(
                outcome(&guarded, dir, &run),
                expected,
                "seed {seed}, {dir}\n{fix}{run}{changes}"
            );
        }
    }
    assert!(planned_count >= seeds().count(), "too few roots plan");
    assert!(edit_count >= seeds().count(), "too little was edited");
}
