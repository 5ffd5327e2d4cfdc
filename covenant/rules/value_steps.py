"""Steps over structured values."""

from __future__ import annotations

from covenant.core import jsontext, scopes
from covenant.core.values import UNDEFINED, entries, identity, is_number, order_keys, string_form
from covenant.rules.items import Item, Place, Unjudgeable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from covenant.rules.items import Step

PREDICATES: dict[str, Callable[[Any, Any], bool]] = {
    "eq": lambda value, wanted: identity(value) == identity(wanted),
    "ne": lambda value, unwanted: identity(value) != identity(unwanted),
    "notIn": lambda value, unwanted: identity(value) not in map(identity, unwanted),
    "size": lambda value, size: isinstance(value, list) and len(value) == size,
    "lte": lambda value, bound: is_number(value) and value <= bound,
    "gte": lambda value, bound: is_number(value) and value >= bound,
}


def _meets(item: Item, predicates: list[Step]) -> bool:
    return all(
        isinstance(item.value, dict) and PREDICATES[name](item.value.get(predicate["field"], UNDEFINED), operand)
        for predicate in predicates
        for name, operand in predicate.items()
        if name != "field"
    )


def _objects(items: list[Item]) -> Iterator[Item]:
    return (item for item in items if isinstance(item.value, dict))


def _spread(array: list[Any], place: Place | None) -> Iterator[Item]:
    return (Item(str(index), element, place) for index, element in enumerate(array))


def parse_json(items: list[Item], step: Step) -> Iterator[Item]:
    for item in items:
        try:
            value = jsontext.loads(string_form(item.value))
        except ValueError as error:
            raise Unjudgeable("unreadable-data", f"not valid JSON: {error}", item.place) from None
        place = item.place
        if place and item.value is place.content:
            place = Place(place.path, place.removed, content=value)
        yield Item(item.key, value, place)


def select(items: list[Item], step: Step) -> Iterator[Item]:
    names = step["path"].split(".")
    for item in items:
        value = item.value
        for name in names:
            value = value.get(name, UNDEFINED) if isinstance(value, dict) else UNDEFINED
        place = item.place and item.place.member(names[-1])
        if isinstance(value, list):
            yield from _spread(value, place)
        elif value is not UNDEFINED:
            yield Item(item.key, value, place)


def field(items: list[Item], step: Step) -> Iterator[Item]:
    name = step["name"]
    for item in _objects(items):
        yield Item(item.key, item.value.get(name, UNDEFINED), item.place and item.place.member(name))


def elements(items: list[Item], step: Step) -> Iterator[Item]:
    for item in items:
        if isinstance(item.value, list):
            yield from _spread(item.value, item.place)


def key_by(items: list[Item], step: Step) -> Iterator[Item]:
    for item in _objects(items):
        key = item.value.get(step["field"])
        if key is not None and not isinstance(key, (list, dict)):
            yield Item(string_form(key), item.value, item.place)


def keep_where(items: list[Item], step: Step) -> Iterator[Item]:
    return (item for item in items if _meets(item, step["when"]))


def after_last(items: list[Item], step: Step) -> list[Item]:
    last = next((index for index in reversed(range(len(items))) if _meets(items[index], step["when"])), -1)
    return items[last + 1 :]


def leaf_paths(mapping: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in entries(mapping):
        if isinstance(value, dict):
            yield from leaf_paths(value, f"{prefix}{key}.")
        else:
            yield prefix + key


def flatten_keys(items: list[Item], step: Step) -> Iterator[Item]:
    return (Item(path, path, item.place) for item in _objects(items) for path in leaf_paths(item.value))


def sort(items: list[Item], step: Step) -> list[Item]:
    keys = order_keys([item.value for item in items])
    return [items[index] for index in sorted(range(len(items)), key=keys.__getitem__)]


def records_of(session: Any, kind: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects in one list of a transcript, which may as well be any JSON."""
    listed = session.get(kind) if isinstance(session, dict) else None
    return (pair for pair in enumerate(listed if isinstance(listed, list) else ()) if isinstance(pair[1], dict))


def tool_uses(items: list[Item], step: Step) -> Iterator[Item]:
    for position, call in (pair for item in items for pair in records_of(item.value, "toolCalls")):
        value = {"index": position, "name": None, "args": {}, **call}
        agent = value["args"].get("subagent_type") if isinstance(value["args"], dict) else None
        if value["name"] in step.get("names", [value["name"]]) and agent == step.get("subagentType", agent):
            yield Item(str(value["index"]), value)


def age_ms(items: list[Item], step: Step) -> Iterator[Item]:
    for item in _objects(items):
        then, now = item.value.get("timestampMs"), item.value.get("observedAtMs")
        if is_number(then) and is_number(now) and then <= now:
            yield Item(item.key, {**item.value, "ageMs": now - then}, item.place)


def agent_type(items: list[Item], step: Step) -> Iterator[Item]:
    for item in items:
        records = _spread(item.value if isinstance(item.value, list) else [item.value], item.place)
        yield from (record for record in _objects(list(records)) if record.value.get("agentType") == step["is"])


def paths_in(items: list[Item], step: Step) -> Iterator[Item]:
    return (Item(path, path) for path in scopes.admitted(step["scope"], [item.value for item in items]))
