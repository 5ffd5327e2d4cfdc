"""Telling from a file's text alone that it has lost none of the matches which other files have gained."""

import re
from collections.abc import Iterable

from covenant.core.observation import Change
from covenant.rules.items import Item
from covenant.rules.sources.parsed import differing_text


def removed_words(change: Change) -> set[str]:
    """And the characters, for a match that has no word."""
    removed = differing_text(change, "pre")
    return {*re.findall(r"\w+", removed), *removed}


class Wanted:
    """Items that would be old if they had moved here."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._by_longest_word: dict[str, set[frozenset[str]]] = {}
        for item in items:
            words = item.kept_words()
            self._by_longest_word.setdefault(max(words, key=len, default=""), set()).add(words)

    def may_be_among(self, removed: set[str]) -> bool:
        if "" in self._by_longest_word:
            return True
        longest_words = filter(self._by_longest_word.__contains__, removed)
        return any(words <= removed for longest in longest_words for words in self._by_longest_word[longest])
