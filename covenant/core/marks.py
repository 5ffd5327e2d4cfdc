"""Marks: what recognises a line later, without holding it."""

from __future__ import annotations

from covenant.core.files import digest
from covenant.core.text import trim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Change

_MAX_LINES = 5000


def line_mark(line: str) -> str:
    return digest(trim(line))[:12]


def differing_marks(change: Change) -> set[str]:
    """Of the lines, not blank, that a change adds or removes. None at all if they are unknown or very many."""
    text = "".join(text for side in change.runs() or () for _, text in side) if change.whole else ""
    return {line_mark(line) for line in text.split("\n") if trim(line)} if text.count("\n") <= _MAX_LINES else set()
