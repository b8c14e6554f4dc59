"""`check` beside tflint, and how it grows with the repository."""

from collections.abc import Iterator
from pathlib import Path

from devtools import samples
from devtools.bench.harness import Bench, Command, Result, medians
from devtools.workspace import TOOLS

TFLINT = [str(TOOLS / "bin/tflint"), "--recursive", "--only", "terraform_required_providers"]


def run(bench: Bench) -> Iterator[Result]:
    tfguard, folder = bench.tfguard, bench.folder
    levels = 'extends = ["builtin:strict"]\n'
    policy = samples.write(folder, {"all-rules.hcl": levels}) / "all-rules.hcl"

    def checking(repository: Path) -> Command:
        return Command([tfguard, "check"], repository, {"TFGUARD_POLICY": str(policy)}, (0, 1))

    small, large = (samples.repository(folder / f"{n} modules", n) for n in (300, 3000))
    for repository in [small, *bench.repositories]:
        (ours,) = medians(20, checking(repository))
        (theirs,) = medians(1, Command(TFLINT, repository, codes=(0, 1, 2)))
        times = f"check {ours:.0f} ms, tflint {theirs:.0f} ms, {theirs / ours:.0f} times as fast"
        yield f"{repository.name}: {times} (at least 100)", theirs / ours >= 100
    few, many = medians(10, checking(small), checking(large))
    yield f"3000 modules: {many:.0f} ms, {many / few:.1f} times 300 (at most 13)", many / few <= 13
    peak = checking(large).peak_megabytes()
    yield f"3000 modules: {peak:.0f} MB (under 200)", peak < 200
