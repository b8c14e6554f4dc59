"""Time and memory on extreme input."""

from collections.abc import Iterator

from devtools import samples
from devtools.bench.harness import Bench, Command, Result, medians


def run(bench: Bench) -> Iterator[Result]:
    tfguard, folder = bench.tfguard, bench.folder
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
