"""Where the scripts read and write."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1]
ROOT = SOURCES.parents[1]
TOOLS = ROOT / ".tools"


@contextmanager
def scratch(name: str) -> Iterator[Path]:
    """Lend an empty folder to one process at a time.

    It is on the file system of .tools, so that finished work can be renamed into place. The name
    is fixed, so that the next run removes what a killed one left.
    """
    folder = TOOLS / "scratch" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder)
