//! Which releases of a module exist: the real binary tells a registry's, and git a repository's tags.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::module_fetch::{complaint_in_full, fail_if_a_source_failed, fetch_module, module_probe};
use super::{MirrorCopies, Outcome, Output, Runner, supervise};
use crate::config::{Announced, Getter, Manifest, RemoteSource, Tool};
use crate::git;
use crate::repository::ModuleRequest;
use crate::version::{GitRefs, Release};

use crate::text::{self, pattern};
use crate::version::{Constraint, Version, parse_tolerantly};

/// A list of releases is small, so a source that takes longer will not answer at all.
const PATIENCE: Duration = Duration::from_secs(45);
/// How long git itself waits for a silent web server. It then ends its helpers, which a kill would not.
const SILENT_SECONDS: &str = "20";

/// The releases of one package. All calls of that package can share them.
pub struct ModuleReleases {
    runner: Runner,
    mirrors: MirrorCopies,
    source: RemoteSource,
    listing: Listing,
}

enum Listing {
    /// Every version in the registry.
    Registry(Vec<Version>),
    /// Only the newest version is known, so each other question costs a download.
    RegistryNewest(Version),
    Git(GitRefs),
}

impl ModuleReleases {
    /// One request and no download. The error of a source that fails is in Terraform's or git's words.
    pub fn ask(runner: &Runner, mirrors: &MirrorCopies, source: &RemoteSource) -> Result<Self> {
        let listing = match source.getter {
            Getter::Registry => list_registry(runner, mirrors, source),
            Getter::Git => list_git(runner, mirrors, source).map(Listing::Git),
            Getter::Mercurial | Getter::Oci | Getter::Other => {
                bail!("only a registry or git can list the releases of {source}")
            }
        };
        let name = source.name();
        Ok(Self {
            runner: runner.clone(),
            mirrors: mirrors.clone(),
            source: source.clone(),
            listing: listing.with_context(|| format!("cannot list the releases of {name}"))?,
        })
    }

    /// `None` for a module from a registry.
    pub fn git_refs(&self) -> Option<&GitRefs> {
        match &self.listing {
            Listing::Git(refs) => Some(refs),
            Listing::Registry(_) | Listing::RegistryNewest(_) => None,
        }
    }

    /// The newest release that a constraint selects. In git, it is of the request's series of tags.
    pub fn newest(&self, request: &ModuleRequest, within: &Constraint) -> Result<Option<Release>> {
        let version = match &self.listing {
            Listing::Git(refs) => {
                let tags = refs.releases(request.wanted.tag().as_ref(), &request.source.subdir);
                let newest = tags.into_iter().rfind(|tag| within.allows(&tag.version));
                return Ok(newest.map(|tag| refs.release(tag)));
            }
            Listing::Registry(versions) => {
                let allowed = versions.iter().filter(|version| within.allows(version));
                allowed.max().cloned()
            }
            Listing::RegistryNewest(newest) if within.allows(newest) => Some(newest.clone()),
            Listing::RegistryNewest(_) => self.selected_under(within)?,
        };
        Ok(version.map(Release::in_registry))
    }

    fn selected_under(&self, within: &Constraint) -> Result<Option<Version>> {
        if !within.is_satisfiable() {
            return Ok(None);
        }
        let probe = module_probe(&self.runner, &self.mirrors, &self.source, within)?;
        let outcome = probe.run(&["get"])?;
        let printed = String::from_utf8_lossy(&outcome.stdout);
        let downloads = Announced::all_in(&printed, &Manifest::default());
        if let Some(download) = downloads.into_iter().next() {
            return Ok(download.version);
        }
        fail_if_a_source_failed(&outcome)?;
        Ok(None)
    }
}

/// A host that never answers costs one wait, however many modules it has.
fn ask_host_of(source: &RemoteSource, command: Command) -> Result<Outcome> {
    static SILENT_HOSTS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let silent_hosts = || SILENT_HOSTS.lock().expect("no thread panicked");
    let identity = source.identity(Tool::Terraform);
    let host = identity.split('/').next().filter(|host| !host.is_empty());
    let host = host.unwrap_or(&identity);
    let silence = format!("{host} does not answer");
    ensure!(!silent_hosts().contains(host), silence);

    let program = command.get_program().to_string_lossy().into_owned();
    let outcome = supervise(command, Output::CapturedWithin(PATIENCE));
    let is_silent = match &outcome {
        Ok(outcome) => String::from_utf8_lossy(&outcome.stderr).contains("Operation too slow"),
        Err(error) => error.kind() == ErrorKind::TimedOut,
    };
    if is_silent {
        silent_hosts().insert(host.into());
        bail!(silence);
    }
    outcome.with_context(|| format!("cannot run {program}"))
}

/// Under a constraint that nothing meets, the error names the newest version and the debug log all.
fn list_registry(
    runner: &Runner,
    mirrors: &MirrorCopies,
    source: &RemoteSource,
) -> Result<Listing> {
    let impossible = Constraint::below(&Version::new(0, 0, 0));
    let probe = module_probe(runner, mirrors, source, &impossible)?;
    let log_path = probe.dir.join("debug.log");
    let mut get = probe.command(&["get"]);
    get.env("TF_LOG", "debug").env("TF_LOG_PATH", &log_path);
    let outcome = ask_host_of(source, get)?;
    fail_if_a_source_failed(&outcome)?;

    let log = std::fs::read(log_path).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let lines = pattern!(r#"found available version "([^"]+)""#).captures_iter(&log);
    let logged: Vec<Version> = lines
        .filter_map(|line| parse_tolerantly(&line[1]))
        .collect();
    match newest_in_error(&outcome)? {
        // A log is no stable interface, so it counts only if the error agrees with it.
        Some(newest) if !logged.contains(&newest) => {
            tracing::debug!(%source, "the debug log lists no versions");
            Ok(Listing::RegistryNewest(newest))
        }
        _ => Ok(Listing::Registry(logged)),
    }
}

/// `None` if the registry has only pre-releases.
fn newest_in_error(outcome: &Outcome) -> Result<Option<Version>> {
    let named = pattern!(r"The newest available version is (\S+)\.");
    for error in outcome.errors() {
        if let Some(newest) = error.capture(named).and_then(parse_tolerantly) {
            return Ok(Some(newest));
        }
        if error.says("Module has no versions") {
            return Ok(None);
        }
    }
    bail!(complaint_in_full(outcome))
}

fn list_git(runner: &Runner, mirrors: &MirrorCopies, source: &RemoteSource) -> Result<GitRefs> {
    // Only Terraform knows what to do with a key that is part of the address.
    if source.parameter("sshkey").is_some() {
        let whole = source
            .with_parameter("ref", None)
            .with_parameter("depth", None);
        let clone = fetch_module(runner, mirrors, &whole, &Constraint::default())?;
        return git::refs_of_clone(&clone.package_dir).context("git cannot read the clone");
    }
    let mut git = git::command_for_remote();
    git.args(["ls-remote", "--symref", "--"])
        .args(source.git_url())
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_HTTP_LOW_SPEED_LIMIT", "1")
        .env("GIT_HTTP_LOW_SPEED_TIME", SILENT_SECONDS)
        .stdin(Stdio::null());
    let outcome = ask_host_of(source, git)?;
    if !outcome.status.success() {
        let message = String::from_utf8_lossy(&outcome.stderr);
        let words: Vec<&str> = message.split_whitespace().collect();
        bail!(text::without_secrets(&words.join(" ")).into_owned());
    }
    Ok(GitRefs::parse(&String::from_utf8_lossy(&outcome.stdout)))
}
