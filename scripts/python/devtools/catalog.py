"""Measure real providers and write what differs between their releases."""

import argparse
import difflib
import itertools
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devtools import measure
from devtools.conda import Pin
from devtools.workspace import ROOT, SOURCES, scratch

DATA = ROOT / "policies" / "providers" / "hashicorp"
SIZES: dict[str, dict[str, list[str]]] = tomllib.loads((SOURCES / "releases.toml").read_text())
RELEASES = SIZES["small"] | SIZES["big"]
DIFF_LINES = 40
TFGUARD = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug" / "tfguard"


def guides(name: str) -> list[Path]:
    """The releases that are read from an upgrade guide. They follow the measured ones."""
    return sorted((SOURCES / "guides" / name).glob("*.changes"))


def generate(name: str) -> str:
    """tfguard makes the table, with the code that it uses for the schemas in its cache."""
    with scratch(f"table-{name}") as folder:
        schemas = [folder / f"{version}.json" for version in RELEASES[name]]
        for schema in schemas:
            schema.write_bytes(measure.schema(Pin(name, schema.stem)))
        command: list[str | Path] = [TFGUARD, "about", "--table", *schemas, *guides(name)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_current(name: str, measured: str) -> bool:
    """Compare with the committed table, and show the start of any difference."""
    path = DATA / f"{name}.tsv"
    committed = path.read_bytes().decode() if path.exists() else ""
    diff = difflib.unified_diff(
        committed.splitlines(keepends=True),
        measured.splitlines(keepends=True),
        path.name,
        "measured",
    )
    sys.stdout.writelines(itertools.islice(diff, DIFF_LINES))
    return committed == measured


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/catalog", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write no table; fail if one differs")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--small", action="store_true", help="leave out " + ", ".join(SIZES["big"]))
    choice.add_argument("providers", nargs="*", default=[], metavar="PROVIDER", help="default: all")
    options = parser.parse_args()
    names = options.providers or list(SIZES["small"] if options.small else RELEASES)
    if unknown := [name for name in names if name not in RELEASES]:
        parser.error(f"unknown provider {unknown[0]}; choose from {', '.join(RELEASES)}")

    # With the features that the tests turn on, so that one build serves both.
    subprocess.run(["cargo", "build", "--quiet", "--locked", "--tests"], cwd=ROOT, check=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tables = dict(zip(names, pool.map(generate, names), strict=True))

    if not options.check:
        for name, table in tables.items():
            (DATA / f"{name}.tsv").write_bytes(table.encode())
    elif stale := [name for name, table in tables.items() if not is_current(name, table)]:
        raise SystemExit(f"error: out of date; run scripts/catalog {' '.join(stale)}")


if __name__ == "__main__":
    main()
