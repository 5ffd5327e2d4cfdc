"""Snapshots: a work tree as a git tree, made with a private index and object store.

The index lasts from one snapshot to the next, so git reads only the files that have changed in between.
"""

import contextlib
import fcntl
import functools
import os
import re
import stat
import time
from collections.abc import Iterator

from msgspec import Struct

from covenant.agent.compaction import LARGE_BYTES, compact
from covenant.agent.folders import GENERATED
from covenant.agent.watched import Watched
from covenant.core import files
from covenant.core.text import MAX_TEXT_BYTES, SNIFF_BYTES, starts_binary
from covenant.git.blobs import Blobs
from covenant.git.project import Project
from covenant.git.repository import Repository
from covenant.git.trees import copy_index

_STATUS = ("--porcelain=v2", "-z", "-uall", "--ignored=matching", "--no-renames", "--ignore-submodules=all")
_STAGED_ROW = re.compile(rb"\x001 .\. [^\x00]*")  # The work tree has this file as the index does.
_ORDINARY_ENTRY = re.compile(rb"\x00H 1[02][^\x00]*")  # A file or link that is checked out, and in no conflict.
_SETTINGS = {
    "core.splitIndex": "false",
    "core.safecrlf": "false",
    "core.hooksPath": "/dev/null",
    "core.sharedRepository": "0600",
    "core.fsync": "none",
    "core.compression": "1",
    "index.skipHash": "true",
    "merge.conflictStyle": "merge",
    "user.name": "pdks",
    "user.email": "pdks@localhost",
}
OPTIONS = [word for key, value in _SETTINGS.items() for word in ("-c", f"{key}={value}")]
_INTO_ONE_PACK = ("-c", "core.bigFileThreshold=1")
_MANY_FILES = 200
_SMALL_BYTES = 32 << 10
_MAX_NEW_BYTES, _MAX_NEW_FILES = 256 << 20, 50_000


class Snapshot(Struct, frozen=True):
    """Paths count from the top of the work tree."""

    tree: str
    time: float
    index: str | None  # The signature of the user's own index.
    conflicts: dict[str, str]  # For each unmerged path, its blobs.
    ignored: list[str]  # A folder ends in a slash.
    left_out: dict[str, str]  # Files that are too bulky to copy, with their signatures.


class _IndexState(Struct):
    last: Snapshot  # What the private index holds.
    exceptions: str | None  # Noted only once that index holds many files of its own.


class _Status:
    """How the work tree differs from the private index."""

    def __init__(self, output: bytes) -> None:
        self.changed: list[str] = []
        self.deleted: list[str] = []
        self.ignored: list[str] = []
        self.conflicts: dict[str, str] = {}
        for row in os.fsdecode(_STAGED_ROW.sub(b"", b"\0" + output)).split("\0"):
            if row.startswith("!"):
                self.ignored.append(row[2:])
            elif row.startswith("?") and not row.endswith("/"):
                self.changed.append(row[2:])
            elif row.startswith("1"):
                paths = self.deleted if row[3] == "D" else self.changed
                paths.append(row.split(" ", 8)[8])
            elif row.startswith("u"):
                *columns, path = row.split(" ", 10)
                self.conflicts[path] = " ".join(columns[7:])
                self.changed.append(path)


