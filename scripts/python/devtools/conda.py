"""Exact releases from conda-forge."""

import asyncio
from pathlib import Path
from typing import NamedTuple

import rattler
from rattler.package_streaming import download_and_extract

CHANNELS = ["conda-forge"]


class Pin(NamedTuple):
    name: str
    version: str

    @classmethod
    def parse(cls, text: str) -> "Pin":
        name, version = text.split("==")
        return cls(name, version)

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"


def unpack(package: Pin, folder: Path) -> None:
    """Unpack the latest build of a release, without its dependencies."""
    subdir = rattler.Subdir.current()
    query = rattler.Gateway().query(CHANNELS, [subdir, "noarch"], [str(package)], recursive=False)
    builds = [build for source in asyncio.run(query) for build in source]
    if not builds:
        raise SystemExit(f"error: conda-forge has no {package} for {subdir}")
    build = max(builds, key=lambda build: build.build_number)
    client = rattler.Client.default_client()
    asyncio.run(download_and_extract(client, build.url, folder, build.sha256))


def install(package: Pin, folder: Path, destination: Path) -> None:
    """Install a release and its dependencies in `folder`, to be moved to `destination`."""
    system = rattler.VirtualPackage.detect()
    builds = asyncio.run(rattler.solve(CHANNELS, [str(package)], virtual_packages=system))
    asyncio.run(
        rattler.install(builds, folder, alternative_target_prefix=destination, show_progress=False)
    )
