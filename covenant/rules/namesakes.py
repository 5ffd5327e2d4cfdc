"""Telling apart the things of one name in a file, such as a test that each of two classes has."""

import bisect
import re

_QUOTES = "\"'`"
_WORD = re.compile(r"\w+")
_MAX_HEADING = 200  # Characters, so that a minified line costs little.

Headings = tuple[str, ...]  # What opens each block around a place, outermost first.


def mentions(name: str) -> re.Pattern[str]:
    """A name that is a string may stand between any quotes."""
    if name[0] in _QUOTES:
        return re.compile(rf"[{_QUOTES}]{re.escape(name[1:-1])}[{_QUOTES}]")
    return re.compile(rf"{re.escape(name)}(?!\w)")


class Namesakes:
    """Namesakes count as different only if all of them stay in their blocks, so one that moves is still itself."""

    def __init__(self, text: str, other_side: str) -> None:
        self._own = _Outline(text)
        self._other = _Outline(other_side)
        self._settled: dict[str, set[Headings]] = {}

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
        regex = mentions(name)
        offsets = [match.start() for match in regex.finditer(self._own.text)]
        if len(offsets) < 2:
            return set()
        places = {self._own.headings(offset) for offset in offsets}
        other_places = {self._other.headings(match.start()) for match in regex.finditer(self._other.text)}
        return places if places == other_places else set()


class _Outline:
    """The blocks of a text in any language: by indentation, and within a line by braces. It is read when first used."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts: list[int] = []
        self._headings: list[Headings] = []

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


def _words(heading: str) -> str:
    return " ".join(_WORD.findall(heading))