class Store:
    """Holds the snapshots of one work tree. `git` sees their objects beside the repository's own."""

    def __init__(self, home: Project, project: Project) -> None:
        """`home` keeps the state, and `project` is its copy in this work tree."""
        self.project = project
        self.folder = f"{_stores(home)}/{files.short_name(home.relative(project.root))}"
        self._index = f"{self.folder}/index"
        if project.repository:
            self.git = project.repository.with_env(GIT_OBJECT_DIRECTORY=f"{self.folder}/objects")
        else:
            self.git = Repository(project.root, self.folder).with_env(GIT_DIR=self.folder, GIT_WORK_TREE=project.root)
        self._staging = self.git.with_env(GIT_INDEX_FILE=self._index)

    @functools.cached_property
    def blobs(self) -> Blobs:
        """Its git process ends with the hook's worker."""
        return Blobs(self.git)

    def take(self, watched: Watched, earlier: Snapshot | None = None) -> Snapshot:
        """Bulky files are copied only if they have changed since an `earlier` snapshot. The caller holds the lock."""
        started, repository = time.time(), self.project.repository
        users_index = files.signature(repository.index_file) if repository else None
        state = files.load_state(f"{self.folder}/state", _IndexState)
        if state is None or (state.last.index != users_index and not self._is_worth_keeping(state)):
            self._start_afresh()
            state = None
        listing = self._staging.start(*OPTIONS, "status", *_STATUS, "--", f":(literal){self.project.prefix or '.'}")
        watched.scan()  # Meanwhile.
        status = _Status(listing.output())

        candidates = watched.without_records(self.git.top, status.changed)
        candidates += watched.among_ignored(self.git.top, status.ignored)
        known = earlier or (state and state.last)
        wanted, left_out = self._sort_by_bulk(candidates, known.left_out if known else {}, earlier is not None)
        conflicts = state.last.conflicts if state else status.conflicts
        if state and state.last.index == users_index and not (wanted or status.deleted):
            return Snapshot(state.last.tree, started, users_index, conflicts, status.ignored, left_out)

        if wanted or status.deleted:
            compact(self.git, f"{self.folder}/objects", OPTIONS)
        files.remove(f"{self.folder}/state")
        tree = self._write_tree(wanted, status.deleted + [path for path in left_out if path in status.conflicts])
        snapshot = Snapshot(tree, started, users_index, conflicts, status.ignored, left_out)
        exceptions = state.exceptions if state else None
        if any(path.endswith(".gitignore") for path in wanted if state):
            exceptions = None
        elif exceptions is None and repository and len(wanted) >= _MANY_FILES:
            exceptions = self._exceptions()
        files.save_state(f"{self.folder}/state", _IndexState(snapshot, exceptions))
        return snapshot

    def _is_worth_keeping(self, state: _IndexState) -> bool:
        """After the user's index has changed. Starting afresh would read every uncommitted file again."""
        return state.exceptions is not None and state.exceptions == self._exceptions()

    def _exceptions(self) -> str:
        """A digest of what the user's index knows and the disk does not show."""
        git = self.project.git
        entries, ignored = git.start("ls-files", "-z", "-s", "-t"), git.start("ls-files", "-zci", "--exclude-standard")
        return files.digest(_ORDINARY_ENTRY.sub(b"", b"\0" + entries.output()) + ignored.output())

    def _start_afresh(self) -> None:
        """From the user's index, which knows what is tracked although ignored, and what a sparse checkout lacks."""
        for name in ("state", "index", "index.lock"):
            files.remove(f"{self.folder}/{name}")
        for folder in (os.path.dirname(self.folder), self.folder, f"{self.folder}/objects"):
            os.makedirs(folder, 0o700, exist_ok=True)
        repository = self.project.repository
        if repository:
            objects = os.path.relpath(repository.objects_folder, f"{self.folder}/objects")
            files.write_atomically(f"{self.folder}/objects/info/alternates", os.fsencode(f"{objects}\n"))
            copy_index(repository, self._index)
        else:
            files.write_atomically(f"{self.folder}/info/exclude", "\n".join(GENERATED).encode())
            self.git.run("init", "--quiet", "--template=")

    def _sort_by_bulk(
        self, paths: list[str], known: dict[str, str], with_binaries: bool
    ) -> tuple[dict[str, int], dict[str, str]]:
        """The files to copy, with their sizes, and the signatures of the others. The smallest get the room."""
        wanted, left_out, sized = {}, {}, []
        for path in paths:
            try:
                status = os.lstat(f"{self.git.top}/{path}")
                is_file = stat.S_ISREG(status.st_mode)
                sized.append((status.st_size if is_file else 0, path))
            except OSError:
                wanted[path] = 0  # It has gone.
        room = _MAX_NEW_BYTES
        for size, path in sorted(sized):
            absolute = f"{self.git.top}/{path}"
            is_as_known = path in known and known[path] == files.signature(absolute)
            is_unreadable = size > 0 and not os.access(absolute, os.R_OK)
            is_bulky = is_as_known or is_unreadable or size > min(room, MAX_TEXT_BYTES) or len(wanted) > _MAX_NEW_FILES
            if is_bulky or (size > _SMALL_BYTES and not with_binaries and is_binary(absolute)):
                left_out[path] = files.signature(absolute) or ""
            else:
                wanted[path] = size
                room -= size
        return wanted, left_out

    def _write_tree(self, changed: dict[str, int], deleted: list[str]) -> str:
        if deleted:
            self._staging.run(*OPTIONS, "update-index", "--force-remove", "-z", "--stdin", stdin=terminated(deleted))
        if changed:
            is_much = len(changed) >= _MANY_FILES or sum(changed.values()) > LARGE_BYTES
            packing = _INTO_ONE_PACK if is_much else ()
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            self._staging.run(*OPTIONS, *packing, *update, stdin=terminated(sorted(changed)))
        return self._staging.run(*OPTIONS, "write-tree", "--missing-ok").decode().strip()


def terminated(rows: list[str]) -> bytes:
    """As git reads them under `-z`."""
    return os.fsencode("".join(f"{row}\0" for row in rows))


def is_binary(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return starts_binary(file.read(SNIFF_BYTES))
    except OSError:
        return False


def _stores(home: Project) -> str:
    return f"{home.state}/snapshots"


@contextlib.contextmanager
def locked(home: Project) -> Iterator[None]:
    """Parallel calls take turns at the state that they share."""
    with files.open_to_append(f"{home.state}/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def empty_stores(home: Project) -> None:
    """They hold copies of uncommitted files, secrets among them. The caller holds the lock."""
    files.remove(_stores(home))
