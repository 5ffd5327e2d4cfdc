"""Which contents the agents' calls have made, and out of which others. It outlives turns and sessions.

A content is known by git's id for it, so it stays the agent's when it is moved, staged or stashed.
"""

import contextlib
import functools
import hashlib
import os
from collections.abc import Iterable

from covenant.core import files
from covenant.core.errors import Failure
from covenant.git.project import Project
from covenant.git.trees import ABSENT, DiffEntry

_NOTHING = "-"  # What a new file is made out of.
_MAX_BYTES = 8 << 20


class Lineage:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._file = f"{project.state}/lineage"

    def note_edit(self, path: str, text: str) -> None:
        """A file tool is about to leave this text. If the user refuses the call, no file will ever match it."""
        sources = self.ids_on_disk(path) if os.path.lexists(path) else {_NOTHING}
        results = self._ids(text.encode(errors="surrogatepass"))
        self._append((result, source) for result in results for source in sources)

    def note_changes(self, entries: list[DiffEntry]) -> None:
        """A content that was there before, under another name, was only moved."""
        earlier = {entry.old for entry in entries}
        made = [entry for entry in entries if entry.new_mode != ABSENT and entry.new not in earlier]
        self._append((entry.new, _NOTHING if entry.old_mode == ABSENT else entry.old) for entry in made)

    def note_bulky(self, paths: list[str]) -> None:
        """New files that are too large to hash."""
        self._append((content, _NOTHING) for path in paths for content in _by_status(path))

    def leads_back(self, contents: set[str], kept: set[str]) -> bool:
        """Whether agents alone made one of these contents, out of nothing or out of one that is kept elsewhere."""
        seen, waiting = set(contents), list(contents)
        for content in waiting:
            if content == _NOTHING or content in kept:
                return True
            waiting += self._sources.get(content, set()) - seen
            seen.update(self._sources.get(content, ()))
        return False

    def ids_on_disk(self, path: str) -> set[str]:
        try:
            if os.path.islink(path):
                return self._ids(os.fsencode(os.readlink(path)))
            return self._ids(files.read_bytes(path) or b"") if os.path.isfile(path) else set()
        except (OSError, Failure):
            return _by_status(path)

    def _ids(self, data: bytes) -> set[str]:
        """As it is, and with plain line endings, since git and the hosts convert those freely."""
        plain = data.removeprefix(b"\xef\xbb\xbf")
        if b"\r" in plain:
            plain = plain.replace(b"\r\n", b"\n")
        spellings = [data] if plain == data else [data, plain]
        return {hashlib.new(self._hash, b"blob %d\0%b" % (len(each), each)).hexdigest() for each in spellings}

    @functools.cached_property
    def _hash(self) -> str:
        """From the file, since an edit has no time to ask git."""
        repository = self._project.repository
        config = files.read_bytes(f"{repository.common_dir}/config") if repository else None
        return "sha256" if config and b"objectformat = sha256" in config.lower() else "sha1"

    @functools.cached_property
    def _sources(self) -> dict[str, set[str]]:
        sources: dict[str, set[str]] = {}
        for line in (files.read_bytes(self._file) or b"").decode(errors="replace").split("\n"):
            result, _, source = line.partition(" ")
            sources.setdefault(result, set()).add(source)
        return sources

    def _append(self, pairs: Iterable[tuple[str, str]]) -> None:
        """What is forgotten for room counts as a human's work."""
        rows = "".join(f"\n{result} {source}" for result, source in pairs).encode()
        if not rows:
            return
        with contextlib.suppress(OSError, Failure), files.open_to_append(self._file) as file:
            file.write(rows)
            if file.tell() > _MAX_BYTES:
                file.seek(-_MAX_BYTES // 2, os.SEEK_END)
                files.write_atomically(self._file, file.read())


def _by_status(path: str) -> set[str]:
    """Unlike a file's signature, this stays the same when the file is moved."""
    try:
        status = os.lstat(path)
    except OSError:
        return set()
    return {f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"}
