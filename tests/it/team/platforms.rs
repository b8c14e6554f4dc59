//! Lock files that work on every platform of a team.

use std::collections::BTreeSet;

use crate::sandbox::projects::{PET, RANDOM, call, requiring};
use crate::sandbox::registry::{HOST, Registry};
use crate::sandbox::{LOCK, Sandbox, on_each_tool};

const POLICY: &str = ".tfguard.hcl";
const BOTH: &str = "platforms = [\"linux_amd64\", \"darwin_arm64\"]\n";
const BUILD: (&str, &str) = ("random", "3.6.3");

/// Nothing runs another platform's package, so any bytes will do.
fn offer(sandbox: &Sandbox, platform: &str, version: &str, bytes: &str) {
    let release = format!("../mirror/{}/{RANDOM}/{version}", sandbox.tool.host());
    let program = format!("{release}/{platform}/terraform-provider-random_v{version}");
    sandbox.write(&program, format!("{bytes} {platform} {version}"));
}

/// A root module that has locked 3.6.3 on this machine, while 3.7.2 is on offer.
fn write_root(sandbox: &Sandbox, dir: &str, source: &str) {
    let main = format!("{dir}/main.tf");
    sandbox.write(&main, requiring(&[(source, "3.6.3")]) + PET);
    sandbox.terraform(&format!("-chdir={dir} init")).passes();
    sandbox.replace(&main, "\"3.6.3\"", "\"~> 3.6\"");
}

/// What Terraform itself records for these platforms, from the mirror.
fn terraforms_hashes(sandbox: &Sandbox, version: &str, platforms: &str) -> BTreeSet<String> {
    sandbox.write("../reference/main.tf", requiring(&[(RANDOM, version)]));
    let flags = platforms.replace(' ', " -platform=");
    let lock = format!("-chdir=../reference providers lock -fs-mirror=../mirror -platform={flags}");
    sandbox.terraform(&lock).passes();
    let hashes = hashes_in(sandbox, "../reference");
    sandbox.remove("../reference");
    hashes
}

fn hashes_in(sandbox: &Sandbox, dir: &str) -> BTreeSet<String> {
    let lock = sandbox.read(&format!("{dir}/{LOCK}"));
    let strings = lock.split('"').filter(|text| text.starts_with("h1:"));
    strings.map(String::from).collect()
}

fn registry_with(sandbox: &Sandbox, version: &str) -> Registry {
    let registry = sandbox.start_registry();
    publish(&registry, version);
    registry
}

fn publish(registry: &Registry, version: &str) {
    for platform in ["linux_amd64", "darwin_arm64", "windows_amd64"] {
        registry.publish_provider_for(platform, "acme/random", version, BUILD);
    }
}

#[test]
fn lock_writes_what_terraform_would_and_moves_nothing() {
    on_each_tool(|sandbox| {
        offer(&sandbox, "darwin_arm64", "3.6.3", "first");
        write_root(&sandbox, "web", RANDOM);
        let before = sandbox.write(POLICY, BOTH).files();
        sandbox
            .tfguard("lock --check")
            .fails()
            .says("has no checksum for darwin_arm64");
        assert_eq!(sandbox.files(), before);

        sandbox.tfguard("lock").passes();
        let expected = terraforms_hashes(&sandbox, "3.6.3", "linux_amd64 darwin_arm64");
        assert_eq!(hashes_in(&sandbox, "web"), expected);
        let locked = sandbox.files();
        sandbox.tfguard("lock --check").passes();
        sandbox.terraform("-chdir=web init").passes();
        assert_eq!(sandbox.files(), locked);
    });
}

