"""Unpacked provider mirrors, as Terraform and OpenTofu read them."""

import json
import platform
from pathlib import Path

from devtools import conda
from devtools.conda import Pin

HOSTS = ("registry.terraform.io", "registry.opentofu.org")
GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64"}


def unpack_provider(provider: Pin, folder: Path) -> Path:
    """Unpack a provider's package in `folder` and return its executable."""
    package = f"terraform-provider-{provider.name}"
    conda.unpack(Pin(package, provider.version), folder)
    # Older packages keep it in bin/, newer ones deep in plugins/.
    (executable,) = (
        path for path in folder.rglob(f"{package}_v{provider.version}*") if path.is_file()
    )
    return executable


def locations(mirror: Path, provider: Pin) -> list[Path]:
    """Where a provider's executable belongs, for each host."""
    name, version = provider
    target = f"{platform.system().lower()}_{GO_ARCHITECTURES[platform.machine()]}"
    path = Path("hashicorp", name, version, target, f"terraform-provider-{name}_v{version}")
    return [mirror / host / path for host in HOSTS]


def add(mirror: Path, provider: Pin, executable: Path) -> None:
    for location in locations(mirror, provider):
        location.parent.mkdir(parents=True, exist_ok=True)
        location.unlink(missing_ok=True)
        location.hardlink_to(executable)


def cli_config(mirror: Path) -> str:
    """A CLI configuration under which providers come from `mirror` and nowhere else."""
    return (
        "disable_checkpoint = true\n"
        "provider_installation {\n"
        f"  filesystem_mirror {{ path = {json.dumps(str(mirror))} }}\n"
        "}\n"
    )
