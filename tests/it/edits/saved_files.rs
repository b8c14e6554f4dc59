//! A file as people really save it gives the same result as a clean one, and keeps its ways.

use std::os::unix::fs::PermissionsExt;

use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, requiring};

const WAYS: [fn(&str) -> String; 6] = [
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| {
        text.replace("\n      ", "\n\t\t\t")
            .replace("\n    ", "\n\t\t")
            .replace("\n  ", "\n\t")
    },
    |text| text.trim_end().into(),
    |text| text.replace("note", "\u{6ce8}\u{91ca} \u{5e2}\u{5d1} \u{1f680}"),
    |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
];

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn a_pin_takes_on_the_files_ways_and_mode() {
    let file = |providers: &[(&str, &str)]| {
        format!(
            "# note\n{}# note\n{PET}provider \"null\" {{}}\n",
            requiring(providers)
        )
    };
    let (before, after) = (
        file(&[("hashicorp/random", "")]),
        file(&[("hashicorp/random", "~> 3.7"), ("hashicorp/null", "~> 3.2")]),
    );
    for saved in WAYS {
        let sandbox = Sandbox::default();
        let path = sandbox.write("main.tf", saved(&before)).path("main.tf");
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o640)).unwrap();
        sandbox.tfguard("init").passes();
        assert_eq!(sandbox.read("main.tf"), saved(&after));
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        sandbox.tfguard("plan").passes().says_nothing();
    }
}

#[test]
fn bytes_that_are_not_utf_8_survive_an_edit() {
    let sandbox = Sandbox::default();
    let file = |version| {
        [
            b"# na\xEFve\n",
            (requiring(&[("hashicorp/random", version)]) + PET).as_bytes(),
        ]
        .concat()
    };
    sandbox.write("main.tf", file("")).tfguard("init").passes();
    assert_eq!(
        std::fs::read(sandbox.path("main.tf")).unwrap(),
        file("~> 3.7")
    );
}

#[test]
fn json_policies_and_locks_read_alike() {
    let files = [
        (
            "main.tf.json",
            "{\n  \"//\": \"note\",\n  \"resource\": {\n    \"random_pet\": {\n      \"a\": {}\n    }\n  }\n}\n",
        ),
        (
            ".tfguard.hcl",
            "# note\nprovider \"*/random\" {\n  allow  = \"< 3.0\"\n  reason = <<-END\n  Old.\n  END\n}\n",
        ),
        (
            ".terraform.lock.hcl",
            "# note\nprovider \"registry.terraform.io/hashicorp/random\" {\n  version = \"3.7.2\"\n}\n",
        ),
    ];
    let findings = |saved: &dyn Fn(&str) -> Vec<u8>, which: &[usize]| {
        let sandbox = Sandbox::default();
        for (index, (name, text)) in files.iter().enumerate() {
            sandbox.write(
                name,
                if which.contains(&index) {
                    saved(text)
                } else {
                    text.as_bytes().into()
                },
            );
        }
        sandbox.findings()
    };
    let clean = findings(&|text| text.into(), &[]);
    assert_eq!(clean.len(), 3);
    for saved in WAYS {
        assert_eq!(findings(&|text| saved(text).into(), &[0, 1, 2]), clean);
    }
    assert_eq!(findings(&utf_16, &[1]), clean);
    assert_eq!(
        findings(&|text| text.replace('\n', "\r").into(), &[1]),
        clean
    );
}

#[test]
fn utf_16_code_is_refused_as_terraform_refuses_it() {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", utf_16(PET))
        .terraform("validate")
        .fails();
    sandbox
        .tfguard("check")
        .fails()
        .prints("as UTF-16 does; save it as UTF-8");
}
