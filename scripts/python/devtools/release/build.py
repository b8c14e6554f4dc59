"""Compile tfguard for this machine, or from Linux on x86-64 for another."""

import os
import platform
import subprocess
import sys
from pathlib import Path

from devtools.setup import GROUPS, install_group, install_toolchain
from devtools.workspace import ROOT

OLDEST_MACOS = "13.0"
CROSS_HOST = "x86_64-unknown-linux-gnu"
# zig links musl statically, but not glibc.
CROSS_TARGETS = ["aarch64-unknown-linux-musl", "aarch64-apple-darwin", "x86_64-apple-darwin"]


def host() -> str:
    machine = platform.machine().replace("arm64", "aarch64")
    system = "apple-darwin" if sys.platform == "darwin" else "unknown-linux-gnu"
    return f"{machine}-{system}"


def targets() -> list[str]:
    """What this machine can build, its own first."""
    if host() == CROSS_HOST:
        return [host(), *CROSS_TARGETS]
    return [host()]


def build(target: str) -> Path:
    """Return the program, or raise CalledProcessError."""
    environment = dict(os.environ)
    command = ["cargo", "build"]
    if target != host():
        install_group(GROUPS["link"])
        toolchain = install_toolchain(GROUPS["cross"]["toolchain"])
        folders = [str(toolchain), str(Path(sys.executable).parent), environment["PATH"]]
        environment["PATH"] = os.pathsep.join(folders)
        # No one version of the toolchain has a standard library for each target, so it is built.
        environment["RUSTC_BOOTSTRAP"] = "1"
        command = [str(toolchain / "cargo"), "zigbuild", "-Zbuild-std=std,panic_abort"]
    if target.endswith("darwin"):
        environment["MACOSX_DEPLOYMENT_TARGET"] = OLDEST_MACOS
    elif target == host():
        environment["RUSTFLAGS"] = "-C target-feature=+crt-static"
    else:
        # zig brings the C runtime's start files, which a built standard library lacks.
        environment["RUSTFLAGS"] = "-C target-feature=+crt-static -C link-self-contained=no"
    command += ["--locked", "--release", "--target", target]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)
    target_dir = ROOT / environment.get("CARGO_TARGET_DIR", "target")
    return target_dir / target / "release" / "tfguard"
