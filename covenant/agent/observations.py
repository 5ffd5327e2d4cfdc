"""What has really changed, as the judge is shown it after a call and at the end of a turn."""

import functools
import os
from collections.abc import Callable, Sequence

from covenant.agent.snapshots import Store
from covenant.agent.turn import ToolEdit, Turn, existed
from covenant.core import files
from covenant.core.errors import Failure
from covenant.core.observation import UNKNOWN, Change, Side, kind_of_change, side_on_disk
from covenant.core.scopes import Scope
from covenant.core.verdict import Stage
from covenant.git.observations import BlobChange, DiskObservation
from covenant.git.project import Project
from covenant.git.receipts import why_untested, work_tree_listing
from covenant.git.trees import DiffEntry, Listing


class ResultObservation(DiskObservation):
    def __init__(self, store: Store, stage: Stage, changes: Sequence[Change]) -> None:
        super().__init__(store.project, stage, [change for change in changes if not os.path.isabs(change.path)])
        self._store = store
        self._listing: Listing | None = None
        if stage == Stage.TURN:
            self.changed_paths = [change.path for change in self.changes]

    def expect(self, changes: Sequence[Change]) -> None:
        old = [change.old_blob for change in changes if change.old_blob]
        new = [change.new_blob for change in changes if change.new_blob]
        if old or new:
            self._store.blobs.expect(old, new)

    def untested(self, language: str, command: str, scope: Scope) -> list[str] | None:
        if self.project.repository is None:
            return None
        self._listing = self._listing or work_tree_listing(self.project)
        return why_untested(self.project, self._listing, language, command, scope)


def blob_change(store: Store, entry: DiffEntry) -> Change:
    return BlobChange(store.project.from_git(entry.path), entry, store.blobs)


def disk_side(path: str) -> Side:
    try:
        return os.readlink(path) if os.path.islink(path) else side_on_disk(path)
    except (OSError, Failure):
        return UNKNOWN


def first_side(store: Store, turn: Turn, path: str, touch: DiffEntry | ToolEdit) -> Side:
    """A file as the turn first found it."""
    if isinstance(touch, DiffEntry):
        return blob_change(store, touch).sides()[0]
    if not touch.existed:
        return None
    kept = files.read_bytes(turn.first_text_file(store.project.root, path))
    return UNKNOWN if kept is None else kept.decode(errors="surrogatepass")


def turn_so_far(store: Store, turn: Turn, changes: Sequence[Change]) -> list[Change]:
    """The turn's change up to these. A line that it has cut from one file is old when it turns up in another."""
    current = {change.path: change for change in changes}

    def sides(path: str, name: str, touch: DiffEntry | ToolEdit) -> tuple[Side, Side]:
        if name not in current:
            return first_side(store, turn, path, touch), disk_side(f"{store.project.root}/{name}")
        latest = current[name].sides()[0] if current[name].whole else UNKNOWN
        current[name].release()
        return first_side(store, turn, path, touch), latest

    earlier = []
    for path, touch in turn.first_touches(store.project.root).items():
        name = store.project.from_git(path)
        exists = current[name].kind != "create" if name in current else os.path.lexists(f"{store.git.top}/{path}")
        if not os.path.isabs(name) and (exists or existed(touch)):
            kind = kind_of_change(existed(touch), exists)
            earlier.append(Change(name, kind, functools.partial(sides, path, name, touch)))
    return earlier


def new_in_turn(project: Project, turn: Turn, head: str | None = "HEAD") -> Callable[[str], bool]:
    """A test for the files that this turn has committed first, or has made and that `head` lacks."""

    @functools.cache
    def known() -> tuple[set[str], set[str]]:
        committed = {path for step in turn.steps if step.root == project.root for path in step.committed}
        return committed, turn.created(project.root)

    def test(name: str) -> bool:
        path = project.prefix + name
        committed, created = known()
        if path in committed or path not in created:
            return path in committed
        return not (project.repository and head) or project.git.ask("cat-file", "-e", f"{head}:{path}") is None

    return test
