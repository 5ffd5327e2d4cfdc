"""Where the lines of a file's two sides stand, counted by the lines that both have."""

import bisect
from collections.abc import Container

from covenant.core.diff import Run
from covenant.core.patterns import pattern
from covenant.rules.lines import numbered_lines

NEAR_LINES = 5


class Hunks:
    """Names for the lines of one side, such that a line has the name of the one that it replaced."""

    def __init__(self, runs: list[Run]) -> None:
        self._firsts = [0]
        self._ends = [0]
        self._differing = [0]  # Lines in the runs so far.
        for first, text in runs:
            length = text.count("\n")
            self._firsts.append(first)
            self._ends.append(first + length)
            self._differing.append(self._differing[-1] + length)

    def differs(self, line: int) -> bool:
        run = bisect.bisect_right(self._firsts, line) - 1
        return line < self._ends[run]

    def position(self, line: int) -> str:
        if self.differs(line):
            return f"hunk before common line {self.common_line(line)}"
        return f"common line {self.common_line(line)}"

    def common_line(self, line: int) -> int:
        """Its number among the lines that both sides have, or else that of the next such line."""
        run = bisect.bisect_right(self._firsts, line) - 1
        return max(line, self._ends[run]) - self._differing[run]


class Gains:
    """The differing lines of both sides that match a pattern. The `exempt` lines of this side do not count."""

    def __init__(self, source: str, runs: list[Run], other_runs: list[Run], exempt: Container[int]) -> None:
        self._hunks = Hunks(runs)
        self._own = _places(source, runs, exempt)
        self._other = _places(source, other_runs, ())

    def has_more_near(self, first_line: int, last_line: int) -> bool:
        """Whether the other side has more of them in the place of these lines, or around it."""
        first = self._hunks.common_line(first_line)
        last = self._hunks.common_line(last_line)
        spans = [(first, last), (first - NEAR_LINES, last + NEAR_LINES)]
        return any(_count(self._other, *span) > _count(self._own, *span) for span in spans)


def _places(source: str, runs: list[Run], exempt: Container[int]) -> list[int]:
    regex = pattern(source)
    hunks = Hunks(runs)
    places = []
    for first, text in runs:
        for offset, line in numbered_lines(text, None):
            if first + offset not in exempt and regex.test(line.removesuffix("\r")):
                places.append(hunks.common_line(first))
    return places


def _count(places: list[int], first: int, last: int) -> int:
    return bisect.bisect_right(places, last) - bisect.bisect_left(places, first)
