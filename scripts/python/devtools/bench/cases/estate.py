"""`upgrade --all` beside the shell loop that it replaces, and `list` on ten times the units."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from devtools import mirror, samples
from devtools.bench.cases.providers import build_of, offer
from devtools.bench.harness import ENVIRONMENT, TERRAFORM, Bench, Command, Result, medians
from devtools.workspace import TOOLS

ROOTS = 100
PROVIDERS = [f"kind{letter}" for letter in "abcde"]
MODULES = [f"part{number}" for number in range(10)]
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
LOOP = """
for root in */; do
  sed -i 's/ref=v1.0.0/ref=v1.1.0/' "$root/main.tf"
  "$0" -chdir="$root" init -upgrade && "$0" -chdir="$root" validate || exit 1
done
"""
ROOT_HCL = """locals {
  accounts = { for account in yamldecode(file("accounts.yaml")) : account.name => account }
  account  = local.accounts[basename(get_terragrunt_dir())]
}

terraform {
  source = "git::https://git.example.test/account.git?ref=${local.account.release}"
}
"""
UNIT = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n'


def git(folder: Path, *commands: str) -> None:
    for command in commands:
        subprocess.run([*GIT, *command.split()], cwd=folder, check=True)


def one_root(bench: Bench, variables: dict[str, str]) -> Path:
    """A root that is one minor behind in each of its providers and modules."""
    packed, build = bench.folder / "mirror", build_of("mirror", "random", "3.7.2")
    code = samples.requiring(dict.fromkeys(PROVIDERS, "~> 1.0")).replace("hashicorp/", "example/")
    for name in PROVIDERS:
        offer(packed, name, "1.0.0", build)
        code += f'resource "random_pet" "{name}" {{\n  provider = {name}\n}}\n'
    for name in MODULES:
        module = samples.write(bench.folder / name, {"main.tf": "locals {}\n"})
        git(module, "init -q", "add .", "commit -qm first", "tag v1.0.0")
        git(module, "commit -qm second --allow-empty", "tag v1.1.0")
        code += f'module "{name}" {{\n  source = "git::file://{module}?ref=v1.0.0"\n}}\n'
    root = samples.write(bench.folder / "one", {"main.tf": code})
    Command([TERRAFORM, "init"], root, variables).run()
    shutil.rmtree(root / ".terraform")
    for name in PROVIDERS:
        offer(packed, name, "1.1.0", build)
    return root


def fetches(command: Command, trace: Path) -> int:
    """How often it opens a provider's package, or has git serve a module."""
    strace = [str(TOOLS / "bin/strace"), "-f", "-qq", "-z", "--seccomp-bpf"]
    command.run(*strace, "-e", "execve,openat", "-o", str(trace))
    fetch = re.compile(r'execve\("[^"]*git-upload-pack"|/mirror/[^"]*\.zip"')
    with trace.open(errors="replace") as lines:
        return sum(bool(fetch.search(line)) for line in lines)


def own_peak_megabytes(command: Command) -> float:
    """The kernel's mark for the process alone, as last seen before it ends."""
    kilobytes = 0
    with subprocess.Popen(
        command.words,
        cwd=command.folder,
        env=ENVIRONMENT | command.variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        while True:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if found := re.search(r"VmHWM:\s*(\d+)", status):
                kilobytes = int(found[1])
            try:
                process.wait(timeout=0.02)
            except subprocess.TimeoutExpired:
                continue
            return kilobytes / 1000


def weekly_job(bench: Bench) -> Iterator[Result]:
    work, cache = bench.folder / "work", bench.folder / "cache"
    samples.write(bench.folder, {"terraformrc": mirror.cli_config(bench.folder / "mirror")})
    variables = {
        "TF_CLI_CONFIG_FILE": str(bench.folder / "terraformrc"),
        "XDG_CACHE_HOME": str(cache),
    }
    root = one_root(bench, variables)

    def on_fresh_roots(words: list[str], count: int = ROOTS) -> Command:
        for folder in (work, cache):
            shutil.rmtree(folder, ignore_errors=True)
        for number in range(count):
            shutil.copytree(root, work / f"root-{number}")
        return Command(words, work, variables)

    def milliseconds(words: list[str]) -> float:
        taken = on_fresh_roots(words).run()
        files = [*work.glob("*/main.tf"), *work.glob("*/.terraform.lock.hcl")]
        if any(re.search(r'1\.0\.0"', path.read_text()) for path in files):
            raise SystemExit(f"error: {words[0]} left a release behind")
        return taken

    upgrade = [bench.tfguard, "upgrade", "--all", "--yes", "--no-plan"]
    loop, own = milliseconds(["sh", "-c", LOOP, TERRAFORM]), milliseconds(upgrade)
    estate = f"{ROOTS} roots with {len(PROVIDERS)} providers and {len(MODULES)} modules"
    yield f"a loop of init -upgrade and validate on {estate}: {loop:.0f} ms", True
    yield f"upgrade --all: {own:.0f} ms, {own / loop:.2f} of that (at most 0.5)", own <= loop / 2

    peak = own_peak_megabytes(on_fresh_roots(upgrade))
    yield f"its own memory: {peak:.0f} MB (under 300)", peak < 300
    trace = bench.folder / "trace"
    for_one, for_all = (fetches(on_fresh_roots(upgrade, count), trace) for count in (1, ROOTS))
    counts = f"{for_one} for one root, {for_all} for {ROOTS}"
    yield f"reads of a source: {counts} (no more)", 0 < for_all <= for_one


def units(folder: Path, count: int) -> Path:
    names = [f"account-{number}" for number in range(count)]
    accounts = "".join(f"- name: {name}\n  owner: team\n  release: v1.0.0\n" for name in names)
    files = {f"live/{name}/terragrunt.hcl": UNIT for name in names}
    samples.write(folder, files | {"root.hcl": ROOT_HCL, "accounts.yaml": accounts})
    git(folder, "init -q")
    return folder


def run(bench: Bench) -> Iterator[Result]:
    folders = (units(bench.folder / f"units-{count}", count) for count in (300, 3000))
    small, large = medians(10, *(Command([bench.tfguard, "list"], folder) for folder in folders))
    times = f"{small:.0f} ms on 300 units that share a data file, {large:.0f} ms on 3000"
    yield f"list: {times}, {large / small:.1f} times (at most 13)", large <= 13 * small
    yield from weekly_job(bench)
