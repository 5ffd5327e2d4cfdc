"""The lines of the `apply_patch` format that name a file, whether a tool or a shell command carries the patch."""

from enum import StrEnum

import msgspec


class PatchVerb(StrEnum):
    ADD = "*** Add File"
    DELETE = "*** Delete File"
    UPDATE = "*** Update File"
    MOVE = "*** Move to"


class PatchHeader(msgspec.Struct, frozen=True):
    verb: PatchVerb
    path: str


_VERBS = frozenset(PatchVerb)


def read_header(line: str) -> PatchHeader | None:
    """Every line that could be read as a header counts as one, so that no target goes unlisted."""
    verb, _, path = line.partition(":")
    if verb.strip() not in _VERBS:
        return None
    return PatchHeader(PatchVerb(verb.strip()), path.strip())
