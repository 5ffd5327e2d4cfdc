"""An agent may take back what its own call did to a file that it may not write, unless somebody has edited it since."""

import contextlib
import os
import shlex
import stat

from msgspec import Struct

from covenant.agent.snapshots import Store
from covenant.agent.watched import NO_FILE, Fingerprint, changed_git_settings, fingerprint, of_content
from covenant.core import files
from covenant.git.project import Project
from covenant.git.repository import find_repository
from covenant.git.trees import ABSENT, DiffEntry


class _AgentsChange(Struct):
    path: str
    session: str
    left: Fingerprint  # As the agent's last call left it.
    earlier: list[Fingerprint]  # As each of its calls found it.


class Undo:
    def __init__(self, project: Project, session: str) -> None:
        self._folder, self._session = f"{project.state}/undo", session
        self.is_in_use = bool(files.names_in(self._folder))

    def _file(self, path: str) -> str:
        return f"{self._folder}/{files.digest(path)}"

    def standing_change(self, path: str) -> _AgentsChange | None:
        """Of any session, if the file is still as that left it."""
        record = files.load_state(self._file(path), _AgentsChange)
        now = fingerprint(path, record.left) if record else NO_FILE
        return record if record and (record.left.content, record.left.meaning) == (now.content, now.meaning) else None

    def earlier_states(self, path: str) -> list[Fingerprint]:
        """What the file may be put back to."""
        record = self.standing_change(path)
        return record.earlier if record and record.session == self._session else []

    def all_earlier_states(self) -> dict[str, list[Fingerprint]]:
        names = [name for name in files.names_in(self._folder) if "." not in name]
        records = filter(None, (files.load_state(f"{self._folder}/{name}", _AgentsChange) for name in names))
        states = {}
        for record in records:
            if self.standing_change(record.path) is None:
                self.forget(record.path)
            elif record.session == self._session:
                states[record.path] = record.earlier
        return states

    def restores_settings(self, command: str) -> bool:
        """Whether it is the very command that was offered for one of git's configs."""
        states = self.all_earlier_states().items() if command.startswith("git config") else ()
        return any(command == settings_command(path, was) for path, earlier in states for was in earlier)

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
        files.save_state(self._file(path), _AgentsChange(path, self._session, fingerprint(path), earlier))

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


def settings_command(path: str, was: Fingerprint) -> str:
    """The one that puts back the settings in a config of git's that can switch its hooks off. Otherwise empty."""
    scope = () if path.endswith("/.git/config") else ("--file", path)
    commands = []
    for key, value in changed_git_settings(path, was).items():
        setting = ("--unset", key) if value is None else (key, value)
        commands.append(shlex.join(("git", "config", *scope, *setting)))
    return " && ".join(commands)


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
