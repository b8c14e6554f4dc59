"""What proven pins and cached schemas add to other runs."""

import shutil
import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

from devtools import mirror, samples
from devtools.bench.harness import ENVIRONMENT, TERRAFORM, Bench, Command, Result, medians
from devtools.conda import Pin
from devtools.workspace import TOOLS

# No catalog knows this namespace, so only trials can cure its breaks.
UNKNOWN = "registry.terraform.io/example"
# aws 6 removed what this uses.
AWS_5_CODE = 'resource "aws_eip" "a" {\n  vpc = true\n}\n'


def offer(folder: Path, name: str, version: str, build: Path) -> None:
    """Add a release to a packed mirror. Its package is a script that starts a real build."""
    platform = build.parent.name
    package = folder / UNKNOWN / name / f"terraform-provider-{name}_{version}_{platform}.zip"
    package.parent.mkdir(parents=True, exist_ok=True)
    script = zipfile.ZipInfo(f"terraform-provider-{name}_v{version}")
    script.external_attr = 0o100755 << 16
    with zipfile.ZipFile(package, "w") as archive:
        archive.writestr(script, f"#!/bin/sh\nexec '{build}'\n")


def build_of(source: str, name: str, version: str) -> Path:
    return mirror.locations(TOOLS / source, Pin(name, version))[0]


def locked_root(folder: Path, name: str, code: str, variables: dict[str, str]) -> Path:
    """A root module that has locked the newest release."""
    versions = samples.requiring({name: ">= 1.0"}).replace("hashicorp/", "example/")
    samples.write(folder, {"main.tf": code, "versions.tf": versions})
    Command([TERRAFORM, "init"], folder, variables).run()
    return folder


def heal(bench: Bench, root: Path, variables: dict[str, str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [bench.tfguard, "heal", "--yes"],
        cwd=root,
        env=ENVIRONMENT | variables,
        capture_output=True,
        text=True,
        check=False,
    )


def programs_started(command: Command) -> int:
    trace = command.folder / "trace"
    command.run(str(TOOLS / "bin/strace"), "-f", "-qq", "-z", "-e", "execve", "-o", str(trace))
    starts = [line for line in trace.read_text().splitlines() if "execve(" in line]
    # Every guarded run has this idle shell, which stops Terraform if tfguard is killed.
    return sum("tfguard-watchdog" not in line for line in starts)


def processes(bench: Bench) -> Iterator[Result]:
    files = {"main.tf": samples.PET, "versions.tf": samples.requiring({"random": "~> 3.7"})}
    root = samples.write(bench.folder / "pinned", files)
    Command([TERRAFORM, "init"], root).run()
    for name in ("init", "plan"):
        plain = programs_started(Command([TERRAFORM, name], root))
        guarded = programs_started(Command([bench.tfguard, name], root))
        extra = guarded - plain - 1
        yield f"{name} with nothing to write: {extra} extra programs (none)", extra == 0


def cached_schemas(bench: Bench, packed: Path, variables: dict[str, str]) -> Iterator[Result]:
    for version in ("5.100.0", "6.0.0"):
        offer(packed, "aws", version, build_of("large-mirror", "aws", version))
    root = locked_root(bench.folder / "aws", "aws", AWS_5_CODE, variables)
    heal(bench, root, variables).check_returncode()
    schemas = Path(variables["XDG_CACHE_HOME"], "tfguard/schemas-2")
    shutil.copytree(schemas / UNKNOWN / "aws", schemas / "registry.terraform.io/hashicorp/aws")

    repository = samples.repository(bench.folder / "repository", 300)
    without, with_cache = medians(
        20,
        Command([bench.tfguard, "check"], repository, codes=(0, 1)),
        Command([bench.tfguard, "check"], repository, variables, (0, 1)),
    )
    ratio = with_cache / without
    times = f"{without:.0f} ms, with cached aws schemas {with_cache:.0f} ms"
    yield f"check on 300 modules: {times}, {ratio:.2f} times (at most 1.5)", ratio <= 1.5


def run(bench: Bench) -> Iterator[Result]:
    packed = bench.folder / "mirror"
    samples.write(bench.folder, {"terraformrc": mirror.cli_config(packed)})
    variables = {
        "TF_CLI_CONFIG_FILE": str(bench.folder / "terraformrc"),
        "XDG_CACHE_HOME": str(bench.folder / "cache"),
    }
    yield from processes(bench)
    yield from cached_schemas(bench, packed, variables)
