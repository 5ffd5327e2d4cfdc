"""What the judge is shown. Everything costly is behind a call, so it is read only when a rule asks."""

import copy
import os
import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, Self

from msgspec import Struct

from covenant.core.command_runs import CommandRequest
from covenant.core.diff import Run, differing_runs
from covenant.core.errors import Failure
from covenant.core.files import read_bytes, relative
from covenant.core.folding import EXACT
from covenant.core.scopes import Clause, Scope, admitted
from covenant.core.text import SNIFF_BYTES, decode, starts_binary, too_large
from covenant.core.verdict import Ruling, Stage

Record = dict[str, Any]  # A host's JSON, which rules take apart as they like.
Reducer = Callable[[list[Any], list[Record]], list[Any]]
ChangeKind = Literal["create", "modify", "delete"]

_SHORT_EDIT = 8192  # Characters.

# A diff of two pointers shows only the lines that differ.
_LFS_POINTER = re.compile(
    rb"(version https://git-lfs\.github\.com/spec/v1\r?\n)?(ext-\d-\w+ sha256:[0-9a-f]{64}\r?\n)*"
    rb"oid sha256:[0-9a-f]{64}\r?\n(size \d+\r?\n)?"
)


class NoText:
    """Stands for a file that exists but whose text cannot be given."""


BINARY, UNKNOWN = NoText(), NoText()
Side = str | NoText | None  # None where there is no file.


def side_of(data: bytes | None) -> Side:
    """A Git LFS pointer counts as a binary, since the content that it stands for is not read."""
    if data is None:
        return None
    text = decode(data)
    if text is None or _LFS_POINTER.fullmatch(data):
        return BINARY
    return text


def stated_size(data: bytes) -> int:
    """A file's size, or that of the content which it stands for if it is a Git LFS pointer."""
    pointer = _LFS_POINTER.fullmatch(data)
    if pointer and pointer[1] and pointer[3]:
        return int(pointer[3].split()[1][:20])
    return len(data)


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

    def __init__(self, path: str, kind: ChangeKind, load: Callable[[], tuple[Side, Side]]) -> None:
        self.path = path
        self.kind = kind
        self.whole = True  # False where the sides are excerpts, such as a notebook's cell.
        self.line_numbers: dict[str, list[int]] | None = None  # For each side of an excerpt, its lines in the file.
        self.by_name_only = False  # Rules that read text pass it over in silence, since a later check reads it.
        self.old_blob: str | None = None  # Git's ids of the two sides, where git holds them.
        self.new_blob: str | None = None
        self.new_submodule: str | None = None  # The commit that it pins afterwards, if it is one.
        self.is_link = False  # Whether it is a symbolic link afterwards, whose text is its target.
        self.is_executable = False
        self._load = load
        self._sides: tuple[Side, Side] | None = None
        self._runs: tuple[list[Run], list[Run]] | None = None

    @staticmethod
    def between(path: str, pre: Side, post: Side) -> "Change":
        return Change(path, kind_of_change(pre is not None, post is not None), lambda: (pre, post))

    def at(self, path: str) -> Self:
        """The same change under another spelling of its path."""
        other = copy.copy(self)
        other.path = path
        return other

    def sides(self) -> tuple[Side, Side]:
        if self._sides is None:
            self._sides = self._load()
        return self._sides

    def size(self, *, after: bool) -> int | None:
        """In bytes. None if that side is absent, or cannot be seen in full."""
        text = self.sides()[after]
        if not (self.whole and isinstance(text, str)):
            return None
        return stated_size(text.encode(errors="replace"))

    def without_old_text(self) -> "Change":
        """As if the file had been empty, for when its old text is too large to read."""
        return self

    def runs(self) -> tuple[list[Run], list[Run]] | None:
        """The removed and the added lines, or None if they cannot be told. Text that replaces a binary is all new."""
        if self._runs is None:
            pre, post = self.sides()
            if isinstance(post, NoText) or pre is UNKNOWN or (pre is BINARY and post is None):
                return None
            if not isinstance(pre, str):
                pre = ""
            self._runs = differing_runs(pre, post or "")
        return self._runs

    def release(self) -> None:
        """Forget the text, so that memory follows the largest file and not the whole change. A short edit is kept."""
        self._sides = None
        length = sum(len(text) for side in self._runs or () for _, text in side)
        if self.kind != "modify" or length > _SHORT_EDIT:
            self._runs = None


def kind_of_change(existed: bool, exists: bool) -> ChangeKind:
    if not exists:
        return "delete"
    return "modify" if existed else "create"


class Target(Struct, frozen=True):
    """A place that is written, for the protection of paths."""

    label: str  # self-mod or shell-mod.
    paths: Sequence[str]  # Each spelling: relative inside the project, absolute outside it.
    action: str  # What happens to it, as in "is changed".
    as_parent: bool = True  # Whether it takes along what lies below it.


class AlwaysProtected(Struct, frozen=True):
    """A path that an agent may not write, whatever the config lists."""

    path: str  # Absolute.
    subject: str
    label: str = ""  # In place of the target's own.
    exists: bool = True  # If not, removing its parent takes nothing away.


class CommitMessage(Struct, frozen=True):
    text: str
    commit: str = ""  # Empty for one that is not recorded yet.
    is_whole: bool = True  # If not, U+FFFD stands for each part that only shows when the command runs.


class FileRead(Struct, frozen=True):
    path: str
    by: str  # The tool or program.
    is_shown: Callable[[], bool]  # A search through a folder may print nothing of it, which is costly to tell.
    new_path: str = ""  # If the call only gives it another name: that one, unless it lies outside.


