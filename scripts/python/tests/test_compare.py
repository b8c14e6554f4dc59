import pytest

from devtools.compare import Json, attribute_kind, matters, render, rows

OBJECT = ["object", {"name": "string"}]
STRING = {"type": "string", "optional": True}
OUTPUT = {"type": "string", "computed": True}


def block(attributes: Json | None = None, **nested: Json) -> Json:
    return {"block": {"attributes": attributes or {}, "block_types": nested}}


def resources(version: int = 0, **types: Json) -> Json:
    return {"resource_schemas": {name: {"version": version, **b} for name, b in types.items()}}


@pytest.mark.parametrize(
    ("attribute", "kind"),
    [
        ({"type": "string", "required": True}, "a"),
        ({"type": "string", "optional": True, "computed": True}, "a"),
        ({"type": ["list", "string"], "optional": True}, "a"),
        ({"type": ["map", OBJECT], "optional": True}, "a"),
        ({"nested_type": {"nesting_mode": "list"}, "optional": True}, "a"),
        ({"type": ["list", OBJECT], "optional": True}, "x"),
        ({"type": ["set", OBJECT], "required": True}, "x"),
        ({"type": ["list", OBJECT], "computed": True}, "r"),
    ],
)
def test_attribute_kind(attribute: Json, kind: str) -> None:
    assert attribute_kind(attribute) == kind


@pytest.mark.parametrize("value", ["a-", "-a", "ba", "bx", "ar", "ra", "r-", "-r?-", "r-r"])
def test_changes_are_kept(value: str) -> None:
    assert matters(value)


@pytest.mark.parametrize("value", ["aa", "?a?", "b?b", "rr", "-r", "?--rr"])
def test_constants_and_new_outputs_are_left_out(value: str) -> None:
    assert not matters(value)


def test_a_removed_type_is_one_row() -> None:
    assert rows([resources(old=block({"name": STRING})), resources()]) == {"resource.old": "b-"}


def test_children_are_unknown_once_a_block_is_an_argument() -> None:
    schemas = [
        {"provider": block(cluster=block({"host": STRING}))},
        {"provider": block(cluster=block({"host": STRING, "proxy": STRING}))},
        {"provider": block({"cluster": STRING})},
    ]
    assert rows(schemas) == {"provider.cluster": "bba", "provider.cluster.proxy": "-a?"}


def test_id_is_ignored_only_at_the_top() -> None:
    before, after = (resources(t=block({"id": a}, rule=block({"id": a}))) for a in (STRING, OUTPUT))
    assert rows([before, after]) == {"resource.t.rule.id": "ar"}


def test_state_rows_need_two_different_numbers() -> None:
    first, second = resources(0, t=block()), resources(12, t=block())
    assert rows([resources(), first, second])["state.t"] == "- 0 12"
    assert "state.t" not in rows([resources(), first, first])


def test_render_sorts_bytewise_below_the_releases() -> None:
    table = {"data.a_b": "-b", "data.a.z": "a-", "data.a": "b-"}
    expected = "releases\t1.0.0 2.0.0\ndata.a\tb-\ndata.a.z\ta-\ndata.a_b\t-b\n"
    assert render(["1.0.0", "2.0.0"], table) == expected
