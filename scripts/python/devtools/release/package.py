"""Turn a built program into the files of a release."""

import hashlib
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from devtools.release.build import OLDEST_MACOS
from devtools.workspace import ROOT

CRATE: dict[str, str] = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]
NAME = f"tfguard-{CRATE['version']}"
UNSET_ADDRESS = "RELEASE_URL=''\n"


def wheel_platforms(target: str) -> list[str]:
    machine = target.split("-")[0]
    if target.endswith("darwin"):
        release = OLDEST_MACOS.replace(".", "_")
        return [f"macosx_{release}_{machine.replace('aarch64', 'arm64')}"]
    # A static program runs beside any C library.
    return [f"manylinux_2_17_{machine}", f"musllinux_1_1_{machine}"]


def checksum_line(file: Path) -> str:
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"


def write_installer(folder: Path, url: str) -> None:
    script = (ROOT / "install.sh").read_text()
    if script.count(UNSET_ADDRESS) != 1:
        raise SystemExit(f"error: install.sh needs one line {UNSET_ADDRESS}")
    script = script.replace(UNSET_ADDRESS, f"RELEASE_URL={shlex.quote(url)}\n")
    (folder / "install.sh").write_text(script)
    (folder / "install.sh").chmod(0o755)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def write_archive(program: Path, target: str, folder: Path) -> Path:
    """The installer must be in `folder` already."""
    name = f"{NAME}-{target}"
    path = folder / f"{name}.tar.gz"
    members = {
        "tfguard": program.resolve(),
        "install.sh": folder / "install.sh",
        "LICENSE": ROOT / "LICENSE",
        "README.md": ROOT / "README.md",
    }
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for member, source in members.items():
            archive.add(source, f"{name}/{member}", filter=without_owner)
    (folder / f"{path.name}.sha256").write_text(checksum_line(path))
    return path


def write_wheel(program: Path, target: str, folder: Path) -> Path:
    """A wheel that holds no Python: pip puts its one script on PATH."""
    platforms = wheel_platforms(target)
    with tempfile.TemporaryDirectory() as scratch:
        scripts = Path(scratch, f"{NAME}.data", "scripts")
        scripts.mkdir(parents=True)
        shutil.copy(program, scripts / "tfguard")
        info = Path(scratch, f"{NAME}.dist-info")
        info.mkdir()
        shutil.copy(ROOT / "LICENSE", info)
        (info / "METADATA").write_text(
            "Metadata-Version: 2.1\nName: tfguard\n"
            f"Version: {CRATE['version']}\nSummary: {CRATE['description']}\n"
            f"License: {CRATE['license']}\n"
        )
        tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)
        (info / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: tfguard\nRoot-Is-Purelib: false\n{tags}"
        )
        pack = [sys.executable, "-m", "wheel", "pack", "--dest-dir", str(folder), scratch]
        subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
    return folder / f"{NAME}-py3-none-{'.'.join(platforms)}.whl"


def write_checksums(folder: Path) -> None:
    """The list from which installers choose. It leaves out what older versions left there."""
    files = [*sorted(folder.glob(f"{NAME}-*.tar.gz")), *sorted(folder.glob(f"{NAME}-*.whl"))]
    (folder / "SHA256SUMS").write_text("".join(map(checksum_line, files)))
