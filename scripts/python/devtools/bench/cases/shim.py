"""What the shim adds to a run of Terraform."""

from collections.abc import Iterator

from devtools import samples
from devtools.bench.harness import TERRAFORM, Bench, Command, Result, idle_terraform, medians


def run(bench: Bench) -> Iterator[Result]:
    tfguard, folder = bench.tfguard, bench.folder
    pin = samples.requiring({"random": "~> 3.7"})
    samples.write(folder, {"main.tf": samples.PET, "versions.tf": pin})
    Command([TERRAFORM, "init"], folder).run()
    # With a binary that does nothing in Terraform's place, what is left is tfguard's own time.
    idle = idle_terraform(folder)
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
