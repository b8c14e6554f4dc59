use super::{Getter, RemoteSource};
use crate::config::Tool;

fn is_recorded_as(written: &str, recorded: &str) -> bool {
    RemoteSource::parse(written).is_recorded_as(recorded, Tool::Terraform)
}

#[test]
fn knows_a_source_in_its_normalised_form() {
    let pairs = [
        (
            "acme/vpc/aws//modules/x/",
            "registry.terraform.io/acme/vpc/aws//modules/x",
        ),
        ("Example.com:443/acme/vpc/aws", "example.com/acme/vpc/aws"),
        (
            "github.com/acme/vpc/a//b?ref=a/b&depth=1",
            "git::https://github.com/acme/vpc.git//a/b?ref=a/b&depth=1",
        ),
        (
            "git@host.test:acme/vpc.git?ref=a/b&depth=1",
            "git::ssh://git@host.test/acme/vpc.git?depth=1&ref=a%2Fb",
        ),
        (
            "git::git@host.test:acme/vpc",
            "git::ssh://git@host.test/acme/vpc",
        ),
        (
            "bitbucket.org/acme/vpc",
            "git::https://bitbucket.org/acme/vpc.git",
        ),
        ("git::/srv/vpc//modules/../x", "git::file:///srv/vpc//x"),
        (
            "store.s3.eu-west-1.amazonaws.com/a.zip",
            "s3::https://s3.eu-west-1.amazonaws.com/store/a.zip",
        ),
        (
            "store.s3-eu-west-1.amazonaws.com/a.zip",
            "s3::https://s3-eu-west-1.amazonaws.com/store/a.zip",
        ),
        (
            "s3.amazonaws.com/store/a.zip",
            "s3::https://s3.amazonaws.com/store/a.zip",
        ),
        (
            "www.googleapis.com/storage/v1/store/a.zip",
            "gcs::https://www.googleapis.com/storage/v1/store/a.zip",
        ),
    ];
    for (written, recorded) in pairs {
        assert!(is_recorded_as(written, recorded), "{written}");
    }
}

#[test]
fn tells_sources_apart_that_terraform_fetches_again() {
    let pairs = [
        (
            "github.com/acme/vpc?ref=v1.2.0",
            "git::https://github.com/acme/vpc.git?ref=v1.0.2",
        ),
        (
            "git::https://host.test/lib//gcs",
            "git::https://host.test/lib//s3",
        ),
        ("git::https://host.test/lib", "git::ssh://git@host.test/lib"),
        ("git::https://host.test/Lib", "git::https://host.test/lib"),
        ("acme/vpc/aws", "registry.opentofu.org/acme/vpc/aws"),
    ];
    for (written, recorded) in pairs {
        assert!(!is_recorded_as(written, recorded), "{written}");
    }
}

#[test]
fn knows_each_getter_and_its_revision() {
    let cases = [
        ("github.com/acme/vpc/aws", Getter::Git, None),
        ("git://host.test/a.git?ref=v1", Getter::Git, Some("v1")),
        (
            "hg::https://host.test/a?ref=v1&rev=v2",
            Getter::Mercurial,
            Some("v2"),
        ),
        (
            "oci://host.test/a?digest=sha256:00",
            Getter::Oci,
            Some("sha256:00"),
        ),
        (
            "tfr:///acme/vpc/aws//x?version=1.2.0",
            Getter::Registry,
            Some("1.2.0"),
        ),
        ("https://host.test/a.zip?ref=v1", Getter::Other, None),
    ];
    for (written, getter, revision) in cases {
        let source = RemoteSource::parse(written);
        assert_eq!(
            (source.getter, source.revision()),
            (getter, revision),
            "{written}"
        );
    }
}

#[test]
fn one_repository_has_one_identity_and_it_holds_no_token() {
    for written in [
        "github.com/Acme/vpc//x?ref=v1",
        "git@github.com:acme/vpc.git",
        "git::https://me:s3cret@github.com/acme/vpc.git?sshkey=s3cret",
    ] {
        let source = RemoteSource::parse(written);
        assert_eq!(source.identity(Tool::Terraform), "github.com/acme/vpc");
        assert!(!format!("{source} {source:?} {}", source.name()).contains("s3cret"));
    }
}

#[test]
fn a_new_parameter_leaves_the_rest_as_it_is_written() {
    let with_ref = |written, name| {
        let source = RemoteSource::parse(written).with_parameter("ref", name);
        source.with_secrets().to_owned()
    };
    assert_eq!(
        with_ref("github.com/a/b//c", Some("x/v1+a")),
        "github.com/a/b//c?ref=x/v1%2Ba"
    );
    assert_eq!(
        with_ref("git@h:a?ref=main&depth=1", Some("v2")),
        "git@h:a?ref=v2&depth=1"
    );
    assert_eq!(with_ref("git@h:a?ref=main", None), "git@h:a");
}
