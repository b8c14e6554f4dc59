"""A packed mirror of providers, served on loopback, that counts its downloads."""

import contextlib
import json
import ssl
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MAKE_CERTIFICATE = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1"
    " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
)


@dataclass
class ServedMirror:
    packed: Path
    # These make it Terraform's only source.
    variables: dict[str, str] = field(default_factory=dict)
    downloads: list[str] = field(default_factory=list)

    def take_downloads(self) -> list[str]:
        """The names of the packages that were asked for since the last call."""
        taken, self.downloads = self.downloads, []
        return taken

    def answer(self, request: str) -> bytes:
        """As the network mirror protocol has it."""
        path = self.packed / request.lstrip("/")
        if path.suffix == ".zip":
            self.downloads.append(path.name)
            return path.read_bytes()
        versions: dict[str, dict[str, str]] = {}
        archives = {}
        for package in path.parent.glob("*.zip"):
            _, version, platform = package.stem.split("_", 2)
            versions[version] = {}
            if version == path.stem:
                archives[platform] = {"url": package.name}
        listing = {"versions": versions} if path.stem == "index" else {"archives": archives}
        return json.dumps(listing).encode()


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[ServedMirror]:
    mirror = ServedMirror(folder / "packed")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = mirror.answer(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object, **__: object) -> None:
            pass

    # Terraform takes a network mirror only over TLS.
    subprocess.run(MAKE_CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        source = f'network_mirror {{ url = "https://127.0.0.1:{server.server_port}/" }}'
        (folder / "terraformrc").write_text(f"provider_installation {{\n  {source}\n}}\n")
        mirror.variables = {
            "TF_CLI_CONFIG_FILE": str(folder / "terraformrc"),
            "SSL_CERT_FILE": str(folder / "certificate.pem"),
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield mirror
        finally:
            server.shutdown()
