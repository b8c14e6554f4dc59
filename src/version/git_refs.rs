//! The branches and tags of a git repository.

use super::Release;
use super::Tag;

#[derive(Clone, Debug, Default)]
pub struct GitRefs {
    /// The commit that is checked out, or the tip of the default branch.
    pub head: Option<String>,
    pub default_branch: Option<String>,
    pub branches: Vec<String>,
    pub tags: Vec<GitTag>,
}

#[derive(Clone, Debug)]
pub struct GitTag {
    pub name: String,
    pub commit: String,
}

impl GitRefs {
    /// Reads what `git ls-remote --symref` prints.
    pub fn parse(listing: &str) -> Self {
        let mut refs = Self::default();
        for (target, name) in listing.lines().filter_map(|line| line.split_once('\t')) {
            if let Some(branch) = target.strip_prefix("ref: refs/heads/") {
                refs.default_branch = Some(branch.into());
            } else if name == "HEAD" {
                refs.head = Some(target.into());
            } else if let Some(branch) = name.strip_prefix("refs/heads/") {
                refs.branches.push(branch.into());
            } else if let Some(tag) = name.strip_prefix("refs/tags/") {
                // An annotated tag is followed by a line with its commit.
                if tag.ends_with("^{}") {
                    refs.tags.pop();
                }
                refs.tags.push(GitTag {
                    name: tag.trim_end_matches("^{}").into(),
                    commit: target.into(),
                });
            }
        }
        refs
    }

    pub fn has(&self, name: &str) -> bool {
        let branch = name
            .trim_start_matches("refs/")
            .trim_start_matches("heads/");
        let tag = name.trim_start_matches("refs/").trim_start_matches("tags/");
        self.branches.iter().any(|known| known == branch) || self.commit_of(tag).is_some()
    }

    pub fn commit_of(&self, tag: &str) -> Option<&str> {
        let found = self.tags.iter().find(|known| known.name == tag)?;
        Some(&found.commit)
    }

    /// The tags that name releases of one module, oldest first. A repository of many modules gives
    /// each a prefix, so these are the tags that look like the one in use, or else name the subfolder.
    pub fn releases(&self, in_use: Option<&Tag>, subdir: &str) -> Vec<Tag> {
        let mut tags: Vec<Tag> = self
            .tags
            .iter()
            .filter_map(|tag| Tag::parse(&tag.name))
            .collect();
        let folder = subdir.rsplit('/').next().unwrap_or_default();
        let names_folder =
            |tag: &Tag| !folder.is_empty() && tag.series().rsplit('/').next() == Some(folder);
        if let Some(in_use) = in_use {
            tags.retain(|tag| tag.series() == in_use.series());
        } else if tags.iter().any(names_folder) {
            tags.retain(names_folder);
        } else {
            tags.retain(|tag| tag.series().is_empty());
        }
        // Of `v2` and `v2.0.0`, the longer name is the one that stays put.
        tags.sort_by_key(|tag| (tag.version.clone(), std::cmp::Reverse(tag.name.len())));
        tags.dedup_by(|later, kept| later.version == kept.version);
        tags
    }

    pub fn release(&self, tag: Tag) -> Release {
        let git_tag = self.tags.iter().find(|known| known.name == tag.name);
        Release {
            version: tag.version,
            tag: git_tag.cloned(),
        }
    }

    /// The newest tag of a release at a commit, whose hash may be cut short.
    pub fn release_at(&self, hash: &str, in_use: Option<&Tag>, subdir: &str) -> Option<Tag> {
        let is_there = |tag: &Tag| {
            self.commit_of(&tag.name)
                .is_some_and(|commit| commit.starts_with(hash))
        };
        self.releases(in_use, subdir).into_iter().rfind(is_there)
    }
}
