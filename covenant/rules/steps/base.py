"""What every step has."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from covenant.rules.items import Item


class Step(Struct, frozen=True, tag_field="op", rename="camel", omit_defaults=True):
    """A subclass is tagged with its `op`, declares its arguments as fields and defines `run`."""

    per_item: ClassVar[bool] = False  # What it makes of an item does not depend on the other items.

    def run(self, items: list[Item]) -> Iterable[Item]:
        raise NotImplementedError
