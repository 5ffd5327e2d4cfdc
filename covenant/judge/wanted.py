"""Telling from a file's text alone that it has lost none of the matches which other files have gained."""

import functools
import re

from covenant.core.observation import Change
from covenant.core.patterns import byte_finder
from covenant.judge.rulebook import RuleInForce
from covenant.rules.items import Item
from covenant.rules.renames import RENAMED, lines_of
from covenant.rules.sources.parsed import runs_of, text_of

_MAX_TRACES = 2000  # With more, looking for them would be slower than parsing.
_TRACED_LETTERS = 100
_NO_LETTERS = bytes(code for code in range(256) if not bytes([code]).isalnum())


class Wanted:
    def __init__(self, owed: dict[RuleInForce, list[Item]], created: list[Change]) -> None:
        """`created` are the new files among those that owe."""
        self._created = created
        self._finders = {each: _finder(items) for each, items in owed.items() if each.rule.only_additions}

    def worth_asking(self, rules: list[RuleInForce], change: Change) -> list[RuleInForce]:
        """Those of the rules for which this file could have something to spare."""
        if self._finders.keys().isdisjoint(rules):
            return rules
        always = [each for each in rules if each not in self._finders]
        if change.kind == "create":  # It has lost nothing.
            return always
        # Not only the removed lines, since a diff can keep some lines of a lost match as those of its neighbour.
        old = _letters(text_of(change, "pre"))
        if change.kind == "delete" and self._may_be_renamed(change):  # Then it covers edited matches too.
            return rules
        asked = [each for each in rules if each in always or self._finders[each].search(old)]
        if asked != always and not runs_of(change, "pre"):
            asked = always
        change.release()
        return asked

    def _may_be_renamed(self, deleted: Change) -> bool:
        lines = lines_of(deleted)
        return len(lines & self._created_lines) >= len(lines) * RENAMED

    @functools.cached_property
    def _created_lines(self) -> set[int]:
        lines: set[int] = set()
        for change in self._created:
            lines |= lines_of(change)
        return lines


def _finder(items: list[Item]) -> re.Pattern[bytes]:
    """Of their traces, however these are laid out."""
    traces = {_letters(item.trace())[:_TRACED_LETTERS] for item in items}
    if len(traces) > _MAX_TRACES:
        return re.compile(b"")
    return byte_finder(b"|".join(sorted(traces)).decode())


def _letters(text: str) -> bytes:
    """And digits, of ASCII. No formatter changes these."""
    return text.encode(errors="replace").translate(None, _NO_LETTERS)
