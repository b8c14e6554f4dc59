"""The committed tables and notes, checked without measuring anything."""

import re
from pathlib import Path

import pytest

from devtools.catalog import DATA, RELEASES, guides


def table(name: str) -> dict[str, str]:
    return dict(line.split("\t") for line in (DATA / f"{name}.tsv").read_text().splitlines())


def test_every_table_has_a_list_of_releases() -> None:
    assert {path.stem for path in DATA.glob("*.tsv")} == set(RELEASES)


@pytest.mark.parametrize("name", RELEASES)
def test_table_can_be_binary_searched(name: str) -> None:
    header, *lines, end = (DATA / f"{name}.tsv").read_bytes().decode("ascii").split("\n")
    versions = sorted(RELEASES[name], key=lambda version: [*map(int, version.split("."))])
    versions += [f"{guide.stem}*" for guide in guides(name)]
    assert header == "releases\t" + " ".join(versions)
    assert end == ""
    keys = [line.split("\t")[0] for line in lines]
    assert keys == sorted(set(keys))
    others = f"{{{len(versions) - 1}}}"
    cell = r"([baxrBAX][lsm]?|[?-])"
    row = re.compile(
        rf"state\.[\w-]+\t(\d+|-)( (\d+|-)){others}"
        rf"|(resource|data|ephemeral|provider)(\.[\w-]+)+\t{cell}( {cell}){others}"
        r"|(resource|data|ephemeral|provider)(\.[\w-]+)+[!#]\t[\w -]+"
    )
    assert [line for line in lines if not row.fullmatch(line)] == []


@pytest.mark.parametrize(
    "notes",
    [path for path in sorted(DATA.glob("*.hcl")) if path.stem in RELEASES],
    ids=lambda path: path.name,
)
def test_replacements_name_something_that_was_taken_away(notes: Path) -> None:
    values = table(notes.stem)
    labels = re.findall(r'^replacement "(.+)"', notes.read_text(), re.MULTILINE)
    assert len(labels) == len(set(labels))
    taken_away = re.compile(r"[bax].*[r-]|r.*-", re.IGNORECASE)
    assert [label for label in labels if not taken_away.search(values.get(label, ""))] == []


# Changes that upstream documents. They expose a package that holds another major than it claims.
@pytest.mark.parametrize(
    ("name", "key", "major"),
    [
        ("aws", "resource.aws_spot_instance_request.instance_interruption_behaviour", 4),
        ("aws", "resource.aws_db_instance.name", 5),
        ("aws", "resource.aws_eip.vpc", 6),
        ("azurerm", "resource.azurerm_subnet.address_prefix", 3),
        ("azurerm", "resource.azurerm_sql_server", 4),
        ("google", "resource.google_container_cluster.enable_binary_authorization", 5),
        (
            "google",
            "resource.google_sql_database_instance.settings.ip_configuration.require_ssl",
            6,
        ),
        ("google", "resource.google_notebooks_location", 7),
        ("helm", "provider.kubernetes", 3),
        ("kubernetes", "provider.load_config_file", 2),
        ("random", "resource.random_id.b64", 3),
        ("tls", "resource.tls_self_signed_cert.key_algorithm", 4),
    ],
)
def test_known_change_falls_on_its_major(name: str, key: str, major: int) -> None:
    older = sum(int(version.split(".")[0]) < major for version in RELEASES[name])
    value = [cell[0].lower() for cell in table(name)[key].split()]
    assert value[older - 1] not in value[older:]
