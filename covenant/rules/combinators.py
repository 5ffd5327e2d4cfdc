"""Combinators, which open a pipeline from two other extractions."""

from collections.abc import Callable, Hashable

from msgspec import Struct

from covenant.polydeukes.values import identity
from covenant.rules.items import Item, Items


def key_of(item: Item) -> Hashable:
    return item.key


def key_and_value(item: Item) -> Hashable:
    return item.key, identity(item.value)


def cancel(left: list[Item], right: list[Item], same: Callable[[Item], Hashable]) -> tuple[list[Item], list[Item]]:
    """Strike out pairs that are the same, earliest first, and return what remains of each side."""
    if not (left and right):
        return list(left), list(right)
    unpaired: dict[Hashable, list[int]] = {}
    for index in reversed(range(len(right))):
        unpaired.setdefault(same(right[index]), []).append(index)
    remaining = []
    struck = set()
    for item in left:
        partners = unpaired.get(same(item))
        if partners:
            struck.add(partners.pop())
        else:
            remaining.append(item)
    return remaining, [item for index, item in enumerate(right) if index not in struck]


class Combinator(Struct, frozen=True, tag_field="op", omit_defaults=True):
    operands: tuple[str, str]


class Union(Combinator, frozen=True, tag="union"):
    def combine(self, left: Items, right: Items) -> list[Item]:
        return left + right


class Intersect(Combinator, frozen=True, tag="intersect"):
    def combine(self, left: Items, right: Items) -> list[Item]:
        return [item for item in left if item.key in right.keys]


class OnlyIn(Combinator, frozen=True, tag="onlyIn"):
    count: bool = False  # Each item on the right cancels only one on the left: an equal one if it can.

    def combine(self, left: Items, right: Items) -> list[Item]:
        if not self.count:
            return [item for item in left if item.key not in right.keys]
        unequal_left, unequal_right = cancel(left, right, key_and_value)
        surplus, _ = cancel(unequal_left, unequal_right, key_of)
        return surplus


AnyCombinator = Union | Intersect | OnlyIn
