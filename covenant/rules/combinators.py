"""Steps that open a pipeline from two other extractions."""

from __future__ import annotations

from covenant.core.values import identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable

    from covenant.rules.items import Item, Items, Step


def key_of(item: Item) -> Hashable:
    return item.key


def key_and_value(item: Item) -> Hashable:
    return item.key, identity(item.value)


def cancel(left: list[Item], right: list[Item], same: Callable[[Item], Hashable]) -> tuple[list[Item], list[Item]]:
    """Strike out pairs that are the same, earliest first, and return what remains of each side."""
    unpaired: dict[Hashable, list[int]] = {}
    for index in reversed(range(len(right))):
        unpaired.setdefault(same(right[index]), []).append(index)
    remaining, struck = [], set()
    for item in left:
        if partners := unpaired.get(same(item)):
            struck.add(partners.pop())
        else:
            remaining.append(item)
    return remaining, [item for index, item in enumerate(right) if index not in struck]


def union(left: Items, right: Items, step: Step) -> list[Item]:
    return left + right


def intersect(left: Items, right: Items, step: Step) -> list[Item]:
    return [item for item in left if right.has_key(item.key)]


def only_in(left: Items, right: Items, step: Step) -> list[Item]:
    if step.get("count"):
        return cancel(*cancel(left, right, key_and_value), key_of)[0]
    return [item for item in left if not right.has_key(item.key)]


COMBINATORS: dict[str, Callable[[Items, Items, Step], list[Item]]] = {
    "union": union,
    "intersect": intersect,
    "onlyIn": only_in,
}
