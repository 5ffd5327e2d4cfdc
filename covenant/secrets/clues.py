"""Finding the clues of many formats in one pass."""

import functools
import re
from collections.abc import Iterator

from covenant.core.credentials import Span
from covenant.core.patterns import byte_finder
from covenant.secrets.formats import Format, all_formats


class ClueFinder:
    def __init__(self, formats: list[Format]) -> None:
        self._formats: dict[bytes, list[Format]] = {}
        by_run: dict[int, list[str]] = {}
        for each in formats:
            for clue, run in each.clues.items():
                self._formats.setdefault(clue.encode(), []).append(each)
                by_run.setdefault(run, []).append(re.escape(clue))
        self._lengths = sorted(set(map(len, self._formats)))
        groups = [rf"(?:{'|'.join(sorted(clues))})[\w+/=-]{{{run}}}" for run, clues in by_run.items()]
        self._any_clue = byte_finder("|".join(groups), ignore_case=True)

    def found_in(self, data: bytes, spans: list[Span]) -> Iterator[tuple[int, Format]]:
        """Clues can overlap, and one can be the start of another."""
        for start, end in spans:
            found = self._any_clue.search(data, start, end)
            while found:
                position = found.start()
                head = data[position : position + self._lengths[-1]].lower()
                for length in self._lengths:
                    for each in self._formats.get(head[:length], ()):
                        yield position, each
                found = self._any_clue.search(data, position + 1, end)


def clues_for(path: str, *, anywhere: bool) -> ClueFinder:
    """Of the formats that count in such a file, and that need a long run or need none."""
    fitting = frozenset(each for each in _path_patterns() if each.search(path))
    return _finder(fitting, anywhere)


@functools.cache
def _path_patterns() -> set[re.Pattern[str]]:
    return {re.compile(each.path) for each in all_formats()}


@functools.cache
def _finder(path_patterns: frozenset[re.Pattern[str]], anywhere: bool) -> ClueFinder:
    sources = {each.pattern for each in path_patterns}
    return ClueFinder([each for each in all_formats() if each.path in sources and each.anywhere == anywhere])
