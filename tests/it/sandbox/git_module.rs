//! A module in a git repository beside the project.

use std::path::PathBuf;

use super::Sandbox;

pub struct GitModule<'a> {
    sandbox: &'a Sandbox,
    /// Relative to the project.
    relative: String,
    dir: PathBuf,
}

impl Sandbox {
    /// An empty repository, on the branch `main`.
    pub fn git_module(&self, name: &str) -> GitModule<'_> {
        let module = GitModule {
            sandbox: self,
            relative: format!("../upstream/{name}"),
            dir: self.root.join("upstream").join(name),
        };
        std::fs::create_dir_all(&module.dir).unwrap();
        module.git("init -q -b main");
        module
    }
}

impl GitModule<'_> {
    /// Runs git in the repository, and returns what it prints.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let author = "-c user.name=test -c user.email=test@example.invalid";
        let line = format!("-C {} {author} {arguments}", self.relative);
        self.sandbox.run("git", &line).passes().stdout.trim().into()
    }

    /// Commits these files, each a path and its text, in the place of all others. Returns the hash.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        self.git("rm -rq --ignore-unmatch .");
        for (path, text) in files {
            self.sandbox
                .write(&format!("{}/{path}", self.relative), text);
        }
        self.git("add .");
        self.git("commit -q --allow-empty -m change");
        self.git("rev-parse HEAD")
    }

    /// Like `commit`, with an annotated tag.
    pub fn release(&self, tag: &str, files: &[(&str, &str)]) -> String {
        let commit = self.commit(files);
        self.git(&format!("tag -a -m release {tag}"));
        commit
    }

    /// The source at a branch, tag or commit. With `""`, it has no `ref`.
    pub fn source(&self, revision: &str) -> String {
        let address = format!("git::file://{}", self.dir.display());
        if revision.is_empty() {
            return address;
        }
        format!("{address}?ref={revision}")
    }
}
