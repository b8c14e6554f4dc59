"""What the module lock adds to a fresh `init` and to a `plan`."""

import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from devtools import samples
from devtools.bench.harness import TERRAFORM, Bench, Command, Result, medians

CALLS = 50
FILES = 20
ROUNDS = 7
PLAN_LIMIT = 1.05
INIT_LIMIT = 1.2
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]


def publish(repository: Path) -> None:
    """A module with one resource, beside the other files that a package has."""
    files = {f"docs/{number}.md": f"{repository.name}\n" * 200 for number in range(FILES)}
    samples.write(repository, files | {"main.tf": 'resource "terraform_data" "it" {}\n'})
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"], ["tag", "v1.0.0"]):
        subprocess.run([*GIT, *words], cwd=repository, check=True)


def run(bench: Bench) -> Iterator[Result]:
    root = bench.folder / "root"
    code = ""
    for number in range(CALLS):
        repository = bench.folder / f"module-{number}"
        publish(repository)
        code += f'module "m{number}" {{\n  source = "git::file://{repository}?ref=v1.0.0"\n}}\n'
    samples.write(root, {"main.tf": code})
    Command([bench.tfguard, "lock"], root).run()
    programs = (TERRAFORM, bench.tfguard)
    trace = bench.folder / "git.log"

    def fresh_init(program: str, variables: dict[str, str]) -> float:
        shutil.rmtree(root / ".terraform", ignore_errors=True)
        return Command([program, "init"], root, variables).run()

    times = [[fresh_init(program, {}) for program in programs] for _ in range(ROUNDS)]
    bare, guarded = (statistics.median(column) for column in zip(*times, strict=True))
    yield compared(f"a fresh init of {CALLS} locked calls", bare, guarded, INIT_LIMIT)

    fresh_init(bench.tfguard, {"GIT_TRACE": str(trace)})
    clones = trace.read_text().count("built-in: git clone")
    yield f"downloads: {clones} for {CALLS} packages", clones == CALLS

    bare, guarded = medians(30, *(Command([program, "plan"], root) for program in programs))
    yield compared("a plan", bare, guarded, PLAN_LIMIT)


def compared(name: str, bare: float, guarded: float, limit: float) -> Result:
    ratio = guarded / bare
    times = f"{bare:.0f} ms bare, {guarded:.0f} ms guarded"
    return f"{name}: {times}, {ratio:.2f} times (at most {limit})", ratio <= limit
