"""What a surface shows the judge. Everything costly is behind a call, so it is read only when a rule asks."""

from __future__ import annotations

from covenant.core.diff import differing_runs
from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.core.text import SNIFF_BYTES, decode, starts_binary, too_large

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from covenant.core.diff import Run
    from covenant.core.scopes import Scope
    from covenant.core.verdict import Ruling

    Record = dict[str, Any]
    Reducer = Callable[[list[Any], list[Record]], list[Any]]


class NoText:
    """Stands for a file that exists but whose text cannot be given."""


BINARY, UNKNOWN = NoText(), NoText()
Side = str | NoText | None  # None where there is no file.


def side_of(data: bytes | None) -> Side:
    if data is None:
        return None
    text = decode(data)
    return BINARY if text is None else text


def oversized(name: str, head: bytes) -> Side:
    """A binary may be of any size, since no rule reads it."""
    if starts_binary(head):
        return BINARY
    raise too_large(name)


def side_on_disk(path: str) -> Side:
    try:
        return side_of(read_bytes(path))
    except Failure:
        with open(path, "rb") as file:
            return oversized(path, file.read(SNIFF_BYTES))


class Change:
    """One file's creation, modification or deletion."""

    __slots__ = ("_load", "_runs", "_sides", "kind", "line_numbers", "path", "whole")

    def __init__(self, path: str, kind: str, load: Callable[[], tuple[Side, Side]]) -> None:
        self.path = path
        self.kind = kind
        self.whole = True  # False where the sides are excerpts, such as a notebook's cell.
        self.line_numbers: dict[str, list[int]] | None = None  # For each side of an excerpt, its lines in the file.
        self._load = load
        self._sides: tuple[Side, Side] | None = None
        self._runs: tuple[list[Run], list[Run]] | None = None

    @classmethod
    def between(cls, path: str, pre: Side, post: Side) -> Change:
        return cls(path, kind_of_change(pre is not None, post is not None), lambda: (pre, post))

    def sides(self) -> tuple[Side, Side]:
        if self._sides is None:
            self._sides = self._load()
        return self._sides

    def runs(self) -> tuple[list[Run], list[Run]] | None:
        """The removed and the added lines, or None if they cannot be told. Text that replaces a binary is all new."""
        if self._runs is None:
            pre, post = self.sides()
            if isinstance(post, NoText) or pre is UNKNOWN or (pre is BINARY and post is None):
                return None
            self._runs = differing_runs(pre if isinstance(pre, str) else "", post or "")
        return self._runs

    def release(self) -> None:
        """Forget the text, so that memory follows the largest file and not the whole change."""
        self._sides = self._runs = None


def kind_of_change(existed: bool, exists: bool) -> str:
    return "delete" if not exists else "modify" if existed else "create"


class Target:
    """A place that is written, for the protection of paths."""

    __slots__ = ("action", "as_parent", "label", "paths")

    def __init__(self, label: str, paths: Sequence[str], action: str, *, as_parent: bool = True) -> None:
        self.label = label  # self-mod or shell-mod.
        self.paths = paths  # Each spelling: relative inside the project, absolute outside it.
        self.action = action  # What happens to it, as in "is changed".
        self.as_parent = as_parent  # Whether it takes along what lies below it.


class Guard:
    """A path that is protected whatever the config lists."""

    __slots__ = ("exists", "label", "path", "subject")

    def __init__(self, path: str, subject: str, label: str = "", *, exists: bool = True) -> None:
        self.path = path  # Absolute.
        self.subject = subject
        self.label = label  # In place of the target's own.
        self.exists = exists  # If not, removing its parent takes nothing away.


class History:
    """A session's past: `toolCalls` and `userMessages`, each a list of records that carry their `index`."""

    def __init__(self, now_ms: float, records: dict[str, list[Record]]) -> None:
        self.now_ms = now_ms
        self._records = records

    def fold(self, kind: str, name: str, reduce: Reducer) -> list[Any]:
        """Reduce all records of a kind, in batches. The JSON result so far may be remembered under `name`."""
        return reduce([], self._records[kind])


class Observation:
    """The defaults are those of a surface that has nothing but its changes."""

    def __init__(self, root: str, surface: str, changes: Sequence[Change] = ()) -> None:
        self.root = root
        self.surface = surface  # "git"; for an agent, "session" before a call, "after" it, and "turn" at the end.
        self.changes = list(changes)
        self.inherited: list[Change] = []  # What a merge takes as it is. Not judged, but a line can move out of one.
        self.targets: list[Target] = []
        self.guards: list[Guard] = []
        self.changed_paths: list[str] | None = None  # None where the whole change is not in view.
        self.command: str | None = None
        self.actor: Record | None = None
        self.history: History | None = None
        self.made_this_turn: Callable[[str], bool] = lambda path: False  # Such a file is still new.
        self.unjudged: list[Ruling] = []  # Skips that the surface itself knows of.
        self.memo: dict[Any, Any] = {}

    def expect(self, changes: Sequence[Change]) -> None:
        """These changes are about to be read, in this order."""

    def read(self, path: str) -> Side:
        """A file as it is after the change."""
        return next((change.sides()[1] for change in self.changes if change.path == path), None)

    def paths(self) -> list[str]:
        """Every file of the project after the change."""
        return [change.path for change in self.changes if change.kind != "delete"]

    def sidecar(self) -> str | None:
        return None

    def in_branch(self, branch: str, path: str) -> bool:
        raise Failure("branch-missing", f"there is no repository in which to look for the branch {branch}")

    def untested(self, language: str, command: str, scope: Scope) -> list[str] | None:
        """Why no receipt covers this scope: nothing if one does, None where receipts do not apply."""
        return None
