"""Scopes: regular expressions and gitignore patterns, compiled to one form.

A scope is a list of clauses, all of which must admit a text. In a clause the last pattern that matches decides.
"""

import functools
from collections.abc import Sequence

from msgspec import Struct

from covenant.core.folding import EXACT, Folding
from covenant.core.patterns import pattern


class ScopeRow(Struct, frozen=True, array_like=True):
    source: str  # A pattern. An empty one matches everything.
    flags: str
    admits: bool


Clause = tuple[ScopeRow, ...]
Scope = tuple[Clause, ...]


_JOINED_CHARACTERS = 10_000


@functools.cache
def _joined(clause: Clause) -> list[ScopeRow]:
    """Neighbouring globs of one effect as one pattern, which is much quicker. A user's own pattern can have groups."""
    rows: list[ScopeRow] = []
    for row in clause:
        last = rows[-1] if rows else None
        are_globs = last and last.flags == row.flags == "s"
        if last and are_globs and last.admits == row.admits and len(last.source) < _JOINED_CHARACTERS:
            rows[-1] = ScopeRow(f"{last.source}|{row.source}", row.flags, row.admits)
        else:
            rows.append(row)
    return rows


def admits(scope: Scope, text: str, folding: Folding = EXACT) -> bool:
    return bool(admitted(scope, [text], folding))


def admitted(scope: Scope, texts: Sequence[str], folding: Folding = EXACT) -> list[str]:
    """The texts in scope, in their order."""
    kept = list(texts)
    if folding.accents:
        kept = list(map(folding.compose, texts))
    for clause in scope:
        inside: set[str] = set()
        for row in _joined(clause):
            matching = kept
            if row.source:
                regex = pattern(*folding.fold_pattern(row.source, row.flags))
                matching = list(filter(regex.test, kept))
            if row.admits:
                inside.update(matching)
            else:
                inside.difference_update(matching)
        kept = [text for text in kept if text in inside]
    if folding.accents:
        composed = set(kept)
        return [text for text in texts if folding.compose(text) in composed]
    return kept
