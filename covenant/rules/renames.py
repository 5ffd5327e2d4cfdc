"""What a file was before the change, under whatever name, so that its old debt moves with it."""

import contextlib
import os

from covenant.core import scopes, watchdog
from covenant.core.errors import Failure
from covenant.core.observation import Change, Observation
from covenant.core.text import trimmed_lines

RENAMED = 0.5  # The share of lines that the two names of a file have in common.
MAX_HOLDERS = 50  # A line that more files than this have does not point to the one that was renamed.


def lines_of(change: Change) -> set[int]:
    """The hashes of the lines of a created or deleted file."""
    pre, post = change.sides()
    change.release()
    text = post if change.kind == "create" else pre
    if not isinstance(text, str):
        return set()
    return {hash(line) for line in trimmed_lines(text) if line}


def earlier_self(observation: Observation, change: Change, scope: scopes.Scope) -> Change | None:
    """The change whose old side this file had: its own, or the deletion of its old name in the scope. None if new."""
    if change.kind != "create":
        return change
    if ("renames", scope) not in observation.memo:
        observation.memo["renames", scope] = _Renames(observation, scope)
    renames: _Renames = observation.memo["renames", scope]
    return renames.origin(change)


class _Renames:
    """A deleted file is the origin of one created file at most. Any further one is a copy, and new."""

    def __init__(self, observation: Observation, scope: scopes.Scope) -> None:
        changes = observation.changes + observation.inherited
        deleted = {change.path: change for change in changes if change.kind == "delete"}
        self._unclaimed = {path: deleted[path] for path in observation.admitted(scope, list(deleted))}
        self._origins: dict[str, Change | None] = {}
        self._lines: dict[str, set[int]] = {}
        self._holders: dict[int, list[str]] = {}
        by_blob: dict[str | None, list[str]] = {}
        for path, change in self._unclaimed.items():
            by_blob.setdefault(change.old_blob, []).append(path)
        for change in changes:
            if change.kind == "create" and change.new_blob and by_blob.get(change.new_blob):
                self._origins[change.path] = self._unclaimed.pop(by_blob[change.new_blob].pop())

    def origin(self, created: Change) -> Change | None:
        if created.path not in self._origins:
            self._origins[created.path] = self._unclaimed.pop(self._most_alike(created), None)
        return self._origins[created.path]

    def _most_alike(self, created: Change) -> str:
        if not self._unclaimed:
            return ""
        if not self._lines:
            self._read_deleted()
        own = _marks(created)
        candidates: set[str] = set()
        for line in own:
            holding = self._holders.get(line, [])
            if len(holding) <= MAX_HOLDERS:
                candidates.update(holding)
        shares = []
        for path in candidates & self._unclaimed.keys():
            theirs = self._lines[path]
            shares.append((len(own & theirs) / max(len(own), len(theirs)), path))
        share, path = max(shares, default=(0, ""))
        return path if share >= RENAMED else ""

    def _read_deleted(self) -> None:
        for path, change in self._unclaimed.items():
            watchdog.tick()
            self._lines[path] = _marks(change)
            for line in self._lines[path]:
                self._holders.setdefault(line, []).append(path)


def _marks(change: Change) -> set[int]:
    """A file with no lines to compare, such as a binary, is known by its name."""
    lines: set[int] = set()
    with contextlib.suppress(Failure):  # It is too large to read.
        lines = lines_of(change)
    return lines or {hash((os.path.basename(change.path),))}
