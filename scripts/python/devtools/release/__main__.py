"""Write an archive and a wheel for each platform, their checksums, and the installer."""

import argparse
import subprocess
import sys
from pathlib import Path

from devtools.release import build, package
from devtools.setup import GROUPS, install_group
from devtools.workspace import ROOT


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/release", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--url", default="", help="where the folder will be served, for install.sh")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--target",
        action="append",
        choices=build.targets(),
        help="build this one; default: this machine's, and each other that links here",
    )
    source.add_argument("--binary", type=Path, help="package this build for this machine")
    return parser.parse_args()


def add(program: Path, target: str, folder: Path) -> None:
    print(package.write_archive(program, target, folder))
    print(package.write_wheel(program, target, folder), flush=True)
    package.write_checksums(folder)


def main() -> None:
    options = parse_options()
    if options.binary and not options.binary.is_file():
        raise SystemExit(f"error: {options.binary} is not a file")
    install_group(GROUPS["package"])
    folder: Path = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    package.write_installer(folder, options.url)
    if options.binary:
        add(options.binary, build.host(), folder)
        return
    required = options.target or [build.host()]
    for target in options.target or build.targets():
        try:
            program = build.build(target)
        except subprocess.CalledProcessError:
            if target in required:
                raise SystemExit(f"error: cannot build for {target}") from None
            print(f"warning: left out {target}, which does not build here", file=sys.stderr)
            continue
        add(program, target, folder)


if __name__ == "__main__":
    main()
