"""The step behind `forbid`, `keep` and `when`."""

from collections.abc import Iterator
from typing import Literal

from covenant.core.patterns import Screen
from covenant.core.text import trim, with_lf
from covenant.polydeukes.values import string_form
from covenant.rules.items import Blank, Item
from covenant.rules.lines import LineCursor, numbered_lines
from covenant.rules.steps.text import PatternStep

KeyBy = Literal["match", "line", "nothing"]
MatchingLine = tuple[int, str, list[str]]  # Its offset from the first line, its text and its matches.


class OccurrencesStep(PatternStep, frozen=True, tag="occurrences"):
    """Items valued by their trimmed line. The pattern sees the line as grep would, indentation included."""

    key_by: KeyBy = "match"  # With "match" each match is an item, and otherwise each matching line.
    whole: bool = False  # The pattern sees the whole text, and a match belongs to the line on which it starts.
    screen: Screen | None = None  # Every matching line holds this.

    def run(self, items: list[Item]) -> Iterator[Item]:
        search = self._search_text if self.whole else self._search_lines
        for item in items:
            for number, line, matches in search(string_form(item.value)):
                text = trim(line)
                place = item.place and item.place.below(number, line)
                if self.key_by == "line":
                    yield Item(text, text, place)
                elif self.key_by == "nothing":
                    yield Item("", text, place)
                else:
                    for match in matches:
                        key = trim(match)
                        yield Item(key, text, place) if key else Blank("", text, place, match=match)

    def _search_lines(self, text: str) -> Iterator[MatchingLine]:
        regex = self.compiled()
        for number, raw_line in numbered_lines(text, self.screen):
            line = raw_line.removesuffix("\r")
            if not regex.test(line):
                continue
            if self.key_by == "match":
                yield number, line, [match.text for match in regex.all(line)]
            else:
                yield number, line, []

    def _search_text(self, text: str) -> Iterator[MatchingLine]:
        found: list[MatchingLine] = []
        cursor = LineCursor(text)
        matches: list[str] = []
        for match in self.compiled().all(text):
            if cursor.move_to(match.offset):
                matches = []
                found.append((cursor.number, cursor.line.removesuffix("\r"), matches))
            matches.append(with_lf(match.text))
        return iter(found)
