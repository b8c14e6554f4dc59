"""Install groups of development tools into .tools."""

import argparse
import importlib.metadata
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from devtools import conda, mirror
from devtools.conda import Pin
from devtools.workspace import SOURCES, TOOLS, scratch

Group = dict[str, list[str]]

GROUPS: dict[str, Group] = tomllib.loads((SOURCES / "groups.toml").read_text())
MIRROR = TOOLS / "mirror"
LARGE_MIRROR = TOOLS / "large-mirror"


def install_program(package: Pin, *, dependencies: bool = False) -> Path:
    """Install a package unless it is there, and return its folder of programs."""
    prefix = TOOLS / f"{package.name}-{package.version}"
    with scratch("setup") as folder:
        if not prefix.exists():
            print(f"installing {package}", file=sys.stderr)
            staged = folder / "prefix"
            if dependencies:
                conda.install(package, staged, prefix)
            else:
                conda.unpack(package, staged)
            staged.rename(prefix)
    return prefix / "bin"


def install_toolchain(packages: list[str]) -> Path:
    """Unpack packages into one folder unless it is there, and return its folder of programs."""
    first = Pin.parse(packages[0])
    prefix = TOOLS / f"{first.name}-{first.version}"
    with scratch("setup") as folder:
        if not prefix.exists():
            print("installing", *packages, file=sys.stderr)
            for package in map(Pin.parse, packages):
                conda.unpack(package, folder / package.name)
                shutil.copytree(
                    folder / package.name, folder / "prefix", symlinks=True, dirs_exist_ok=True
                )
            (folder / "prefix").rename(prefix)
    return prefix / "bin"


def install_provider(provider: Pin, destination: Path) -> None:
    with scratch("setup") as folder:
        if not all(path.exists() for path in mirror.locations(destination, provider)):
            print(f"installing provider {provider}", file=sys.stderr)
            mirror.add(destination, provider, mirror.unpack_provider(provider, folder))


def install_python(requirements: list[str]) -> None:
    installed = importlib.metadata.distributions()
    present = {f"{each.name.replace('_', '-')}=={each.version}" for each in installed}
    if not present.issuperset(requirements):
        print("installing", *requirements, file=sys.stderr)
        pip = [sys.executable, "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, *requirements], check=True)


def link(program: Path) -> None:
    (TOOLS / "bin").mkdir(exist_ok=True)
    with scratch("setup") as folder:
        (folder / "link").symlink_to(".." / program.relative_to(TOOLS))
        (folder / "link").replace(TOOLS / "bin" / program.name)


def install_group(group: Group) -> None:
    for name in group.get("include", []):
        install_group(GROUPS[name])
    for key in ("programs", "solved"):
        for package in map(Pin.parse, group.get(key, [])):
            programs = install_program(package, dependencies=key == "solved")
            if package.name in group.get("links", []):
                link(programs / package.name)
    if "toolchain" in group:
        install_toolchain(group["toolchain"])
    for provider in map(Pin.parse, group.get("providers", [])):
        install_provider(provider, MIRROR)
    for provider in map(Pin.parse, group.get("large_providers", [])):
        install_provider(provider, LARGE_MIRROR)
    install_python(group.get("python", []))


def write_cli_config() -> None:
    MIRROR.mkdir(exist_ok=True)
    # Renamed into place: a Terraform that read it half-written would go to the registry.
    with scratch("setup") as folder:
        (folder / "terraformrc").write_text(mirror.cli_config(MIRROR))
        (folder / "terraformrc").replace(TOOLS / "terraformrc")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/setup", description=__doc__)
    known = ", ".join(GROUPS)
    parser.add_argument(
        "groups", nargs="*", default=["test"], metavar="GROUP", help=f"{known} (default: test)"
    )
    names = parser.parse_args().groups
    if unknown := [name for name in names if name not in GROUPS]:
        parser.error(f"unknown group {unknown[0]}; choose from {known}")
    for name in names:
        install_group(GROUPS[name])
    write_cli_config()


if __name__ == "__main__":
    main()
