"""Steps that split text and match patterns."""

from collections.abc import Iterator

from msgspec.structs import replace

from covenant.core.patterns import Pattern, Screen, pattern
from covenant.core.text import trim
from covenant.polydeukes.values import string_form
from covenant.rules.items import Item, Place
from covenant.rules.lines import LineCursor, numbered_lines
from covenant.rules.steps.base import Step


class PatternStep(Step, frozen=True):
    re: str
    i: bool = False

    def compiled(self) -> Pattern:
        return pattern(self.re, "i" if self.i else "")


class LinesStep(Step, frozen=True, tag="lines"):
    per_item = True

    screen: Screen | None = None  # The next step drops the lines that lack this.

    def run(self, items: list[Item]) -> Iterator[Item]:
        for item in items:
            for number, line in numbered_lines(string_form(item.value), self.screen):
                text = trim(line)
                if text:
                    yield Item(str(number + 1), text, item.place and item.place.below(number, line))


class MatchesStep(PatternStep, frozen=True, tag="matches"):
    per_item = True

    def run(self, items: list[Item]) -> Iterator[Item]:
        regex = self.compiled()
        for item in items:
            match = regex.first(string_form(item.value))
            if match is None:
                continue
            if isinstance(item.value, str):
                yield Item(item.key, item.value, _pointed_at(item.place, item.value, match.offset))
            else:
                yield item


class KeyByPatternStep(PatternStep, frozen=True, tag="keyByPattern"):
    per_item = True

    def run(self, items: list[Item]) -> Iterator[Item]:
        regex = self.compiled()
        for item in items:
            text = string_form(item.value)
            match = regex.first(text)
            if match and match.group is not None:
                yield Item(match.group, item.value, _pointed_at(item.place, text, match.offset))


class AllMatchesStep(PatternStep, frozen=True, tag="allMatches"):
    per_item = True

    grouped: bool = False  # Whether the pattern has a capturing group, which then gives the key.

    def run(self, items: list[Item]) -> Iterator[Item]:
        regex = self.compiled()
        for item in items:
            text = string_form(item.value)
            place = item.place
            spans_lines = place and ("\n" in text or not place.line)
            cursor = LineCursor(text)
            for match in regex.all(text):
                if item.place and spans_lines and cursor.move_to(match.offset):
                    place = item.place.below(cursor.number, cursor.line)
                key = match.group if self.grouped else match.text
                if key is not None:
                    yield Item(key, match.text, place)


def _pointed_at(place: Place | None, text: str, offset: int) -> Place | None:
    """The place of a value, showing the line of a match within it."""
    if place is None or place.line is not None:
        return place
    cursor = LineCursor(text)
    cursor.move_to(offset)
    return replace(place, line=place.first + cursor.number, text=cursor.line)
