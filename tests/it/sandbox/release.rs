//! A release of the program under test, served on loopback as a forge would serve it.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use tiny_http::{Response, Server};

use super::{REPOSITORY, Sandbox, TFGUARD};

/// The repository that has the release, as `owner/name`.
pub const RELEASE_REPOSITORY: &str = "acme/tfguard";

pub struct Release {
    pub folder: PathBuf,
    pub server_url: String,
    pub url: String,
    server: Arc<Server>,
}

impl Sandbox {
    /// Packages the binary that is already built.
    pub fn release(&self) -> Release {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let server_url = format!("http://{}", server.server_addr());
        let version = env!("CARGO_PKG_VERSION");
        let path = format!("{RELEASE_REPOSITORY}/releases/download/v{version}");
        let served = self.root.join("served files");
        let release = Release {
            folder: served.join(&path),
            url: format!("{server_url}/{path}"),
            server_url,
            server: server.clone(),
        };
        let arguments = format!(
            "{:?} --binary {TFGUARD:?} --url {}",
            release.folder, release.url
        );
        self.run(format!("{REPOSITORY}/scripts/release"), &arguments)
            .passes();
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let file = File::open(served.join(&request.url()[1..]));
                // The client may have gone.
                let _ = match file {
                    Ok(file) => request.respond(Response::from_file(file)),
                    Err(_) => request.respond(Response::empty(404)),
                };
            }
        });
        release
    }

    /// Lets a test run the cargo that built it, without a network.
    pub fn with_cargo() -> Self {
        let mut sandbox = Self::default();
        let toolchain = PathBuf::from(env!("CARGO")).with_file_name("");
        let cargo_home = match std::env::var_os("CARGO_HOME") {
            Some(folder) => PathBuf::from(folder),
            None => std::env::home_dir().unwrap().join(".cargo"),
        };
        let path = format!("{}:{}", toolchain.display(), sandbox.env["PATH"].display());
        sandbox
            .set("PATH", path)
            .set("CARGO_HOME", cargo_home)
            .set("CARGO_NET_OFFLINE", "true");
        sandbox
    }
}

impl Release {
    /// The one file whose name ends so.
    pub fn file(&self, ending: &str) -> PathBuf {
        let entries = self.folder.read_dir().unwrap();
        entries
            .map(|entry| entry.unwrap().path())
            .find(|path| path.to_str().unwrap().ends_with(ending))
            .unwrap_or_else(|| panic!("the release has no *{ending}"))
    }

    /// Changes a file after its checksum was taken.
    pub fn corrupt(&self, ending: &str) {
        let path = self.file(ending);
        let mut bytes = std::fs::read(&path).unwrap();
        bytes.push(0);
        std::fs::write(path, bytes).unwrap();
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
