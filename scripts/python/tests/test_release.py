"""What of a release depends on the platform or on the repository's address."""

import pytest

from devtools.release.package import wheel_platforms
from hook.release_wheel import web_address


@pytest.mark.parametrize(
    "remote",
    [
        "https://git.example.test/acme/tfguard",
        "https://git.example.test/acme/tfguard.git/",
        "https://user:secret@git.example.test/acme/tfguard.git",
        "git@git.example.test:acme/tfguard.git",
        "ssh://git@git.example.test/acme/tfguard",
        "ssh://git@git.example.test:2222/acme/tfguard.git",
    ],
)
def test_every_form_of_remote_gives_the_same_page(remote: str) -> None:
    assert web_address(remote) == "https://git.example.test/acme/tfguard"


@pytest.mark.parametrize("remote", ["", "/src/tfguard", "../me@work/tfguard", "file:///tfguard"])
def test_a_folder_has_no_page(remote: str) -> None:
    assert web_address(remote) is None


def test_wheels_name_the_machine_as_each_system_does() -> None:
    assert wheel_platforms("aarch64-apple-darwin") == ["macosx_13_0_arm64"]
    assert wheel_platforms("aarch64-unknown-linux-musl") == [
        "manylinux_2_17_aarch64",
        "musllinux_1_1_aarch64",
    ]
