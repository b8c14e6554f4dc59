"""Measure tfguard beside the real binary and tflint, and fail if it misses a target."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from devtools import samples
from devtools.workspace import TOOLS

TERRAFORM = str(TOOLS / "terraform-1.15.5/bin/terraform")
TFLINT = [str(TOOLS / "bin/tflint"), "--recursive", "--only", "terraform_required_providers"]
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "CHECKPOINT_DISABLE": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "TFLINT_DISABLE_VERSION_CHECK": "1",
    "TF_CLI_CONFIG_FILE": str(TOOLS / "terraformrc"),
    "TFGUARD_TERRAFORM": TERRAFORM,
}

# A line of the report, and whether it meets its target.
Result = tuple[str, bool]


@dataclass
class Command:
    words: list[str]
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)
    codes: tuple[int, ...] = (0,)

    def run(self, *wrapper: str) -> float:
        start = time.perf_counter()
        done = subprocess.run(
            [*wrapper, *self.words],
            cwd=self.folder,
            env=ENVIRONMENT | self.variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        )
        if done.returncode not in self.codes:
            raise SystemExit(f"error: {self.words} exited with {done.returncode}")
        return (time.perf_counter() - start) * 1000

    def peak_megabytes(self) -> float:
        with tempfile.NamedTemporaryFile("r") as peak:
            self.run(str(TOOLS / "bin/time"), "--quiet", "--format=%M", f"--output={peak.name}")
            return int(peak.read()) / 1000


def medians(rounds: int, *commands: Command) -> list[float]:
    """Milliseconds for each command. They take turns, so that a busy moment hits all alike."""
    times = [[command.run() for command in commands] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def shim(tfguard: str, folder: Path, _: list[Path]) -> Iterator[Result]:
    pin = samples.requiring({"random": "~> 3.7"})
    samples.write(folder, {"main.tf": samples.PET, "versions.tf": pin})
    Command([TERRAFORM, "init"], folder).run()
    # With a binary that does nothing in Terraform's place, what is left is tfguard's own time.
    idle = shutil.which("true") or "true"
    version, nothing, passing, guarding = medians(
        200,
        Command([TERRAFORM, "version"], folder),
        Command([idle], folder),
        Command([tfguard, "version"], folder, {"TFGUARD_TERRAFORM": idle}),
        Command([tfguard, "plan"], folder, {"TFGUARD_TERRAFORM": idle}),
    )
    yield f"terraform version: {version:.1f} ms", True
    for name, total, limit in [("passing through", passing, 3), ("guarding a plan", guarding, 8)]:
        share = (total - nothing) / version * 100
        yield f"{name}: {total - nothing:.2f} ms, {share:.1f}% (at most {limit}%)", share <= limit
    plain, guarded = medians(
        40, *(Command([name, "plan"], folder) for name in (TERRAFORM, tfguard))
    )
    yield f"a whole plan: {plain:.0f} ms without tfguard, {guarded:.0f} ms with it", True


def check(tfguard: str, folder: Path, others: list[Path]) -> Iterator[Result]:
    levels = 'extends = ["builtin:strict"]\n'
    policy = samples.write(folder, {"all-rules.hcl": levels}) / "all-rules.hcl"

    def checking(repository: Path) -> Command:
        return Command([tfguard, "check"], repository, {"TFGUARD_POLICY": str(policy)}, (0, 1))

    small, large = (samples.repository(folder / f"{n} modules", n) for n in (300, 3000))
    for repository in [small, *others]:
        (ours,) = medians(20, checking(repository))
        (theirs,) = medians(1, Command(TFLINT, repository, codes=(0, 1, 2)))
        times = f"check {ours:.0f} ms, tflint {theirs:.0f} ms, {theirs / ours:.0f} times as fast"
        yield f"{repository.name}: {times} (at least 100)", theirs / ours >= 100
    few, many = medians(10, checking(small), checking(large))
    yield f"3000 modules: {many:.0f} ms, {many / few:.1f} times 300 (at most 13)", many / few <= 13
    peak = checking(large).peak_megabytes()
    yield f"3000 modules: {peak:.0f} MB (under 200)", peak < 200


def limits(tfguard: str, folder: Path, _: list[Path]) -> Iterator[Result]:
    commands = {
        name: Command([tfguard, "check"], samples.write(folder / name, {"a.tf": text}), codes=(1,))
        for name, text in samples.extreme_files().items()
    }
    for count in (10_000, 100_000):
        project = samples.template_failure(folder / str(count), count)
        explain = Command([tfguard, "explain", "init.log"], project, codes=(1,))
        commands[f"a state of {count:,} resources"] = explain
    for name, command in commands.items():
        (taken,), peak = medians(3, command), command.peak_megabytes()
        yield f"{name}: {taken:.0f} ms, {peak:.0f} MB", taken <= 5000 and peak <= 1000


def main() -> None:
    parts = {part.__name__: part for part in (shim, check, limits)}
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("tfguard", type=os.path.abspath, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("folders", nargs="*", type=Path, help="more repositories to check")
    options = parser.parse_intermixed_args()
    misses = 0
    for name in [options.only] if options.only else parts:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as folder:
            for line, is_met in parts[name](options.tfguard, Path(folder), options.folders):
                print(f"  {line}{'' if is_met else '  MISSED'}", flush=True)
                misses += not is_met
    raise SystemExit(misses > 0)


if __name__ == "__main__":
    main()
