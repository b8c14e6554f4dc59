"""Ask a real provider for its schema."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

from devtools import mirror
from devtools.conda import Pin
from devtools.setup import install_program
from devtools.workspace import TOOLS, scratch

TERRAFORM = Pin("terraform", "1.15.5")
CACHE = TOOLS / "schemas" / f"terraform-{TERRAFORM.version}"


def run_terraform(provider: Pin, folder: Path, *arguments: str) -> bytes:
    # Built from nothing, because TF_CLI_ARGS, TF_DATA_DIR and the like would change the result.
    environment = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "CHECKPOINT_DISABLE": "1",
        "HOME": str(folder),
        "PATH": os.defpath,
        "TF_CLI_CONFIG_FILE": str(folder / "terraformrc"),
    }
    command = [str(install_program(TERRAFORM) / "terraform"), *arguments, "-no-color"]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    if result.returncode:
        raise SystemExit(f"error: cannot measure {provider}:\n{result.stderr.decode()}")
    return result.stdout


def measure(provider: Pin, folder: Path) -> bytes:
    mirror.add(folder / "mirror", provider, mirror.unpack_provider(provider, folder / "package"))
    (folder / "terraformrc").write_text(mirror.cli_config(folder / "mirror"))
    required = {provider.name: {"source": f"hashicorp/{provider.name}"}}
    (folder / "main.tf.json").write_text(
        json.dumps({"terraform": {"required_providers": required}})
    )
    run_terraform(provider, folder, "init", "-backend=false")
    return run_terraform(provider, folder, "providers", "schema", "-json")


def schema(provider: Pin) -> bytes:
    """What `terraform providers schema -json` prints for one release."""
    cached = CACHE / f"{provider.name}-{provider.version}.json.gz"
    with scratch(f"catalog-{provider.name}") as folder:
        if not cached.exists():
            sys.stderr.write(f"measuring {provider}\n")
            staged = folder / cached.name
            staged.write_bytes(gzip.compress(measure(provider, folder)))
            CACHE.mkdir(parents=True, exist_ok=True)
            staged.rename(cached)
    return gzip.decompress(cached.read_bytes())
