"""Scopes: regular expressions and gitignore patterns, compiled to one form.

A scope is a list of clauses, all of which must admit a text. In a clause the last pattern that matches decides.
"""

from __future__ import annotations

from covenant.core.patterns import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Clause = list[list[Any]]  # Rows of [source, flags, admits].
    Scope = list[Clause]

SHORT_PATH = 200  # Up to this length, a tame pattern needs no watchdog.


def admits(scope: Scope, text: str) -> bool:
    return bool(admitted(scope, [text]))


def admitted(scope: Scope, texts: Sequence[str]) -> list[str]:
    """The texts in scope, in their order."""
    kept = list(texts)
    for clause in scope:
        inside: set[str] = set()
        for source, flags, lets_in in clause:
            matching = filter(pattern(source, flags).test, kept) if source else kept
            (inside.update if lets_in else inside.difference_update)(matching)
        kept = [text for text in kept if text in inside]
    return kept
