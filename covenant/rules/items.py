"""What flows through a rule's pipelines."""

import functools
from collections.abc import Hashable, Iterable

from msgspec import Struct

from covenant.polydeukes.values import UNDEFINED, identity


class Place(Struct, frozen=True, eq=False):
    """Where an item came from."""

    path: str
    removed: bool  # In the file as it was before the change.
    first: int = 1  # The line on which the item's value starts.
    line: int | None = None  # The line to show; a whole file has none.
    text: str = ""
    content: object = UNDEFINED  # All that the file holds, as text or parsed. No finding quotes this value.
    name: str = ""  # The member of a document that the value was taken from, which can show it to be a secret.

    def member(self, name: str) -> "Place":
        return Place(self.path, self.removed, self.first, self.line, self.text, name=name)

    def below(self, lines: int, text: str) -> "Place":
        """The place of a part of the value that starts some lines further down."""
        return Place(self.path, self.removed, self.first + lines, self.first + lines, text)


class Item(Struct, frozen=True, eq=False):
    key: str
    value: object  # JSON, or UNDEFINED.
    place: Place | None = None

    def shown_key(self) -> str:
        return self.key

    def sameness(self) -> Hashable:
        """What an item keeps when it moves."""
        return self.key, identity(self.value)

    def trace(self) -> str:
        """Text that stood wherever it has moved from, perhaps with another layout."""
        return ""

    def resembles(self, other: "Item") -> bool:
        """Whether an edit could have made one of the other, given that they have the same key."""
        return True

    def lines(self) -> tuple[int, int]:
        """The first and the last that it takes up in its file."""
        first = self.place.first if self.place else 1
        return first, first

    def is_spelled_by(self, words: set[str]) -> bool:
        """Whether code that has these words could do its work."""
        return False

    def is_excused(self) -> bool:
        """Whether it is no finding even if nothing covers it."""
        return False

    def particulars(self) -> str:
        """Where its line or file does not say all that is wrong, the rest. An approval is bound to it."""
        return ""


class Particular(Item, frozen=True, kw_only=True):
    about: str

    def particulars(self) -> str:
        return self.about


class Blank(Item, frozen=True, kw_only=True):
    """A match of white space alone. All have one key, so that re-indenting is forgiven, but each shows as it is."""

    match: str

    def shown_key(self) -> str:
        return ascii(self.match)[1:-1]


class Items(list[Item]):
    """What an extraction gave. One that every file of a change shares is indexed once, not once a file."""

    def __init__(self, name: str, items: Iterable[Item]) -> None:
        super().__init__(items)
        self.name = name

    @functools.cached_property
    def keys(self) -> set[str]:
        return {item.key for item in self}

    @functools.cached_property
    def identities(self) -> set[Hashable]:
        return {identity(item.value) for item in self}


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
