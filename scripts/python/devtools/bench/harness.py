"""Time commands, with providers from the local mirror."""

import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from devtools.workspace import TOOLS

TERRAFORM = str(TOOLS / "terraform-1.15.5/bin/terraform")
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
class Bench:
    """What a case is given."""

    tfguard: str
    # Empty, and removed when the case ends.
    folder: Path
    # Real repositories that were named on the command line.
    repositories: list[Path]


def idle_terraform(folder: Path) -> str:
    """A program that does nothing, with the build record by which tfguard knows Terraform."""
    path = folder / "idle"
    true = Path(shutil.which("true") or "true")
    path.write_bytes(true.read_bytes() + Path(TERRAFORM).read_bytes()[-(8 << 20) :])
    path.chmod(0o755)
    return str(path)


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
