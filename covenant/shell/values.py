"""Text that is known only in part, and the budgets that keep the analysis short."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

UNKNOWN = "\ufffd"
"""Stands for text that cannot be known before the command runs."""

OR = "\udbff"
"""In a value, separates its possible texts. In a program's output, says that any of the lines may be missing."""

MAX_TEXT = 80 << 20
_MAX_SECONDS = 8


class Exhausted(Exception):
    """A budget ran out. Whoever catches this reports the effect as unknown."""


class Budget:
    __slots__ = ("_deadline", "_left")

    def __init__(self, units: int) -> None:
        self._left = units
        self._deadline = time.monotonic() + _MAX_SECONDS

    def top_up(self, units: int) -> None:
        self._left = max(self._left, units)

    def spend(self, units: int = 1) -> None:
        self._left -= units
        if self._left < 0 or time.monotonic() > self._deadline:
            raise Exhausted


def known(text: str) -> bool:
    return UNKNOWN not in text and OR not in text


def either(texts: Iterable[str]) -> str:
    return OR.join(dict.fromkeys(option for text in texts for option in text.split(OR)))


def any_true(answers: list[bool | None]) -> bool | None:
    """None if that depends on an answer that is not known."""
    return True if True in answers else None if None in answers else False


def integer(text: str | None) -> int | None:
    """A plain decimal number of a size that is safe to compute with."""
    digits = (text or "").strip()
    body = digits[1:] if digits.startswith(("+", "-")) else digits
    return int(digits) if body.isascii() and body.isdigit() and len(body) < 19 else None


def split_lines(text: str, separator: str = "\n") -> list[str]:
    lines = text.replace(OR, "").split(separator)
    return lines if lines[-1] else lines[:-1]


def join_lines(lines: Iterable[str], separator: str = "\n", exact: bool = True) -> str:
    return ("" if exact else OR) + "".join(line + separator for line in lines)
