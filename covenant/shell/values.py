"""Text that is known only in part, and the budgets that keep the analysis short."""

import re
from collections.abc import Callable, Iterable, Sequence

UNKNOWN = "\ufffd"
"""Stands for text that cannot be known before the command runs."""

OR = "\udbff"
"""In a value, separates its possible texts. In a program's output, says that any of the lines may be missing."""

MAX_TEXT = 80 << 20
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class Exhausted(Exception):
    """A budget ran out. Whoever catches this reports the effect as unknown."""


class Budget:
    """Counts work and not time, so that a line gets the same answer on a busy machine."""

    def __init__(self, units: int) -> None:
        self._left = units

    def top_up(self, units: int) -> None:
        self._left = max(self._left, units)

    def spend(self, units: int = 1) -> None:
        self._left -= units
        if self._left < 0:
            raise Exhausted


def known(text: str) -> bool:
    return UNKNOWN not in text and OR not in text


def either(texts: Iterable[str]) -> str:
    return OR.join(dict.fromkeys(option for text in texts for option in text.split(OR)))


def any_true(answers: list[bool | None]) -> bool | None:
    """None if that depends on an answer that is not known."""
    if True in answers:
        return True
    if None in answers:
        return None
    return False


def negated(answer: bool | None) -> bool | None:
    if answer is None:
        return None
    return not answer


def integer(text: str | None) -> int | None:
    """A plain decimal number of a size that is safe to compute with."""
    digits = (text or "").strip()
    if _INTEGER.fullmatch(digits):
        return int(digits)
    return None


def numbered(texts: Iterable[str], start: int = 0) -> dict[str, str]:
    """The texts as the elements of an array."""
    return {str(index): text for index, text in enumerate(texts, start)}


def first_index(words: Sequence[str], wanted: Callable[[str], object]) -> int:
    """Where the first wanted word stands, or the length if there is none."""
    return next((index for index, word in enumerate(words) if wanted(word)), len(words))


def line_end(nul: bool) -> str:
    """What ends a record, for a program with an option such as `-z`."""
    return "\0" if nul else "\n"


def split_lines(text: str, separator: str = "\n") -> list[str]:
    lines = text.replace(OR, "").split(separator)
    if not lines[-1]:
        lines.pop()
    return lines


def join_lines(lines: Iterable[str], separator: str = "\n", exact: bool = True) -> str:
    """Unless `exact`, any of the lines may be missing."""
    text = "".join(line + separator for line in lines)
    if exact:
        return text
    return OR + text
