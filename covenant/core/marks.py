"""Marks: what recognises a line or a word later, without holding it."""

from __future__ import annotations

from covenant.core.files import digest
from covenant.core.text import trim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Change

_MAX_LINES = 5000
_PUNCTUATION = dict.fromkeys(b"\"'`,;:.()[]{}<>=+-*/\\|&!?#%@", " ")


def line_mark(line: str) -> str:
    return digest(trim(line))[:12]


def word_marks(*lines: str) -> set[str]:
    """Of what a formatter leaves of the lines."""
    return set(map(line_mark, {word for line in lines for word in line.translate(_PUNCTUATION).split() or [line]}))


def differing_lines(change: Change) -> list[str]:
    """The lines, not blank, that a change adds or removes. No line is given if they are unknown or very many."""
    text = "".join(text for side in change.runs() or () for _, text in side) if change.whole else ""
    return list(filter(trim, text.split("\n"))) if text.count("\n") <= _MAX_LINES else []


def differing_words(change: Change) -> list[str]:
    return list(word_marks(*differing_lines(change)))