#[test]
fn lock_says_what_it_skipped_or_could_not_do() {
    let sandbox = Sandbox::default();
    offer(&sandbox, "darwin_arm64", "3.6.3", "first");
    write_root(&sandbox, "web", RANDOM);
    let hint = "the policy names no platforms";
    sandbox.tfguard("lock").passes().says(hint);
    sandbox.tfguard("lock --check").exits(2).says(hint);
    sandbox.write(POLICY, "platforms = [\"darwin_aarch64\"]\n");
    sandbox.tfguard("lock").exits(2).says(".tfguard.hcl:1: platforms: unknown platform \"darwin_aarch64\"; did you mean \"darwin_arm64\"?");

    let lock = sandbox.read(&format!("web/{LOCK}"));
    sandbox
        .write(
            POLICY,
            "platforms = [\"darwin_arm64\", \"windows_amd64\"]\n",
        )
        .write("new/main.tf", call("pet", "../modules/pet"))
        .write("modules/pet/main.tf", PET)
        .write(&format!("modules/pet/{LOCK}"), lock)
        .write("broken/main.tf", PET)
        .write(&format!("broken/{LOCK}"), "provider \"a/b\" {}\n");
    let check = sandbox.transcript(&sandbox.tfguard("lock --check"));
    insta::assert_snapshot!(check + &sandbox.transcript(&sandbox.tfguard("lock")));
    assert_eq!(hashes_in(&sandbox, "web").len(), 2);
}

#[test]
fn a_lock_file_keeps_its_comments_and_line_ends() {
    let sandbox = Sandbox::default();
    for platform in ["darwin_arm64", "darwin_amd64", "linux_arm64"] {
        offer(&sandbox, platform, "3.6.3", "first");
    }
    let all = "linux_amd64 darwin_arm64 darwin_amd64 linux_arm64";
    let expected = terraforms_hashes(&sandbox, "3.6.3", all);
    // With the lowest checksum recorded, the others go after it.
    let first = expected.first().unwrap();
    let platforms: Vec<&str> = all.split(' ').collect();
    sandbox.write(POLICY, format!("platforms = {platforms:?}\n"));
    let lists = [
        format!("  hashes = [\r\n    \"{first}\", # ours\r\n  ]\r\n"),
        format!("  hashes = [\"{first}\"]\r\n"),
        "  hashes = []\r\n".to_owned(),
        String::new(),
    ];
    for (number, list) in lists.iter().enumerate() {
        let entry = format!(
            "provider \"registry.terraform.io/{RANDOM}\" {{\r\n  version = \"3.6.3\"\r\n{list}}}"
        );
        sandbox.write(&format!("{number}/main.tf"), PET);
        sandbox.write(&format!("{number}/{LOCK}"), entry);
    }
    sandbox.tfguard("lock").passes();
    for number in 0..lists.len() {
        assert_eq!(hashes_in(&sandbox, &number.to_string()), expected);
        let lock = sandbox.read(&format!("{number}/{LOCK}"));
        assert_eq!(lock.matches('\n').count(), lock.matches("\r\n").count());
        sandbox
            .terraform(&format!("-chdir={number} init -lockfile=readonly"))
            .passes();
    }
    assert!(
        sandbox
            .read(&format!("0/{LOCK}"))
            .contains(&format!("{first}\", # ours"))
    );
}

#[test]
fn each_package_is_fetched_once_for_all_roots_and_units() {
    let sandbox = Sandbox::default();
    let registry = registry_with(&sandbox, "3.6.3");
    write_root(&sandbox, "a", &format!("{HOST}/acme/random"));
    let code = sandbox.read("a/main.tf");
    let lock = sandbox.read(&format!("a/{LOCK}"));
    sandbox
        .write(POLICY, BOTH)
        .write("b/main.tf", &code)
        .write(&format!("b/{LOCK}"), &lock)
        .write("modules/pet/main.tf", &code)
        .write(
            "unit/terragrunt.hcl",
            "terraform {\n  source = \"../modules/pet\"\n}\n",
        )
        .write(&format!("unit/{LOCK}"), &lock);
    registry.take_requests();
    sandbox
        .tfguard("lock")
        .passes()
        .says("0 errors in 3 lock files");
    assert_eq!(registry.take_downloads().len(), 2);
    for dir in ["a", "b", "unit"] {
        assert_eq!(hashes_in(&sandbox, dir).len(), 2);
    }
}

