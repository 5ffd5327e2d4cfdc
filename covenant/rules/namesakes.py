"""Telling apart the things of one name in a file, such as a test that each of two classes has."""

import bisect
import functools
import re
from collections import defaultdict

_QUOTES = "\"'`"
_WORD = re.compile(r"\w+")
_MAX_HEADING = 200  # Characters, so that a minified line costs little.

Headings = tuple[str, ...]  # What opens each block around a place, outermost first.


class Namesakes:
    """Namesakes count as different only if all of them stay in their blocks, so one that moves is still itself."""

    def __init__(self, text: str, other_side: str) -> None:
        self._own = _outline_of(text)
        self._other = _outline_of(other_side)
        self._settled: dict[str, set[Headings]] = {}

    def is_on_both_sides(self, name: str) -> bool:
        """What only one side of the file names may have been renamed."""
        return bool(self._other.mentions(name))

    def blocks(self, name: str, offset: int) -> str:
        """Words for where the namesake stands to which this offset belongs, or none if the name alone must do."""
        if name not in self._settled:
            self._settled[name] = self._settled_places(name)
        places = self._settled[name]
        if not places:
            return ""
        headings = self._own.headings(offset)
        while headings and headings not in places:
            headings = headings[:-1]
        return "".join(f" in {heading}" for heading in reversed(headings))

    def _settled_places(self, name: str) -> set[Headings]:
        offsets = self._own.mentions(name)
        if len(offsets) < 2:
            return set()
        places = {self._own.headings(offset) for offset in offsets}
        other_places = {self._other.headings(offset) for offset in self._other.mentions(name)}
        return places if places == other_places else set()


class _Outline:
    """The blocks of a text in any language: by indentation, and within a line by braces. It is read when first used."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts: list[int] = []
        self._headings: list[Headings] = []
        self._mentions: dict[str, list[int]] = {}

    def mentions(self, name: str) -> list[int]:
        """Where it stands. A name that is a string may stand between any quotes."""
        if name not in self._mentions:
            self._mentions[name] = [start for start in self._candidates(name) if self._stands_at(name, start)]
        return self._mentions[name]

    def _candidates(self, name: str) -> list[int]:
        """By its rarest word, since a search of the whole text for each of many names takes quadratic time."""
        words = [(self._word_offsets[word[0]], word.start()) for word in _WORD.finditer(name)]
        if not words:
            start = f"[{_QUOTES}]{re.escape(name[1:-1])}" if name[0] in _QUOTES else re.escape(name)
            return [match.start() for match in re.finditer(f"(?={start})", self.text)]
        offsets, within_name = min(words, key=lambda word: len(word[0]))
        return [offset - within_name for offset in offsets if offset >= within_name]

    def _stands_at(self, name: str, start: int) -> bool:
        found = self.text[start : start + len(name)]
        if name[0] in _QUOTES:
            return found[1:-1] == name[1:-1] and found[0] in _QUOTES and found[-1] in _QUOTES
        return found == name and not _WORD.match(self.text, start + len(name))

    @functools.cached_property
    def _word_offsets(self) -> dict[str, list[int]]:
        offsets = defaultdict(list)
        for word in _WORD.finditer(self.text):
            offsets[word[0]].append(word.start())
        return offsets

    def headings(self, offset: int) -> Headings:
        if not self._starts:
            self._read()
        line = bisect.bisect_right(self._starts, offset) - 1
        start = max(self._starts[line], offset - _MAX_HEADING)
        on_this_line = self.text[start:offset].split("{")[:-1]
        return (*self._headings[line], *filter(None, map(_words, on_this_line)))

    def _read(self) -> None:
        open_blocks: list[tuple[int, Headings]] = [(-1, ())]
        start = 0
        for line in self.text.split("\n"):
            words = _words(line[:_MAX_HEADING])
            indentation = len(line) - len(line.lstrip())
            while words and open_blocks[-1][0] >= indentation:
                open_blocks.pop()
            around = open_blocks[-1][1]
            self._starts.append(start)
            self._headings.append(around)
            if words:
                open_blocks.append((indentation, (*around, words)))
            start += len(line) + 1


_outline_of = functools.lru_cache(2)(_Outline)  # Each rule asks for those of the same file.


def _words(heading: str) -> str:
    return " ".join(_WORD.findall(heading))
