//! Expands the short forms of a source, as Terraform does before it compares or records one.

use super::{Getter, RemoteSource};
use crate::text::pattern;

/// These hosts mean git, though an address on them can look like a registry's.
const GIT_HOSTS: [&str; 2] = ["github.com", "bitbucket.org"];

pub(super) fn remote_source(written: &str) -> RemoteSource {
    let (address, query) = written.split_once('?').unwrap_or((written, ""));
    let (address, subdir) = split_subdir(address);
    let mut source = RemoteSource {
        written: written.into(),
        getter: Getter::Registry,
        package: String::new(),
        subdir: clean_path(subdir),
        query: form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .collect(),
    };
    let registry_address = match address.strip_prefix("tfr://") {
        Some(rest) => rest.trim_start_matches('/'),
        None => address,
    };
    if let Some(package) = registry_package(registry_address) {
        source.package = package;
        return source;
    }

    let (forced, address) = match address.split_once("::") {
        Some((name, rest)) if name.chars().all(char::is_alphanumeric) => (Some(name), rest),
        _ => (None, address),
    };
    let (detected, url) = expand(address, &mut source);
    let getter_name = forced.or(detected);
    let scheme = url.split(':').next().unwrap_or_default();
    source.getter = match getter_name.unwrap_or(scheme) {
        "git" => Getter::Git,
        "hg" => Getter::Mercurial,
        "oci" => Getter::Oci,
        _ => Getter::Other,
    };
    source.package = match getter_name {
        Some(name) => format!("{name}::{url}"),
        None => url,
    };
    source
}

/// A subfolder follows the first `//` that is not the scheme's.
fn split_subdir(address: &str) -> (&str, &str) {
    let start = address.find("://").map_or(0, |scheme_end| scheme_end + 3);
    match address[start..].find("//") {
        Some(offset) => (&address[..start + offset], &address[start + offset + 2..]),
        None => (address, ""),
    }
}

fn clean_path(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/') {
        if name == ".." && names.last().is_some_and(|last| *last != "..") {
            names.pop();
        } else if !name.is_empty() && name != "." {
            names.push(name);
        }
    }
    names.join("/")
}

/// No pattern is used, as compiling one would slow every run that has a module.
fn registry_package(address: &str) -> Option<String> {
    let is_made_of = |part: &str, marks: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || marks.contains(c))
    };
    let parts: Vec<&str> = address.split('/').collect();
    let (host, path) = parts.split_at(parts.len().checked_sub(3)?);
    if !path.iter().all(|part| is_made_of(part, "-_")) {
        return None;
    }
    match host {
        [] => Some(address.into()),
        [host] if host.contains('.') && is_made_of(host, "-.:") && !host.contains("::") => {
            let host = host.trim_end_matches(":443").to_lowercase();
            if GIT_HOSTS.contains(&host.as_str()) {
                return None;
            }
            Some(format!("{host}/{}", path.join("/")))
        }
        _ => None,
    }
}

/// The getter that a short form implies, and its URL. Some forms also shape the subfolder or the query.
fn expand(address: &str, source: &mut RemoteSource) -> (Option<&'static str>, String) {
    if address.contains("://") {
        return (None, address.into());
    }
    let parts: Vec<&str> = address.split('/').collect();
    if let ["github.com", owner, repository, subdir @ ..] = &parts[..] {
        source.subdir = clean_path(&format!("{}/{}", subdir.join("/"), source.subdir));
        return (
            Some("git"),
            git_over_https(&format!("github.com/{owner}/{repository}")),
        );
    }
    if let Some(rest) = address.strip_prefix("git@")
        && let Some((host, path)) = rest.split_once(':')
    {
        source.query.sort();
        let path = path.strip_prefix('/').unwrap_or(path);
        return (Some("git"), format!("ssh://git@{host}/{path}"));
    }
    if parts[0] == "bitbucket.org" {
        return (Some("git"), git_over_https(address));
    }
    if parts[0].ends_with("googleapis.com") && parts.len() >= 5 {
        let path = parts[2..].join("/");
        return (
            Some("gcs"),
            format!("https://www.googleapis.com/storage/{path}"),
        );
    }
    if let Some(host) = parts[0].strip_suffix(".amazonaws.com") {
        return (Some("s3"), s3_url(host, &parts[1..].join("/")));
    }
    if address.starts_with('/') || pattern!(r"^[A-Za-z]:[/\\]").is_match(address) {
        return (None, format!("file://{}", address.replace('\\', "/")));
    }
    (None, address.into())
}

fn git_over_https(address: &str) -> String {
    format!(
        "https://{}.git",
        address.strip_suffix(".git").unwrap_or(address)
    )
}

/// A bucket's name moves from the host into the path.
fn s3_url(host: &str, key: &str) -> String {
    match host.split_once('.') {
        Some((bucket, endpoint)) => format!("https://{endpoint}.amazonaws.com/{bucket}/{key}"),
        None => format!("https://{host}.amazonaws.com/{key}"),
    }
}
