"""Measure tfguard beside the real binary and tflint, and fail if it misses a target."""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

from devtools.bench import cases
from devtools.bench.harness import Bench


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(cases.__path__)]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("tfguard", type=os.path.abspath, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=names)
    parser.add_argument("folders", nargs="*", type=Path, help="more repositories to check")
    options = parser.parse_intermixed_args()
    misses = 0
    for name in [options.only] if options.only else names:
        print(f"\n{name}")
        case = importlib.import_module(f"{cases.__name__}.{name}")
        with tempfile.TemporaryDirectory() as folder:
            for line, is_met in case.run(Bench(options.tfguard, Path(folder), options.folders)):
                print(f"  {line}{'' if is_met else '  MISSED'}", flush=True)
                misses += not is_met
    raise SystemExit(misses > 0)


if __name__ == "__main__":
    main()
