"""`upgrade` on root modules that need no rewrite, beside the shell loop that it replaces."""

import shutil
import statistics
from collections.abc import Iterator

from devtools import samples
from devtools.bench.harness import TERRAFORM, Bench, Command, Result

ROOTS = 20
ROUNDS = 5
LIMIT = 0.55
LOOP = """
for root in */; do
  sed -i 's/~> 2.3/~> 3.7/' "$root/versions.tf"
  "$0" -chdir="$root" init -upgrade && "$0" -chdir="$root" validate || exit 1
done
"""


def run(bench: Bench) -> Iterator[Result]:
    one, work, cache = (bench.folder / name for name in ("one", "work", "cache"))
    pin = samples.requiring({"random": "~> 2.3"})
    samples.write(one, {"main.tf": samples.PET, "versions.tf": pin})
    Command([TERRAFORM, "init"], one).run()

    def from_the_start(words: list[str]) -> float:
        """Each run gets roots that have not moved, and no cached schema."""
        for folder in (work, cache):
            shutil.rmtree(folder, ignore_errors=True)
        for number in range(ROOTS):
            shutil.copytree(one, work / f"root-{number}", symlinks=True)
        milliseconds = Command(words, work, {"XDG_CACHE_HOME": str(cache)}).run()
        moved = [path for path in work.glob("*/.terraform.lock.hcl") if "3.7.2" in path.read_text()]
        if len(moved) != ROOTS:
            raise SystemExit(f"error: {words[0]} moved {len(moved)} of {ROOTS} roots")
        return milliseconds

    commands = (["sh", "-c", LOOP, TERRAFORM], [bench.tfguard, "upgrade", "random", "--to", "3"])
    times = [[from_the_start(words) for words in commands] for _ in range(ROUNDS)]
    loop, upgrade = (statistics.median(column) for column in zip(*times, strict=True))
    yield f"a loop of init -upgrade and validate on {ROOTS} roots: {loop:.0f} ms", True
    share = upgrade / loop
    yield f"upgrade: {upgrade:.0f} ms, {share:.2f} of that (at most {LIMIT})", share <= LIMIT
