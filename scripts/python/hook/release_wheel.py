"""A build backend that hands pip the released wheel of this checkout's version.

It runs on users' machines, so it needs only the standard library of Python 3.9.
"""

from __future__ import annotations

import hashlib
import os
import platform
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

VARIABLE = "TFGUARD_RELEASE_URL"
WEB_REMOTE = re.compile(r"(https?)://(?:[^/]*@)?(.+?)(?:\.git)?/?")
SSH_REMOTE = re.compile(r"(?:ssh://)?[\w.-]+@([\w.-]+)(?::\d+/|[:/])(.+?)(?:\.git)?/?")


def web_address(remote: str) -> str | None:
    """The page of the repository that git knows as `remote`, without credentials."""
    if web := WEB_REMOTE.fullmatch(remote):
        return f"{web[1]}://{web[2]}"
    if ssh := SSH_REMOTE.fullmatch(remote):
        return f"https://{ssh[1]}/{ssh[2]}"
    return None


def release_url() -> str:
    if url := os.environ.get(VARIABLE):
        return url.rstrip("/")
    ask_git = ["git", "config", "--get", "remote.origin.url"]
    remote = subprocess.run(ask_git, capture_output=True, text=True, check=False).stdout
    repository = web_address(remote.strip())
    if repository is None:
        raise SystemExit(f"error: this checkout has no web address; name a release in {VARIABLE}")
    manifest = Path("Cargo.toml").read_text(encoding="utf-8")
    version = re.findall(r'^version = "(.+)"', manifest, re.MULTILINE)[0]
    return f"{repository}/releases/download/v{version}"


def download(url: str) -> bytes:
    try:
        with urllib.request.urlopen(url, timeout=60) as reply:
            return bytes(reply.read())
    except (OSError, ValueError) as error:
        advice = f"{VARIABLE} can name another copy of the release"
        raise SystemExit(f"error: cannot download {url}: {error}; {advice}") from None


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    url = release_url()
    system = "macosx" if sys.platform == "darwin" else sys.platform
    machine = re.escape(platform.machine())
    wanted = rf"^([0-9a-f]{{64}})  (tfguard-[\w.+-]*{system}[\w.]*_{machine}\.whl)$"
    listed = re.search(wanted, download(f"{url}/SHA256SUMS").decode(), re.MULTILINE)
    if listed is None:
        raise SystemExit(f"error: {url} has no wheel for {sys.platform} on {platform.machine()}")
    checksum, name = listed.groups()
    wheel = download(f"{url}/{name}")
    if hashlib.sha256(wheel).hexdigest() != checksum:
        raise SystemExit(f"error: {url}/{name} does not match its checksum")
    Path(wheel_directory, name).write_bytes(wheel)
    return str(name)
