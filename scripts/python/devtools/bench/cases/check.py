"""`check` and `list` beside tflint, and how they grow with the repository."""

from collections.abc import Iterator
from pathlib import Path

from devtools import samples
from devtools.bench.harness import Bench, Command, Result, medians
from devtools.workspace import TOOLS

TFLINT = [str(TOOLS / "bin/tflint"), "--recursive", "--only", "terraform_required_providers"]
COMMANDS = ["check", "list"]


def run(bench: Bench) -> Iterator[Result]:
    tfguard, folder = bench.tfguard, bench.folder
    levels = 'extends = ["builtin:strict"]\n'
    policy = samples.write(folder, {"all-rules.hcl": levels}) / "all-rules.hcl"

    def running(name: str, repository: Path) -> Command:
        return Command([tfguard, name], repository, {"TFGUARD_POLICY": str(policy)}, (0, 1))

    small, large = (samples.repository(folder / f"{n} modules", n) for n in (300, 3000))
    for repository in [small, *bench.repositories]:
        (theirs,) = medians(1, Command(TFLINT, repository, codes=(0, 1, 2)))
        for name in COMMANDS:
            (ours,) = medians(20, running(name, repository))
            ratio = theirs / ours
            times = f"{name} {ours:.0f} ms, tflint {theirs:.0f} ms, {ratio:.0f} times as fast"
            yield f"{repository.name}: {times} (at least 150)", ratio >= 150
    for name in COMMANDS:
        few, many = medians(10, running(name, small), running(name, large))
        growth = f"{many:.0f} ms, {many / few:.1f} times 300 (at most 13)"
        yield f"{name} on 3000 modules: {growth}", many / few <= 13
        peak = running(name, large).peak_megabytes()
        yield f"{name} on 3000 modules: {peak:.0f} MB (under 200)", peak < 200
