"""`upgrade` with real plans on applied root modules, beside a shell loop that plans each once."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from devtools import samples
from devtools.bench.harness import TERRAFORM, Bench, Command, Result

ROOTS = 20
ROUNDS = 5
LIMIT = 0.8
LOOP = """
for root in */; do
  sed -i 's/~> 2.3/~> 3.7/' "$root/versions.tf"
  "$0" -chdir="$root" init -upgrade && "$0" -chdir="$root" plan || exit 1
done
"""
PENDING = 'resource "random_id" "new" {\n  byte_length = 4\n}\n'


def from_the_start(words: list[str], one: Path) -> float:
    """Each run gets roots that have not moved, and no cached schema."""
    work, cache = one.with_name("work"), one.with_name("cache")
    for folder in (work, cache):
        shutil.rmtree(folder, ignore_errors=True)
    for number in range(ROOTS):
        shutil.copytree(one, work / f"root-{number}", symlinks=True)
    milliseconds = Command(words, work, {"XDG_CACHE_HOME": str(cache)}).run()
    moved = [path for path in work.glob("*/.terraform.lock.hcl") if "3.7.2" in path.read_text()]
    if len(moved) != ROOTS:
        raise SystemExit(f"error: {words[0]} moved {len(moved)} of {ROOTS} roots")
    return milliseconds


def measure(bench: Bench, one: Path) -> tuple[float, float]:
    """The loop's time and that of `upgrade`, which `--plan` keeps from skipping a plan."""
    upgrade = [bench.tfguard, "upgrade", "random", "--to", "3", "--plan"]
    commands = (["sh", "-c", LOOP, TERRAFORM], upgrade)
    times = [[from_the_start(words, one) for words in commands] for _ in range(ROUNDS)]
    loop, own = (statistics.median(column) for column in zip(*times, strict=True))
    return loop, own


def run(bench: Bench) -> Iterator[Result]:
    one = bench.folder / "one"
    pin = samples.requiring({"random": "~> 2.3"})
    samples.write(one, {"main.tf": samples.PET, "versions.tf": pin})
    Command([TERRAFORM, "init"], one).run()
    Command([TERRAFORM, "apply", "-auto-approve"], one).run()

    loop, own = measure(bench, one)
    yield f"a loop of init -upgrade and plan on {ROOTS} applied roots: {loop:.0f} ms", True
    yield f"upgrade: {own:.0f} ms, {own / loop:.2f} of that (at most {LIMIT})", own <= LIMIT * loop

    samples.write(one, {"pending.tf": PENDING})
    loop, own = measure(bench, one)
    yield f"with a change pending in each root: {own:.0f} ms, {own / loop:.2f} of the loop", True
