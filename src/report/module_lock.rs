//! What is said when modules are not what their lock holds, and when the lock changes.

use std::path::Path;

use super::console;
use crate::config::module_lock::{Entries, LockedModule, ModuleLock, UNIT_SOURCE, name_of};
use crate::engine::module_lock::{Fault, Found, Notice, Problem};
use crate::text;

const IF_TRUSTED: &str = "     (only once you have found out why, and trust the new code)";

/// The module lock in one folder, as people who work elsewhere must name it.
pub struct LockWording<'a> {
    pub dir: &'a Path,
    /// The command that installs modules there, as in `tfguard init`.
    pub init: String,
}

impl<'a> LockWording<'a> {
    pub fn for_root(dir: &'a Path) -> Self {
        let init = match text::path(dir).as_str() {
            "." => "tfguard init".into(),
            path => text::shell_command(["tfguard", &format!("-chdir={path}"), "init"]),
        };
        Self { dir, init }
    }

    pub fn for_unit(dir: &'a Path) -> Self {
        let init = match text::path(dir).as_str() {
            "." => "terragrunt init".into(),
            path => text::shell_command(["terragrunt", "init", "--working-dir", path]),
        };
        Self { dir, init }
    }

    fn file(&self) -> String {
        text::path(&ModuleLock::path_in(self.dir))
    }

    fn lock_command(&self, flags: &[&str]) -> String {
        let dir = text::path(self.dir);
        let mut words = vec!["tfguard", "lock"];
        words.extend(flags);
        if dir.starts_with('-') {
            words.push("--");
        }
        if dir != "." {
            words.push(&dir);
        }
        text::shell_command(words)
    }

    fn accept_command(&self, key: &str) -> String {
        let name = match key {
            UNIT_SOURCE => "unit".into(),
            key => name_of(key),
        };
        self.lock_command(&["--accept", &name])
    }

    /// What is wrong, in one line, and the lines that go below it.
    pub fn explain(&self, problem: &Problem) -> (String, Vec<String>) {
        let (name, file) = (name_of(&problem.key), self.file());
        let accept = self.accept_command(&problem.key);
        match &problem.fault {
            Fault::Unlocked { locked } => {
                let headline = match locked {
                    Some(locked) => format!(
                        "{name} no longer asks for {}, which {file} holds",
                        with_source(locked)
                    ),
                    None => format!("{name} is not in {file}"),
                };
                let run = format!("run: {}", self.lock_command(&[]));
                (headline, vec![run, "     (then commit the file)".into()])
            }
            Fault::Unavailable { locked, cause } => (
                format!("cannot get {} for {name}, which {file} holds", with_source(locked)),
                vec![
                    cause.clone(),
                    format!("run: {accept}"),
                    "     (only if that release is gone for good; it locks what the source offers now)".into(),
                ],
            ),
            Fault::OtherContents { locked, came } => (
                format!("the source of {name} now serves other contents than {file} holds"),
                vec![
                    format!("locked: {}", with_hash(locked)),
                    format!("came:   {}", with_hash(came)),
                    format!("run: {accept}"),
                    IF_TRUSTED.into(),
                ],
            ),
            Fault::WouldMove { locked, came } => (
                format!(
                    "-upgrade moves {name} from {} to {}, and this run may not write {file}",
                    locked.release(),
                    came.release()
                ),
                vec!["do:  leave out -upgrade, or run it in fix mode and commit the file".into()],
            ),
            Fault::OtherDownload { locked, found } => {
                let found = match found {
                    Found::Release(release) => release.clone(),
                    Found::ChangedFiles(files) => format!("other contents in {}", text::list(files)),
                };
                let mut details = vec![
                    format!("locked: {}", with_source(locked)),
                    format!("found:  {found}"),
                ];
                if problem.key == UNIT_SOURCE {
                    details.extend([
                        format!("run: {} --source-update", self.init),
                        "     (it installs the locked release in a new copy)".into(),
                        format!("or:  {accept}"),
                        IF_TRUSTED.into(),
                    ]);
                } else {
                    details.push(format!("run: {}", self.init));
                    details.push("     (it installs the locked release)".into());
                }
                (format!("the download of {name} is not what {file} holds"), details)
            }
        }
    }

    pub fn print_problems(&self, level: &str, problems: &[Problem]) {
        for problem in problems {
            let (headline, details) = self.explain(problem);
            console::print_paragraph(&format!("{level}: {headline}"), &details);
        }
    }

    pub fn print_notices(&self, notices: &[Notice]) {
        for notice in notices {
            match notice {
                Notice::TagMoved {
                    key,
                    locked,
                    commit,
                } => {
                    let change = match commit {
                        Some(commit) => format!("has moved to commit {commit}"),
                        None => "cannot be fetched by its name any more".into(),
                    };
                    console::print_paragraph(
                        &format!(
                            "warning: the tag of {} {change}; it stays on the locked {}",
                            name_of(key),
                            locked.release()
                        ),
                        &[format!(
                            "if you trust what it is now, run: {}",
                            self.accept_command(key)
                        )],
                    );
                }
                Notice::Restored { key, files } => console::print_status(&format!(
                    "replaced the download of {}, as it differed from the locked release in {}",
                    name_of(key),
                    text::list(files)
                )),
            }
        }
    }

    /// One line for all that a lock gained, and one for each other change.
    pub fn print_changes(&self, before: &Entries, after: &Entries) {
        let file = self.file();
        let mut added = Vec::new();
        for (key, entry) in after {
            let name = name_of(key);
            match before.get(key) {
                None => added.push(format!("{name} at {}", entry.release())),
                Some(old) if old == entry => {}
                Some(old) if old.release() == entry.release() && old.source == entry.source => {
                    console::print_status(&format!(
                        "locked the new contents of {name} at {} in {file}",
                        entry.release()
                    ));
                }
                Some(old) => console::print_status(&format!(
                    "moved {name} from {} to {} in {file}",
                    old.release(),
                    entry.release()
                )),
            }
        }
        if !added.is_empty() {
            console::print_status(&format!("locked {} in {file}", text::list(added)));
        }
        let gone = before.keys().filter(|key| !after.contains_key(*key));
        let gone: Vec<String> = gone.map(|key| name_of(key)).collect();
        if !gone.is_empty() {
            console::print_status(&format!("took {} out of {file}", text::list(gone)));
        }
    }
}

fn with_source(entry: &LockedModule) -> String {
    let package = entry.remote().name();
    if entry.version.is_none() && entry.commit.is_none() && entry.remote().revision().is_none() {
        return package;
    }
    format!("{package} {}", entry.release())
}

fn with_hash(entry: &LockedModule) -> String {
    let folder = entry
        .folder
        .iter()
        .map(|folder| format!(", folder {folder}"));
    let hash = entry.hashes.first().map_or("", String::as_str);
    format!(
        "{}{}, {hash}",
        with_source(entry),
        folder.collect::<String>()
    )
}