class History:
    """A session's past: `toolCalls` and `userMessages`, each a list of records that carry their `index`."""

    def __init__(self, now_ms: float, records: dict[str, list[Record]]) -> None:
        self.now_ms = now_ms
        self._records = records

    def fold(self, kind: str, name: str, reduce: Reducer) -> list[Any]:
        """Reduce all records of a kind, in batches. The JSON result so far may be remembered under `name`."""
        return reduce([], self._records[kind])


class Observation:
    """The defaults are those of an observer that has nothing but its changes."""

    def __init__(self, root: str, stage: Stage, changes: Sequence[Change] = ()) -> None:
        self.root = root
        self.stage = stage
        self.base: str | None = None  # The commit that the change starts from.
        self.changes = list(changes)
        self.inherited: list[Change] = []  # What a merge takes as it is. Not judged, but a line can move out of one.
        self.outside: list[Change] = []  # Changes elsewhere in the repository, by absolute path.
        self.other_parents: list[Observation] = []  # For a merge, its result as seen from each further parent.
        self.targets: list[Target] = []
        self.always_protected: list[AlwaysProtected] = []
        self.changed_paths: list[str] | None = None  # None where the whole change is not in view.
        self.command: str | None = None
        self.tool: str | None = None
        self.folding = EXACT  # How the judge compares paths.
        self.actor: Record | None = None
        self.history: History | None = None
        self.made_this_turn: Callable[[str], bool] = lambda path: False  # Such a file is still new.
        self.unjudged: list[Ruling] = []  # Skips that the observer itself knows of.
        self.command_requests: dict[Hashable, CommandRequest] = {}  # Of `run` rules, shared by every view.
        self.memo: dict[Hashable, Any] = {}  # For one judgment.
        self.searches: dict[Change, Any] = {}  # Of syntax trees. They outlast it, since an edit can be judged again.

    def seen_from(self, folder: str) -> Self:
        """The changed files as the policy in another folder sees them: those below it, by their paths from there."""
        view = copy.copy(self)
        view.root = os.path.normpath(os.path.join(self.root, folder))

        def respelled(path: str) -> str:
            return relative(os.path.join(self.root, path), view.root)

        # A quick first sieve, since a project can have hundreds of such folders.
        starts = ("/", "" if folder.startswith("..") else folder.rstrip("/"))

        def below(changes: list[Change]) -> list[Change]:
            spellings = ((change, respelled(change.path)) for change in changes if change.path.startswith(starts))
            return [change.at(path) for change, path in spellings if not os.path.isabs(path)]

        view.changes = below(self.changes)
        view.inherited = below(self.inherited + self.outside)
        view.other_parents = [parent.seen_from(folder) for parent in self.other_parents]
        if self.changed_paths is not None:
            changed = [*self.changed_paths, *(change.path for change in self.outside)]
            paths = [respelled(path) for path in changed if path.startswith(starts)]
            view.changed_paths = [path for path in paths if not os.path.isabs(path)]
        view.made_this_turn = lambda path: self.made_this_turn(relative(f"{view.root}/{path}", self.root))
        view.command = view.tool = None
        view.memo = {}
        return view

    def admitted(self, scope: Scope, paths: Sequence[str]) -> list[str]:
        """Those in the scope, under any spelling that this file system takes for the same."""
        return admitted(scope, paths, self.folding)

    def expect(self, changes: Sequence[Change]) -> None:
        """These changes are about to be read, in this order."""

    def read(self, path: str) -> Side:
        """A file as it is after the change."""
        return next((change.sides()[1] for change in self.changes if change.path == path), None)

    def paths(self) -> list[str]:
        """Every file of the project after the change."""
        return [change.path for change in self.changes if change.kind != "delete"]

    def ignored(self, paths: set[str]) -> set[str]:
        """Those of the changed paths that git ignores, and that will therefore never be committed."""
        return set()

    def messages(self) -> list[CommitMessage]:
        """Of the commits that are judged, or that are about to be made."""
        return []

    def branches(self) -> list[str] | None:
        """Those that are about to be committed on or pushed to. None where that cannot be known any more."""
        return []

    def touched_paths(self) -> list[str]:
        """Those whose folders can hold a policy that has a say."""
        return [path for target in self.targets for path in target.paths]

    def reads(self) -> list[FileRead]:
        """The project's files that the call would read, each by all of its names."""
        return []

    def reads_at_home(self, places: Sequence[str]) -> list[FileRead]:
        """The same for the files at or below these places, which like their paths start with `~`."""
        return []

    def may_read(self) -> bool:
        return False

    def read_earlier(self) -> list[str] | None:
        """The project's files that the agent has read in this session. None where that is not known."""
        return None

    def has_file_in(self, clause: Clause) -> bool:
        """Whether the project holds such a file already."""
        if "old files" not in self.memo:
            created = {change.path for change in self.changes if change.kind == "create"}
            self.memo["old files"] = [path for path in self.paths() if path not in created]
        return bool(self.admitted((clause,), self.memo["old files"]))

    def edits_by_hand(self, path: str, generator: str, generated: Clause) -> bool:
        """Whether an agent's call spells out the new content of a `generated` file. `generator` never does."""
        return False

    def lost_work(self) -> list[str]:
        """The files whose uncommitted work, made by no agent, the call would destroy."""
        return []

    def harmed_default_branches(self) -> dict[str, str]:
        """Those of remotes that the call would `delete` or `rewrite`."""
        return {}

    def sidecar(self) -> str | None:
        return None

    def in_branch(self, branch: str, path: str) -> bool:
        raise Failure("branch-missing", f"there is no repository in which to look for the branch {branch}")

    def untested(self, language: str, command: str, scope: Scope) -> list[str] | None:
        """Why no receipt covers this scope: nothing if one does, None where receipts do not apply."""
        return None
