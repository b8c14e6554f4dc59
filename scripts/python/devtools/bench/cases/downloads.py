"""How many releases `heal` tries, and how many it and `upgrade` download."""

import shutil
from collections.abc import Iterator

from devtools.bench.cases.providers import build_of, heal, locked_root, offer
from devtools.bench.harness import Bench, Command, Result
from devtools.bench.served_mirror import ServedMirror, serving

# random 3 removed what this uses.
RANDOM_2_CODE = """resource "random_id" "a" {
  byte_length = 4
}

output "id" {
  value = random_id.a.b64
}
"""
RELEASES = 30
LAST_GOOD = 11
ROOTS = 20


def healing(bench: Bench, mirror: ServedMirror, variables: dict[str, str]) -> Iterator[Result]:
    for minor in range(RELEASES):
        version = "2.3.0" if minor <= LAST_GOOD else "3.7.2"
        offer(mirror.packed, "random", f"1.{minor}.0", build_of("mirror", "random", version))
    first, second = (
        locked_root(bench.folder / name, "random", RANDOM_2_CODE, variables) for name in "ab"
    )
    count = heal(bench, first, variables).stderr.count("tfguard: trying ")
    is_found = f'"1.{LAST_GOOD}.0"' in (first / ".terraform.lock.hcl").read_text()
    line = f"the last good one of {RELEASES} releases: {count} trials (at most 8)"
    yield line, is_found and count <= 8

    mirror.take_downloads()
    heal(bench, second, variables).check_returncode()
    downloads = mirror.take_downloads()
    yield f"a second heal: {len(downloads)} downloads (none)", not downloads


def upgrading(bench: Bench, mirror: ServedMirror, variables: dict[str, str]) -> Iterator[Result]:
    build = build_of("mirror", "random", "3.7.2")
    offer(mirror.packed, "pets", "1.0.0", build)
    code = 'resource "random_pet" "this" {\n  provider = pets\n}\n'
    one = locked_root(bench.folder / "one", "pets", code, variables)
    work = bench.folder / "work"
    for number in range(ROOTS):
        shutil.copytree(one, work / f"root-{number}", symlinks=True)
    offer(mirror.packed, "pets", "1.1.0", build)

    mirror.take_downloads()
    Command([bench.tfguard, "upgrade", "pets"], work, variables).run()
    downloads = mirror.take_downloads()
    moved = sum('"1.1.0"' in path.read_text() for path in work.glob("*/.terraform.lock.hcl"))
    line = f"upgrade of {moved} roots to one release: {len(downloads)} downloads (one)"
    yield line, moved == ROOTS and len(downloads) == 1


def run(bench: Bench) -> Iterator[Result]:
    with serving(bench.folder) as mirror:
        variables = mirror.variables | {"XDG_CACHE_HOME": str(bench.folder / "cache")}
        yield from healing(bench, mirror, variables)
        yield from upgrading(bench, mirror, variables)
