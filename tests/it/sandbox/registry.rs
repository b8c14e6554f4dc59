//! A registry of providers and modules on loopback, which Terraform knows as `HOST`.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tiny_http::{Header, Response, Server};

use super::mirror::PLATFORM;
use super::{Sandbox, signing};

pub const HOST: &str = "registry.example.test";

/// A provider's zips by platform. `None` is a build that is listed, and whose files are gone.
type Builds = BTreeMap<String, Option<Vec<u8>>>;

/// Releases go by address, without the host, and then by version.
#[derive(Default)]
struct Published {
    providers: BTreeMap<String, BTreeMap<String, Builds>>,
    modules: BTreeMap<String, BTreeMap<String, Option<Vec<u8>>>>,
    /// Such as `GET /providers/acme/random/versions`.
    requests: Vec<String>,
    /// The status of every answer while the registry is out of order.
    failure: Option<u16>,
}

pub struct Registry {
    published: Arc<Mutex<Published>>,
    server: Arc<Server>,
}

impl Sandbox {
    /// Providers of other hosts still come from the sandbox's mirror.
    pub fn start_registry(&self) -> Registry {
        let registry = Registry {
            published: Arc::default(),
            server: Arc::new(Server::http("127.0.0.1:0").unwrap()),
        };
        let server = registry.server.clone();
        let published = registry.published.clone();
        std::thread::spawn(move || serve(&server, &published));

        let url = format!("http://{}", registry.server.server_addr());
        let mirror = self.root.join("mirror");
        let config = format!(
            r#"host "{HOST}" {{
  services = {{ "modules.v1" = "{url}/modules/", "providers.v1" = "{url}/providers/" }}
}}
provider_installation {{
  filesystem_mirror {{
    path    = {mirror:?}
    exclude = ["{HOST}/*/*"]
  }}
  direct {{ include = ["{HOST}/*/*"] }}
}}
"#
        );
        self.write("../terraformrc", config);
        registry
    }
}

impl Registry {
    /// Publishes a real build, given by name and version, as a release of `namespace/name`.
    pub fn publish_provider(&self, provider: &str, version: &str, build: (&str, &str)) -> &Self {
        self.publish_provider_for(PLATFORM, provider, version, build)
    }

    /// The package is a script that starts the build, which keeps downloads and checksums cheap.
    pub fn publish_provider_for(
        &self,
        platform: &str,
        provider: &str,
        version: &str,
        build: (&str, &str),
    ) -> &Self {
        let program = format!("terraform-provider-{}_v{}", build.0, build.1);
        let program = Sandbox::build_of(build).join(program);
        let script = format!("#!/bin/sh\n# {version} {platform}\nexec {program:?} \"$@\"\n");
        let name = provider.rsplit('/').next().unwrap();
        let package = zip(&[(&format!("terraform-provider-{name}_v{version}"), &script)]);
        self.put_build(platform, provider, version, Some(package))
    }

    /// Lists a release whose downloads answer 404.
    pub fn list_without_files(&self, provider: &str, version: &str) -> &Self {
        self.put_build(PLATFORM, provider, version, None)
    }

    fn put_build(
        &self,
        platform: &str,
        provider: &str,
        version: &str,
        zip: Option<Vec<u8>>,
    ) -> &Self {
        let mut published = self.published.lock().unwrap();
        let releases = published.providers.entry(provider.into()).or_default();
        let builds = releases.entry(version.into()).or_default();
        builds.insert(platform.into(), zip);
        self
    }

    /// Publishes files, each a path and its text, as a release of `namespace/name/system`.
    pub fn publish_module(&self, module: &str, version: &str, files: &[(&str, &str)]) -> &Self {
        let mut published = self.published.lock().unwrap();
        let releases = published.modules.entry(module.into()).or_default();
        releases.insert(version.into(), Some(zip(files)));
        self
    }

    /// Lists a release of a module whose download answers 404.
    pub fn list_module_without_files(&self, module: &str, version: &str) -> &Self {
        let mut published = self.published.lock().unwrap();
        let releases = published.modules.entry(module.into()).or_default();
        releases.insert(version.into(), None);
        self
    }

    /// From now on every answer has this status: 401 wants credentials, and 503 is down.
    pub fn fail_with(&self, status: u16) -> &Self {
        self.published.lock().unwrap().failure = Some(status);
        self
    }

