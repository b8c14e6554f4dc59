"""Turn the schemas of a provider's releases into the table that docs/catalog.md describes."""

from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]

BLOCK, ARGUMENT, EITHER, READ_ONLY, ABSENT, UNKNOWN = "baxr-?"
SECTIONS = {
    "resource": "resource_schemas",
    "data": "data_source_schemas",
    "ephemeral": "ephemeral_resource_schemas",
}


def attribute_kind(attribute: Json) -> str:
    if not (attribute.get("optional") or attribute.get("required")):
        return READ_ONLY
    match attribute.get("type"):
        case ["list" | "set", ["object", *_]]:
            return EITHER
        case _:
            return ARGUMENT


def block_kinds(key: str, block: Json) -> Iterator[tuple[str, str]]:
    yield key, BLOCK
    for name, attribute in block.get("attributes", {}).items():
        yield f"{key}.{name}", attribute_kind(attribute)
    for name, nested in block.get("block_types", {}).items():
        yield from block_kinds(f"{key}.{name}", nested["block"])


class Release:
    """What one release has under each key."""

    def __init__(self, schema: Json) -> None:
        self.kinds = dict(block_kinds("provider", schema.get("provider", {}).get("block", {})))
        for prefix, section in SECTIONS.items():
            # The prefix counts as a block, so that a missing type is absent and not unknown.
            self.kinds[prefix] = BLOCK
            for name, body in schema.get(section, {}).items():
                self.kinds.update(block_kinds(f"{prefix}.{name}", body["block"]))
                self.kinds.pop(f"{prefix}.{name}.id", None)
        self.states = {
            f"state.{name}": str(body["version"])
            for name, body in schema.get("resource_schemas", {}).items()
        }

    def kind(self, key: str) -> str:
        parent = key.rpartition(".")[0]
        return self.kinds.get(key, ABSENT if self.kinds.get(parent) == BLOCK else UNKNOWN)


def matters(value: str) -> bool:
    known = value.replace(UNKNOWN, "")
    only_gains_an_output = set(known.lstrip(ABSENT)) == {READ_ONLY}
    return len(set(known)) > 1 and not only_gains_an_output


def rows(schemas: Iterable[Json]) -> dict[str, str]:
    """The keys that differ between schemas, which come oldest first."""
    releases = [Release(schema) for schema in schemas]
    table = {}
    for key in {key for release in releases for key in release.kinds}:
        value = "".join(release.kind(key) for release in releases)
        if matters(value):
            table[key] = value
    for key in {key for release in releases for key in release.states}:
        numbers = [release.states.get(key, ABSENT) for release in releases]
        if len(set(numbers) - {ABSENT}) > 1:
            table[key] = " ".join(numbers)
    return table


def render(versions: list[str], table: dict[str, str]) -> str:
    lines = [("releases", " ".join(versions)), *sorted(table.items())]
    return "".join(f"{key}\t{value}\n" for key, value in lines)