#[test]
fn a_later_run_does_not_fetch_a_registrys_package_again() {
    let sandbox = Sandbox::default();
    let registry = registry_with(&sandbox, "3.6.3");
    write_root(&sandbox, ".", &format!("{HOST}/acme/random"));
    let plain_lock = sandbox.read(LOCK);
    sandbox.write(POLICY, BOTH).tfguard("lock").passes();
    let full_lock = sandbox.read(LOCK);

    registry.take_requests();
    sandbox.write(LOCK, plain_lock).tfguard("lock").passes();
    assert_eq!(sandbox.read(LOCK), full_lock);
    assert_eq!(registry.take_downloads(), [""; 0]);
}

#[test]
fn lock_keeps_to_the_sources_that_init_would_use() {
    let mut sandbox = Sandbox::default();
    let registry = registry_with(&sandbox, "3.6.3");
    write_root(&sandbox, ".", &format!("{HOST}/acme/random"));
    let before = sandbox.write(POLICY, BOTH).files();
    registry.take_requests();

    sandbox.write("../vetted/.keep", "");
    sandbox.set("TF_CLI_ARGS_init", "-plugin-dir=../vetted");
    sandbox.tfguard("lock").fails().says("cannot fetch");
    sandbox.set("TF_CLI_ARGS_init", "");
    let config = sandbox.read("../terraformrc");
    let (hosts, _) = config.split_once("provider_installation").unwrap();
    let only_oci = "provider_installation {\n  oci_mirror {\n    repository_template = \"127.0.0.1:1/${type}\"\n  }\n}\n";
    sandbox.write("../terraformrc", format!("{hosts}{only_oci}"));
    sandbox.tfguard("lock").fails().says("names no source");

    assert_eq!(registry.take_requests(), [""; 0]);
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_package_that_changed_in_a_mirror_is_refused() {
    let sandbox = Sandbox::default();
    offer(&sandbox, "darwin_arm64", "3.6.3", "first");
    offer(&sandbox, "windows_amd64", "3.6.3", "first");
    write_root(&sandbox, "web", RANDOM);
    sandbox.write(POLICY, "platforms = [\"windows_amd64\"]\n");
    sandbox.tfguard("lock").passes();
    // The checksum of a platform that the policy does not name is no sign of a change.
    sandbox.write(POLICY, BOTH).tfguard("lock").passes();
    assert_eq!(hashes_in(&sandbox, "web").len(), 3);

    offer(&sandbox, "darwin_arm64", "3.6.3", "second");
    let before = sandbox.files();
    sandbox
        .tfguard("lock --check")
        .fails()
        .says("may have changed");
    insta::assert_snapshot!(sandbox.transcript(&sandbox.tfguard("lock")));
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_package_that_changed_in_a_registry_is_refused() {
    let sandbox = Sandbox::default();
    let registry = registry_with(&sandbox, "3.6.3");
    write_root(&sandbox, "web", &format!("{HOST}/acme/random"));
    // Only the checksum of the Mac's zip is recorded so far.
    registry.publish_provider_for("darwin_arm64", "acme/random", "3.6.3", ("random", "3.7.2"));
    let before = sandbox.write(POLICY, BOTH).files();
    sandbox
        .tfguard("lock")
        .fails()
        .says("the recorded checksum zh:");
    assert_eq!(sandbox.files(), before);

    // A build that is published later changes no other.
    publish(&registry, "3.6.3");
    registry.publish_provider_for("linux_arm64", "acme/random", "3.6.3", BUILD);
    sandbox.tfguard("lock").passes();
}

/// The two commands that select another release, on a root module in the working folder.
fn with_each_move(test: impl Fn(Sandbox, &str)) {
    for command in ["heal --yes -- init", "upgrade random"] {
        println!("with {command}");
        let sandbox = Sandbox::default();
        for version in ["3.6.3", "3.7.2"] {
            offer(&sandbox, "darwin_arm64", version, "first");
            offer(&sandbox, "windows_amd64", version, "first");
        }
        write_root(&sandbox, ".", RANDOM);
        if command.starts_with("heal") {
            sandbox.replace("main.tf", "~> 3.6", "~> 3.7");
        }
        test(sandbox, command);
    }
}

#[test]
fn a_move_keeps_the_policys_platforms_and_the_lock_files_own() {
    with_each_move(|sandbox, command| {
        sandbox.write(POLICY, "platforms = [\"windows_amd64\"]\n");
        sandbox.tfguard("lock").passes();
        sandbox
            .write(POLICY, BOTH)
            .tfguard(command)
            .passes()
            .never_says("lacks");
        let all = "linux_amd64 darwin_arm64 windows_amd64";
        assert_eq!(
            hashes_in(&sandbox, "."),
            terraforms_hashes(&sandbox, "3.7.2", all)
        );
    });
}

#[test]
fn a_move_names_the_platform_that_it_cannot_keep() {
    with_each_move(|sandbox, command| {
        sandbox.write(POLICY, BOTH).tfguard("lock").passes();
        sandbox.remove(POLICY);
        sandbox.remove(&format!(
            "../mirror/registry.terraform.io/{RANDOM}/3.7.2/darwin_arm64"
        ));
        let run = sandbox.tfguard(command).passes().says("lacks darwin_arm64");

        offer(&sandbox, "darwin_arm64", "3.7.2", "first");
        sandbox.shell(run.commands().last().unwrap()).passes();
        let both = terraforms_hashes(&sandbox, "3.7.2", "linux_amd64 darwin_arm64");
        assert_eq!(hashes_in(&sandbox, "."), both);
    });
}

#[test]
fn a_loss_that_many_roots_share_is_told_once_with_one_cure() {
    let sandbox = Sandbox::default();
    offer(&sandbox, "darwin_arm64", "3.6.3", "first");
    for dir in ["api", "db", "web"] {
        write_root(&sandbox, dir, RANDOM);
    }
    sandbox.write(POLICY, BOTH).tfguard("lock").passes();
    let run = sandbox.tfguard("upgrade random").passes();
    let run = run.says("lacks platforms in db and web too");
    assert_eq!(run.commands().len(), 1, "{run}");

    offer(&sandbox, "darwin_arm64", "3.7.2", "first");
    sandbox.tfguard("lock").passes();
    let both = terraforms_hashes(&sandbox, "3.7.2", "linux_amd64 darwin_arm64");
    assert_eq!(hashes_in(&sandbox, "web"), both);
}

#[test]
fn a_move_fetches_nothing_more_for_a_plain_lock_file() {
    let sandbox = Sandbox::default();
    let registry = registry_with(&sandbox, "3.6.3");
    for dir in ["a", "b"] {
        write_root(&sandbox, dir, &format!("{HOST}/acme/random"));
    }
    publish(&registry, "3.7.2");
    registry.take_requests();
    sandbox
        .tfguard("upgrade random")
        .passes()
        .never_says("lacks");
    let downloads = registry.take_downloads();
    assert!(
        downloads
            .iter()
            .all(|path| path.contains("3.7.2") && path.contains("linux")),
        "{downloads:?}"
    );
    for dir in ["a", "b"] {
        assert_eq!(
            sandbox
                .read(&format!("{dir}/{LOCK}"))
                .matches("zh:")
                .count(),
            3
        );
    }
}

#[test]
fn a_plan_that_heal_saves_fits_the_lock_file() {
    let sandbox = Sandbox::default();
    offer(&sandbox, "darwin_arm64", "3.7.2", "first");
    write_root(&sandbox, ".", RANDOM);
    sandbox
        .write(POLICY, BOTH)
        .replace("main.tf", "~> 3.6", "~> 3.7");
    sandbox.tfguard("heal --yes -- plan -out=saved").passes();
    assert_eq!(hashes_in(&sandbox, ".").len(), 2);
    sandbox.terraform("apply saved").passes();
}
