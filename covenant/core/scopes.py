"""Scopes: regular expressions and gitignore patterns, compiled to one form.

A scope is a list of clauses, all of which must admit a text. In a clause the last pattern that matches decides.
"""

from collections.abc import Sequence
from typing import Any

from covenant.core.folding import EXACT, Folding
from covenant.core.patterns import pattern

Clause = list[list[Any]]  # Rows of [source, flags, admits].
Scope = list[Clause]


def admits(scope: Scope, text: str, folding: Folding = EXACT) -> bool:
    return bool(admitted(scope, [text], folding))


def admitted(scope: Scope, texts: Sequence[str], folding: Folding = EXACT) -> list[str]:
    """The texts in scope, in their order."""
    kept = list(texts)
    if folding.accents:
        kept = list(map(folding.compose, texts))
    for clause in scope:
        inside: set[str] = set()
        for source, flags, lets_in in clause:
            matching = filter(pattern(*folding.fold_pattern(source, flags)).test, kept) if source else kept
            if lets_in:
                inside.update(matching)
            else:
                inside.difference_update(matching)
        kept = [text for text in kept if text in inside]
    if folding.accents:
        composed = set(kept)
        return [text for text in texts if folding.compose(text) in composed]
    return kept
