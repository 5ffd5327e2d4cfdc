"""An agent may take back what its own call did to a file that it may not write, unless somebody has edited it since."""

import contextlib
import os
import shlex
import stat

from msgspec import Struct

from covenant.agent.snapshots import Store
from covenant.agent.watched import NO_FILE, Fingerprint, fingerprint, of_content
from covenant.core import files
from covenant.git.project import Project
from covenant.git.repository import find_repository
from covenant.git.trees import ABSENT, DiffEntry


class _AgentsChange(Struct):
    path: str
    left: Fingerprint  # As the agent's last call left it.
    earlier: list[Fingerprint]  # As each of its calls found it.


class Undo:
    def __init__(self, project: Project) -> None:
        self._folder = f"{project.state}/undo"
        self.is_in_use = bool(files.names_in(self._folder))

    def _file(self, path: str) -> str:
        return f"{self._folder}/{files.digest(path)}"

    def earlier_states(self, path: str) -> list[Fingerprint]:
        """What the file may be put back to."""
        record = files.load_state(self._file(path), _AgentsChange)
        if record is None or not is_same(record.left, fingerprint(path, record.left)):
            return []
        return record.earlier

    def all_earlier_states(self) -> dict[str, list[Fingerprint]]:
        names = [name for name in files.names_in(self._folder) if "." not in name]
        records = filter(None, (files.load_state(f"{self._folder}/{name}", _AgentsChange) for name in names))
        states = {record.path: self.earlier_states(record.path) for record in records}
        for path in [path for path in states if not states[path]]:
            self.forget(path)
        return {path: earlier for path, earlier in states.items() if earlier}

    def is_restored_by(self, path: str, text: str | None, copy_of: str = "") -> bool:
        """Whether a write of that text, or of a copy of that file or blob, or a removal takes a change back."""
        earlier = {state.content for state in self.earlier_states(path)}
        if not earlier:
            return False
        if copy_of:
            data = _read_source(copy_of, path)
            return data is not None and files.digest(data) in earlier
        return ("" if text is None else files.digest(text)) in earlier

    def remember(self, path: str, earlier: list[Fingerprint]) -> None:
        files.save_state(self._file(path), _AgentsChange(path, fingerprint(path), earlier))

    def forget(self, path: str) -> None:
        files.remove(self._file(path))
        files.remove(f"{self._file(path)}.was")

    def command(self, store: Store, entry: DiffEntry, old_head: str | None, cwd: str) -> str:
        """The one that restores a file. Text that only a snapshot holds is copied out for it."""
        path = f"{store.git.top}/{entry.path}"
        name = shlex.quote(os.path.relpath(path, cwd) if files.within(path, cwd) else path)
        if entry.old_mode == ABSENT:
            return f"rm -- {name}"
        repository = store.project.repository
        if repository and files.within(cwd, repository.top):
            for revision in filter(lambda each: each is not None, ("", "HEAD", old_head and old_head[:12])):
                if repository.ask("rev-parse", "--verify", "--quiet", f"{revision}:{entry.path}") == entry.old:
                    return " ".join(filter(None, ("git checkout", revision, "--", name)))
        copy = f"{self._file(path)}.was"
        with contextlib.suppress(OSError):
            files.write_atomically(copy, _old_bytes(store, entry))
        return f"cp -- {shlex.quote(copy)} {name}"


def is_same(one: Fingerprint, other: Fingerprint) -> bool:
    return (one.content, one.meaning) == (other.content, other.meaning)


def old_fingerprint(store: Store, entry: DiffEntry) -> Fingerprint:
    if entry.old_mode == ABSENT:
        return NO_FILE
    return of_content(_old_bytes(store, entry), int(entry.old_mode, 8))


def _old_bytes(store: Store, entry: DiffEntry) -> bytes:
    reading = ("blob",) if stat.S_ISLNK(int(entry.old_mode, 8)) else ("--filters", f"--path={entry.path}")
    return store.git.start("cat-file", *reading, entry.old).finish() or b""


def _read_source(source: str, target: str) -> bytes | None:
    """A file by its absolute path, or a blob as git would check it out."""
    if os.path.isabs(source):
        return files.read_bytes(source)
    repository = find_repository(files.nearest_existing(os.path.dirname(target)))
    if repository is None:
        return None
    return repository.start("cat-file", "--filters", "--end-of-options", source).finish()
