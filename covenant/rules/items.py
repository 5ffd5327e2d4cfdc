"""What flows through a rule's pipelines."""

from collections.abc import Hashable
from typing import Any

from covenant.core.values import UNDEFINED, identity

Step = dict[str, Any]


class Place:
    """Where an item came from."""

    __slots__ = ("content", "first", "line", "name", "path", "removed", "text")

    def __init__(
        self,
        path: str,
        removed: bool,
        first: int = 1,
        line: int | None = None,
        text: str = "",
        *,
        content: object = UNDEFINED,
        name: str = "",
    ) -> None:
        self.path = path
        self.removed = removed  # In the file as it was before the change.
        self.first = first  # The line on which the item's value starts.
        self.line = line  # The line to show; a whole file has none.
        self.text = text
        self.content = content  # All that the file holds, as text or parsed. No finding quotes this value.
        self.name = name  # The member of a document that the value was taken from, which can show it to be a secret.

    def member(self, name: str) -> "Place":
        return Place(self.path, self.removed, self.first, self.line, self.text, name=name)

    def below(self, lines: int, text: str) -> "Place":
        """The place of a part of the value that starts some lines further down."""
        return Place(self.path, self.removed, self.first + lines, self.first + lines, text)


class Item:
    __slots__ = ("key", "place", "value")

    def __init__(self, key: str, value: Any, place: Place | None = None) -> None:
        self.key = key
        self.value = value
        self.place = place

    def shown_key(self) -> str:
        return self.key


class Blank(Item):
    """A match of white space alone. All have one key, so that re-indenting is forgiven, but each shows as it is."""

    __slots__ = ("_match",)

    def __init__(self, match: str, value: Any, place: Place | None) -> None:
        super().__init__("", value, place)
        self._match = match

    def shown_key(self) -> str:
        return ascii(self._match)[1:-1]


class Items(list[Item]):
    """An extraction. One that every file of a change shares is indexed once, not once a file."""

    _keys: set[str] | None = None
    _values: set[Hashable] | None = None

    def has_key(self, key: str) -> bool:
        if self._keys is None:
            self._keys = {item.key for item in self}
        return key in self._keys

    def has_value(self, value: Any) -> bool:
        if self._values is None:
            self._values = {identity(item.value) for item in self}
        return identity(value) in self._values


class Skip(Exception):
    """The rule has nothing to judge here."""

    def __init__(self, reason: str = "no-observation") -> None:
        self.reason = reason


class Unjudgeable(Exception):
    """The rule needs something that is missing or unreadable. This blocks at any level."""

    def __init__(self, code: str, message: str, place: Place | None = None) -> None:
        self.code = code
        self.message = message
        self.place = place