    /// Its own host and port. Any path but those of the protocol answers 404.
    pub fn address(&self) -> String {
        self.server.server_addr().to_string()
    }

    /// The requests since this was last called.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.published.lock().unwrap().requests)
    }

    /// Those of `take_requests` that fetch a package.
    pub fn take_downloads(&self) -> Vec<String> {
        let mut requests = self.take_requests();
        requests.retain(|request| request.starts_with("GET ") && request.ends_with(".zip"));
        requests
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
    for (path, text) in files {
        archive.start_file(*path, options).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn sha256(bytes: &[u8]) -> String {
    signing::hex(&Sha256::digest(bytes))
}

fn serve(server: &Server, published: &Mutex<Published>) {
    for request in server.incoming_requests() {
        let path = request.url().split('?').next().unwrap().to_owned();
        let parts: Vec<&str> = path.split('/').skip(1).collect();
        let mut published = published.lock().unwrap();
        published
            .requests
            .push(format!("{} {path}", request.method()));
        let body = match &parts[..] {
            ["providers", namespace, name, rest @ ..] => {
                published.provider_answer(&format!("{namespace}/{name}"), rest)
            }
            ["modules", namespace, name, system, rest @ ..] => {
                published.module_answer(&format!("{namespace}/{name}/{system}"), rest)
            }
            _ => None,
        };
        let mut response = match body {
            Some(body) => Response::from_data(body),
            None => Response::from_string("Not Found").with_status_code(404),
        };
        if let Some(status) = published.failure {
            response = Response::from_string("Out of order").with_status_code(status);
        } else if let ["modules", .., "download"] = parts[..] {
            response.add_header(Header::from_bytes("X-Terraform-Get", "./module.zip").unwrap());
        }
        // A client that has seen enough may hang up.
        let _ = request.respond(response);
    }
}

impl Published {
    fn module_answer(&self, module: &str, path: &[&str]) -> Option<Vec<u8>> {
        let releases = self.modules.get(module)?;
        let answer = match path {
            ["versions"] => {
                let versions: Value = releases.keys().map(|it| json!({ "version": it })).collect();
                json!({ "modules": [{ "versions": versions }] })
            }
            [version, "download"] if releases.contains_key(*version) => {
                json!({ "location": "./module.zip" })
            }
            [version, "module.zip"] => return releases.get(*version)?.clone(),
            _ => return None,
        };
        Some(answer.to_string().into())
    }

    fn provider_answer(&self, provider: &str, path: &[&str]) -> Option<Vec<u8>> {
        let releases = self.providers.get(provider)?;
        if path == ["versions"] {
            let versions: Value = releases.iter().map(listing).collect();
            return Some(json!({ "versions": versions }).to_string().into());
        }
        let (version, path) = path.split_first()?;
        let builds = releases.get(*version)?;
        match path {
            ["download", system, architecture] => {
                let platform = format!("{system}_{architecture}");
                let zip = builds.get(&platform)?.as_deref().unwrap_or_default();
                let folder = format!("/providers/{provider}/{version}");
                let package = json!({
                    "protocols": ["5.0"],
                    "os": system,
                    "arch": architecture,
                    "filename": format!("{platform}.zip"),
                    "download_url": format!("{folder}/{platform}.zip"),
                    "shasum": sha256(zip),
                    "shasums_url": format!("{folder}/SHA256SUMS"),
                    "shasums_signature_url": format!("{folder}/SHA256SUMS.sig"),
                    "signing_keys": { "gpg_public_keys": [signing::public_key()] },
                });
                Some(package.to_string().into())
            }
            ["SHA256SUMS"] => checksums(builds),
            ["SHA256SUMS.sig"] => Some(signing::detached_signature(&checksums(builds)?)),
            [file] => builds.get(file.strip_suffix(".zip")?)?.clone(),
            _ => None,
        }
    }
}

fn listing((version, builds): (&String, &Builds)) -> Value {
    let platforms: Value = builds
        .keys()
        .filter_map(|platform| platform.split_once('_'))
        .map(|(system, architecture)| json!({ "os": system, "arch": architecture }))
        .collect();
    json!({ "version": version, "protocols": ["5.0"], "platforms": platforms })
}

fn checksums(builds: &Builds) -> Option<Vec<u8>> {
    let mut lines = String::new();
    for (platform, zip) in builds {
        lines += &format!("{}  {platform}.zip\n", sha256(zip.as_ref()?));
    }
    Some(lines.into())
}
