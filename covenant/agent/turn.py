"""What an agent has done in its turn: a file of steps, to which parallel hooks append."""

import contextlib
import functools
import json
import os
import re
from collections import Counter
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from covenant.agent.snapshots import locked
from covenant.agent.watched import Fingerprints
from covenant.core import files
from covenant.core.observation import Change
from covenant.core.text import with_lf
from covenant.core.verdict import Finding
from covenant.git.project import Project
from covenant.git.trees import ABSENT, DiffEntry

_LAYOUT = re.compile(r"[\s\"'`,;()\\]+")
_REMEMBERED = 5000


class Blame(Struct, frozen=True, array_like=True):
    """A finding, as far as it is needed to know it again."""

    rule: str
    path: str
    mark: str
    text: str = ""

    @classmethod
    def of(cls, finding: Finding) -> "Blame":
        return cls(finding.rule, finding.path, finding.mark, without_layout(finding.text))


class ToolEdit(Struct, frozen=True, array_like=True):
    """What a file tool was allowed to do to a file. The user may still have refused it."""

    existed: bool
    result: str  # A digest of the text.
    lines: dict[str, int]  # By `line_key`, how many it adds or removes.


class TurnStep(Struct, frozen=True, omit_defaults=True):
    """The paths of files count from the top of the work tree at `root`."""

    root: str = ""
    time: float = 0
    ended: float = 0
    call_id: str = ""
    head: str | None = None
    tree: str = ""  # The snapshot before the call.
    lacks_snapshot: bool = False  # Files may change from `time` on, and only HEAD is there to compare them with.
    changes: list[DiffEntry] = []  # What a call answers for.
    aside: list[DiffEntry] = []  # The same, in a branch or stash that is not checked out.
    edits: dict[str, ToolEdit] = {}
    passing: list[DiffEntry] = []  # Changes to look at, although no call of this turn certainly made them.
    by_git: list[str] = []  # Files that changed through git's work alone.
    moved_head: bool = False
    unsure: list[str] = []  # Those of `changes` that a background job or the human may have made instead.
    committed: list[str] = []  # Files that the call has committed for the first time.
    protected: Fingerprints = {}  # Changed protected files, as they were.
    blamed: list[Blame] = []
    travelled: list[Blame] = []  # What the agent's earlier commits, which the call brought in, were blamed for.
    held: list[Blame] = []
    is_unjudged: bool = False
    unchecked: list[str] = []  # What cannot be checked later either, and why.


class Turn:
    def __init__(self, project: Project, session: str) -> None:
        self._turns = f"{project.state}/turns"
        self._folder = f"{self._turns}/{files.short_name(session)}"

    @functools.cached_property
    def steps(self) -> list[TurnStep]:
        return _read_steps(self._folder)

    def add(self, step: TurnStep) -> None:
        vars(self).pop("steps", None)
        with contextlib.suppress(OSError):
            os.makedirs(self._turns, 0o700, exist_ok=True)
            with files.open_to_append(f"{self._folder}/steps") as file:
                file.write(f"\n{json.dumps(msgspec.to_builtins(step))}".encode())  # Starts afresh after a torn line.
            os.utime(self._folder)

    def first_text_file(self, root: str, path: str) -> str:
        """Where the text is kept that a file tool first found. An edit has no time to ask git for a blob."""
        return f"{self._folder}/{files.digest(f'{root}/{path}')}"

    def keep_first_text(self, root: str, path: str, text: str) -> None:
        kept = self.first_text_file(root, path)
        if not os.path.exists(kept):
            with contextlib.suppress(OSError):
                files.write_atomically(kept, text.encode(errors="surrogatepass"))

    def first_touches(self, root: str) -> dict[str, DiffEntry | ToolEdit]:
        touches: dict[str, DiffEntry | ToolEdit] = {}
        for step in reversed(self.steps):
            if step.root == root:
                touches.update((entry.path, entry) for entry in (*step.aside, *step.changes, *step.passing))
                touches.update(step.edits)
        return touches

    def created(self, root: str) -> set[str]:
        """The files that were not there until a call of this turn made them."""
        first: dict[str, DiffEntry | ToolEdit] = {}
        for step in reversed(self.steps):
            if step.root == root:
                first |= {entry.path: entry for entry in step.changes} | step.edits
        return {path for path, touch in first.items() if not existed(touch)}

    def steps_of_all_sessions(self) -> Iterable[TurnStep]:
        yield from self.steps
        for name in files.names_in(self._turns):
            if f"{self._turns}/{name}" != self._folder:
                yield from _read_steps(f"{self._turns}/{name}")

    def changed_protected(self) -> Fingerprints:
        """As the turn first found them. Those that other sessions changed meanwhile are among them."""
        if not self.steps:
            return {}
        since = self.steps[0].time
        steps = [step for step in self.steps_of_all_sessions() if max(step.time, step.ended) >= since]
        return {path: was for step in reversed(steps) for path, was in step.protected.items()}

    def end(self) -> None:
        """Its steps stay while another session's call, which may have seen them happen, is in flight."""
        ended = f"{self._folder}-{os.urandom(4).hex()}-ended"
        with contextlib.suppress(OSError):
            os.rename(self._folder, ended)
        for name in set(files.names_in(ended)) - {"steps"}:
            files.remove(f"{ended}/{name}")


def existed(touch: DiffEntry | ToolEdit) -> bool:
    return touch.old_mode != ABSENT if isinstance(touch, DiffEntry) else touch.existed


def _read_steps(folder: str) -> list[TurnStep]:
    """Oldest first."""
    steps = []
    with contextlib.suppress(OSError), open(f"{folder}/steps", "rb") as file:
        for line in file:
            with contextlib.suppress(ValueError, msgspec.ValidationError):
                steps.append(msgspec.convert(json.loads(line), TurnStep))
    return sorted(steps, key=lambda step: step.time)


def without_layout(line: str) -> str:
    """What a formatter leaves of a line."""
    return _LAYOUT.sub("", line)


def line_key(line: str) -> str:
    return files.short_name(without_layout(line))


def net_lines(change: Change) -> Counter[str]:
    """By `line_key`, how many more lines a file has after a change. A line that is only laid out anew counts 0."""
    removed, added = change.runs() or ([], [])
    net: Counter[str] = Counter()
    for runs, count in ((added, net.update), (removed, net.subtract)):
        count(line_key(line) for _, text in runs for line in text.removesuffix("\n").split("\n"))
    return net


def text_digest(text: str) -> str:
    """The same for either line ending, which git and the hosts convert freely."""
    return files.digest(with_lf(text))


class AgentsWork(Struct):
    """What outlives a turn, so that an agent's commit stays its own wherever it travels. Oldest first."""

    commits: list[str] = []  # Stashes too.
    blamed: list[Blame] = []
    unseen: list[str] = []  # The blobs of protected files that were committed out of sight.

    @classmethod
    def load(cls, project: Project) -> "AgentsWork":
        return files.load_state(f"{project.state}/work", cls) or cls()

    def add_to_record(self, project: Project, *, seen: Iterable[str] = ()) -> None:
        with locked(project):
            earlier = self.load(project)
            commits = [*earlier.commits, *self.commits][-_REMEMBERED:]
            blamed = [*earlier.blamed, *self.blamed][-_REMEMBERED:]
            unseen = [blob for blob in (*earlier.unseen, *self.unseen) if blob not in seen][-_REMEMBERED:]
            files.save_state(f"{project.state}/work", AgentsWork(commits, blamed, unseen))
