"""How much of a file an ast-grep rule looks at, besides the node that it matches."""

import re
from collections.abc import Iterator

from covenant.syntax.reach import Sight

_ACROSS_THE_FILE = frozenset(["precedes", "follows", "nthChild", "range"])
# Any other key asks what else an ancestor holds, and that can be far away.
_OF_ONE_ANCESTOR = frozenset(["inside", "kind", "field", "stopBy", "any"])
_PLAIN_KINDS = re.compile(r"\w+(\s*,\s*\w+)*")  # A selector, such as `a > b` or `a ~ b`, looks at other nodes.


def sight_of(config: object) -> Sight:
    """For a whole rule, as its author wrote it."""
    members = list(_members(config))
    if any(key in _ACROSS_THE_FILE for key, _ in members):
        return Sight.FILE
    if any(key == "kind" and not _PLAIN_KINDS.fullmatch(str(value)) for key, value in members):
        return Sight.FILE
    ancestors = [value for key, value in members if key == "inside"]
    if not ancestors:
        return Sight.NODE
    if all(key in _OF_ONE_ANCESTOR for key, _ in _members(ancestors)):
        return Sight.ANCESTORS
    return Sight.FILE


def _members(value: object) -> Iterator[tuple[str, object]]:
    """At any depth."""
    if isinstance(value, dict):
        yield from value.items()
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _members(each)
