"""Finding the lines of a text without splitting all of it."""

from collections.abc import Iterator

from covenant.core import watchdog
from covenant.core.patterns import Screen

_LINES_PER_TICK = 1024


class LineCursor:
    """The line that holds an offset. Offsets must not go back, so that the text is scanned once."""

    def __init__(self, text: str) -> None:
        self.number = 0  # How many lines come before this one.
        self.line = ""
        self._text = text
        self.start = 0
        self._end = -1

    def move_to(self, offset: int) -> bool:
        """Whether the offset lies on a later line than the last one did."""
        if offset <= self._end:
            return False
        self.number += self._text.count("\n", self.start, offset)
        self.start = self._text.rfind("\n", 0, offset) + 1
        self._end = self._text.find("\n", offset)
        if self._end < 0:
            self._end = len(self._text)
        self.line = self._text[self.start : self._end]
        return True


def numbered_lines(text: str, screen: Screen | None) -> Iterator[tuple[int, str]]:
    """Lines with their offset from the first. Given a screen, only those that match it."""
    if not text:
        return
    if screen is None:
        for number, line in enumerate(text.removesuffix("\n").split("\n")):
            if number % _LINES_PER_TICK == 0:
                watchdog.tick()
            yield number, line
        return
    cursor = LineCursor(text)
    for hits, match in enumerate(screen.compiled().all(text)):
        if hits % _LINES_PER_TICK == 0:
            watchdog.tick()
        if cursor.move_to(match.offset):
            yield cursor.number, cursor.line
