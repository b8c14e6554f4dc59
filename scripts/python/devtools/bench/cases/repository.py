"""What a large repository around a root adds to a guarded plan."""

from collections.abc import Iterator
from pathlib import Path

from devtools import samples
from devtools.bench.harness import TERRAFORM, Bench, Command, Result, idle_terraform, medians

PINNED = {"main.tf": samples.PET, "versions.tf": samples.requiring({"random": "~> 3.7"})}


def root_in(repository: Path) -> Path:
    root = samples.write(repository / "stacks/pet", PINNED)
    Command(["git", "init", "--quiet"], repository).run()
    Command([TERRAFORM, "init"], root).run()
    return root


def run(bench: Bench) -> Iterator[Result]:
    alone = root_in(bench.folder / "alone")
    among_many = root_in(samples.repository(bench.folder / "large", 3000))

    idle = {"TFGUARD_TERRAFORM": idle_terraform(bench.folder)}
    plans = (Command([bench.tfguard, "plan"], root, idle) for root in (alone, among_many))
    small, large = medians(200, *plans)
    times = f"{small:.2f} ms alone, {large:.2f} ms among 3000 modules"
    yield f"a plan with nothing to write: {times} (at most 1.1 times)", large <= 1.1 * small

    unpinning = ["sh", "-c", 'rm -f versions.tf; exec "$0" plan']
    plans = (Command([*unpinning, program], among_many) for program in (TERRAFORM, bench.tfguard))
    plain, writing = medians(10, *plans)
    added = writing - plain
    is_met = added < 1000 and (among_many / "versions.tf").exists()
    yield f"a plan that writes a pin: {added:.0f} ms more (under 1000)", is_met
