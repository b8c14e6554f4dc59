//! An `http` state backend on loopback.

use std::sync::{Arc, Mutex};

use tiny_http::{Response, Server};

#[derive(Default)]
pub struct Stored {
    pub state: String,
    /// The holder's lock info.
    pub lock: Option<String>,
    /// The method of every request so far.
    pub methods: Vec<String>,
    /// Requests are kept waiting.
    pub is_hanging: bool,
}

pub struct HttpBackend {
    pub address: String,
    pub stored: Arc<Mutex<Stored>>,
    server: Arc<Server>,
}

fn serve(server: &Server, stored: &Mutex<Stored>) {
    let mut waiting = Vec::new();
    for mut request in server.incoming_requests() {
        let mut stored = stored.lock().unwrap();
        let mut body = String::new();
        request.as_reader().read_to_string(&mut body).unwrap();
        let method = request.method().to_string();
        let (code, reply) = match (method.as_str(), stored.lock.clone()) {
            _ if stored.is_hanging => {
                waiting.push(request);
                continue;
            }
            ("GET", _) if stored.state.is_empty() => (404, String::new()),
            ("GET", _) => (200, stored.state.clone()),
            ("LOCK", Some(holder)) => (423, holder),
            ("LOCK", None) => {
                stored.lock = Some(body);
                (200, String::new())
            }
            ("UNLOCK", _) => {
                stored.lock = None;
                (200, String::new())
            }
            _ => {
                stored.state = body;
                (200, String::new())
            }
        };
        stored.methods.push(method);
        let _ = request.respond(Response::from_string(reply).with_status_code(code));
    }
}

impl HttpBackend {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let stored = Arc::<Mutex<Stored>>::default();
        let shared = (server.clone(), stored.clone());
        std::thread::spawn(move || serve(&shared.0, &shared.1));
        Self {
            address: format!("http://{}/state", server.server_addr()),
            stored,
            server,
        }
    }

    pub fn block(&self) -> String {
        let address = &self.address;
        format!(
            "terraform {{\n  backend \"http\" {{\n    address        = \"{address}\"\n    lock_address   = \"{address}\"\n    unlock_address = \"{address}\"\n  }}\n}}\n"
        )
    }

    pub fn state(&self) -> String {
        self.stored.lock().unwrap().state.clone()
    }
}

impl Drop for HttpBackend {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
