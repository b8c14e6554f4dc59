"""`review` of a bump in one root among many."""

import re
import shutil
import subprocess
from collections.abc import Iterator

from devtools import samples
from devtools.bench.harness import TERRAFORM, Bench, Command, Result, medians

ROOTS = 300
BUMPED = "root-7"
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]


def run(bench: Bench) -> Iterator[Result]:
    one, work, log = (bench.folder / name for name in ("one", "work", "runs.log"))
    pin = samples.requiring({"random": "3.6.3"})
    samples.write(one, {"main.tf": samples.PET, "versions.tf": pin})
    Command([TERRAFORM, "init"], one).run()
    shutil.rmtree(one / ".terraform")
    for number in range(ROOTS):
        shutil.copytree(one, work / f"root-{number}")
    samples.write(work, {".gitignore": ".terraform/\n"})
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "roots"]):
        subprocess.run([*GIT, *words], cwd=work, check=True)
    samples.write(work / BUMPED, {"versions.tf": samples.requiring({"random": "3.7.2"})})
    Command([TERRAFORM, "init", "-upgrade"], work / BUMPED).run()

    spy = bench.folder / "terraform"
    spy.write_text(f'#!/bin/sh\necho "$PWD $*" >>"{log}"\nexec "{TERRAFORM}" "$@"\n')
    spy.chmod(0o755)
    Command([bench.tfguard, "review"], work, {"TFGUARD_TERRAFORM": str(spy)}).run()
    roots = set(re.findall(r"root-\d+", log.read_text()))
    yield f"Terraform is started for {len(roots)} of {ROOTS} roots", roots == {BUMPED}

    alone, among_all = medians(
        5,
        Command([bench.tfguard, "review", BUMPED], work),
        Command([bench.tfguard, "review"], work),
    )
    yield f"review: {alone:.0f} ms for that root, {among_all:.0f} ms for all {ROOTS}", True
