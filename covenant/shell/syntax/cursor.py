"""A position in a text, for the readers of bash, sed and inline code."""

import functools
import re
import string

DIGITS = string.digits
NAME = string.ascii_letters + "_" + DIGITS


class Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def peek(self, offset: int = 0) -> str:
        return self.text[self.position + offset : self.position + offset + 1]

    def at(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.position)

    def take(self, *candidates: str) -> str:
        """Pass the first candidate that stands here and return it, or return nothing."""
        for candidate in candidates:
            if self.text.startswith(candidate, self.position):
                self.position += len(candidate)
                return candidate
        return ""

    def take_character(self) -> str:
        return self.take(self.peek())

    def take_match(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.position)
        if found is None:
            return ""
        self.position = found.end()
        return found[0]

    def take_run(self, alphabet: str) -> str:
        return self.take_match(_run_of(alphabet))

    def take_until(self, stops: str) -> str:
        return self.take_match(_run_without(stops))


@functools.cache
def _run_of(alphabet: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(alphabet)}]+")


@functools.cache
def _run_without(stops: str) -> re.Pattern[str]:
    return re.compile(f"[^{re.escape(stops)}]+")
