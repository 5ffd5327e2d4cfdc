"""The numbers that a change lowers or takes away."""

import itertools
import re
from collections import Counter

from msgspec import Struct

from covenant.core.observation import Change, Side
from covenant.core.patterns import pattern
from covenant.core.text import trim
from covenant.rules.items import Item, Place, Skip
from covenant.rules.lines import LineCursor
from covenant.rules.sources.base import Need, Source
from covenant.rules.sources.parsed import differing_text
from covenant.rules.subject import Subject

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class _Figure(Struct, frozen=True):
    number: float
    place: Place


class LoweredSource(Source, frozen=True):
    """A number goes by the words in front of it. Those of one name are compared from the highest down."""

    needs = Need.FILE | Need.TEXT

    re: str

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None:
            return []
        if change.runs() is None:
            raise Skip
        pre, post = change.sides()
        old = self._figures(pre, Place(change.path, removed=True))
        if not old:
            return []
        new = self._figures(post, Place(change.path, removed=False))
        items = []
        for name, figures in old.items():
            for before, after in itertools.zip_longest(*_unequal(figures, new.get(name, []))):
                if before and after and after.number < before.number:
                    items.append(Item(f"lowered from {before.number:g}", trim(after.place.text), after.place))
                elif before and not after and not self._is_elsewhere(before, subject, change):
                    items.append(Item("removed", trim(before.place.text), before.place))
        return items

    def _figures(self, text: Side, file: Place) -> dict[str, list[_Figure]]:
        if not isinstance(text, str):
            return {}
        figures: dict[str, list[_Figure]] = {}
        cursor = LineCursor(text)
        for match in pattern(self.re, "m").all(text):
            number = _NUMBER.search(match.group or "")
            if number:
                cursor.move_to(match.offset)
                name = re.sub(r"[\W_]", "", match.text.rpartition(number[0])[0])
                figure = _Figure(float(number[0]), file.below(cursor.number, cursor.line))
                figures.setdefault(name, []).append(figure)
        return figures

    def _is_elsewhere(self, gone: _Figure, subject: Subject, own: Change) -> bool:
        """Whether the change writes one that is as high, under any name and in any file."""
        memo = subject.observation.memo
        if self not in memo:
            numbers = []
            for change in subject.observation.changes:
                figures = self._figures(differing_text(change, "post"), gone.place)
                numbers += [figure.number for each in figures.values() for figure in each]
                if change is not own:
                    change.release()
            memo[self] = max(numbers, default=float("-inf"))
        return bool(memo[self] >= gone.number)


def _unequal(old: list[_Figure], new: list[_Figure]) -> tuple[list[_Figure], list[_Figure]]:
    """What is left of each side without the numbers that both have, highest first."""
    common = Counter(figure.number for figure in old) & Counter(figure.number for figure in new)
    return _without(old, common.copy()), _without(new, common)


def _without(figures: list[_Figure], numbers: Counter[float]) -> list[_Figure]:
    left = []
    for figure in sorted(figures, key=lambda figure: -figure.number):
        if numbers[figure.number]:
            numbers[figure.number] -= 1
        else:
            left.append(figure)
    return left
