"""Relations: each takes its extractions and gives the items that violate it."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from covenant.polydeukes.values import identity, order_keys
from covenant.rules.items import Item, Items


class Violation(Struct, frozen=True):
    item: Item
    side: Literal["left", "right"] = "left"
    before: object = ""


class Relation(Struct, frozen=True, tag_field="op", omit_defaults=True):
    """A subclass is tagged with its `op`, and its `violations` takes one argument for each operand."""


def _missing(items: Items, among: Items) -> list[Item]:
    return [item for item in items if identity(item.value) not in among.identities]


class Empty(Relation, frozen=True, tag="empty"):
    def violations(self, items: Items) -> Iterator[Violation]:
        return map(Violation, items)


class NonEmpty(Relation, frozen=True, tag="nonEmpty"):
    def violations(self, items: Items) -> Iterator[Violation]:
        if not items:
            yield Violation(Item(items.name, None))


class Equal(Relation, frozen=True, tag="equal"):
    def violations(self, left: Items, right: Items) -> Iterator[Violation]:
        for item in _missing(left, right):
            yield Violation(item)
        for item in _missing(right, left):
            yield Violation(item, "right")


class Subset(Relation, frozen=True, tag="subset"):
    def violations(self, items: Items, among: Items) -> Iterator[Violation]:
        return map(Violation, _missing(items, among))


class Implies(Relation, frozen=True, tag="implies"):
    def violations(self, items: Items, required: Items) -> Iterator[Violation]:
        return (Violation(item) for item in items if item.key not in required.keys)


class Ordered(Relation, frozen=True, tag="ordered"):
    strict: bool = False

    def violations(self, items: Items) -> Iterator[Violation]:
        keys = order_keys([item.value for item in items])
        for earlier, later, item in zip(keys, keys[1:], items[1:], strict=False):
            if later < earlier or (later == earlier and self.strict):
                yield Violation(item)


class Unchanged(Relation, frozen=True, tag="unchanged"):
    def violations(self, old: Items, new: Items) -> Iterator[Violation]:
        before = {item.key: item.value for item in old}
        for item in new:
            if item.key in before and identity(item.value) != identity(before[item.key]):
                yield Violation(item, before=before[item.key])


class Covered(Relation, frozen=True, tag="covered"):
    """Each item on the left is cancelled by one on the right. `moves` settles this over the whole change."""

    net: bool = False  # A file that is no worse off owes nothing.


DeclaredRelation = Empty | NonEmpty | Equal | Subset | Implies | Ordered | Unchanged
AnyRelation = DeclaredRelation | Covered
