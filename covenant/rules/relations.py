"""Relations: each takes its extractions and returns the items that violate it."""

from __future__ import annotations

from covenant.core.values import identity, order_keys
from covenant.rules.combinators import only_in
from covenant.rules.items import Item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from covenant.rules.items import Items, Step


class Violation:
    __slots__ = ("before", "item", "side")

    def __init__(self, item: Item, side: str = "left", before: Any = "") -> None:
        self.item = item
        self.side = side
        self.before = before


def _missing(items: Items, among: Items) -> Iterable[Item]:
    return (item for item in items if not among.has_value(item.value))


def empty(spec: Step, items: Items) -> Iterable[Violation]:
    return map(Violation, items)


def non_empty(spec: Step, items: Items) -> Iterable[Violation]:
    return [] if items else [Violation(Item(spec["operands"][0], None))]


def equal(spec: Step, left: Items, right: Items) -> Iterable[Violation]:
    return [*subset(spec, left, right), *(Violation(item, "right") for item in _missing(right, left))]


def subset(spec: Step, items: Items, among: Items) -> Iterable[Violation]:
    return map(Violation, _missing(items, among))


def implies(spec: Step, items: Items, required: Items) -> Iterable[Violation]:
    return map(Violation, only_in(items, required, {}))


def ordered(spec: Step, items: Items) -> Iterable[Violation]:
    keys = order_keys([item.value for item in items])
    for earlier, later, item in zip(keys, keys[1:], items[1:], strict=False):
        if later < earlier or (later == earlier and spec.get("strict")):
            yield Violation(item)


def unchanged(spec: Step, old: Items, new: Items) -> Iterable[Violation]:
    before = {item.key: item.value for item in old}
    for item in new:
        if item.key in before and identity(item.value) != identity(before[item.key]):
            yield Violation(item, before=before[item.key])


RELATIONS: dict[str, Callable[..., Iterable[Violation]]] = {
    "empty": empty,
    "nonEmpty": non_empty,
    "equal": equal,
    "subset": subset,
    "implies": implies,
    "ordered": ordered,
    "unchanged": unchanged,
}
