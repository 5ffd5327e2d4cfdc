"""The tree as the command line has left it so far: the disk, under the files and links that the line made."""

from __future__ import annotations

import os
import stat

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.streams import Stream
from covenant.shell.values import UNKNOWN, Budget

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from covenant.shell.disk import Disk

_MAX_LINKS = 40
_MAX_PATH = 4096
_MAX_READ = 32 << 20
_LOOKS = 400_000  # Folder entries listed, or 1 KiB blocks read.


def join(folder: str, name: str) -> str:
    return name if name.startswith("/") else f"{folder.rstrip('/')}/{name}"


def normal(path: str) -> str:
    return "/" + os.path.normpath(path.replace("\0", UNKNOWN)).lstrip("/")


def basename(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


class MadeEntry:
    """Something the line made. `origin` is a link's text, or the file on disk whose content a copy has."""

    __slots__ = ("content", "kind", "origin")

    def __init__(self, kind: str, origin: str = "", content: Stream | None = None) -> None:
        self.kind, self.origin, self.content = kind, origin, content


class Overlay:
    """Methods that take `real` want a path whose parents hold no link. With no disk, the disk looks empty."""

    def __init__(self, disk: Disk | None) -> None:
        self.disk = disk
        self.budget = Budget(_LOOKS)
        self._made: dict[str, dict[str, MadeEntry]] = {}
        self._removed: set[str] = set()
        self._statuses: dict[str, os.stat_result | None] = {}

    def made(self, real: str) -> MadeEntry | None:
        folder, _, name = real.rpartition("/")
        return self._made[folder].get(name) if folder in self._made else None

    def put(self, real: str, entry: MadeEntry) -> None:
        while real and len(real) <= _MAX_PATH:
            real, _, name = real.rpartition("/")
            self._made.setdefault(real, {})[name] = entry
            if not real or self.kind(real):
                return
            entry = MadeEntry(FOLDER)

    def discard(self, real: str) -> None:
        for name in list(self._made.get(real, ())):
            self.discard(f"{real}/{name}")
        folder, _, name = real.rpartition("/")
        self._made.get(folder, {}).pop(name, None)
        self._removed.add(real)

    def _hidden(self, real: str) -> bool:
        while real and self._removed:
            if real in self._removed:
                return True
            real = real.rpartition("/")[0]
        return False

    def status(self, real: str) -> os.stat_result | None:
        """Of a file on disk that the line has not touched."""
        if self.disk is None or len(real) > _MAX_PATH or self.made(real) or self._hidden(real):
            return None
        if real not in self._statuses:
            self._statuses[real] = self.disk.status(real)
        return self._statuses[real]

    def kind(self, real: str) -> str | None:
        if entry := self.made(real):
            return entry.kind
        if status := self.status(real):
            return FOLDER if stat.S_ISDIR(status.st_mode) else LINK if stat.S_ISLNK(status.st_mode) else FILE
        return None

    def link_target(self, real: str) -> str:
        entry = self.made(real)
        return entry.origin if entry else self.disk.link_target(real) if self.disk else ""

    def resolve(self, path: str, follow: bool = True) -> str:
        """With links resolved: the last name too if `follow`, or if a slash comes after it."""
        if len(path) > _MAX_PATH:
            return normal(path)
        real, names, links = "", path.split("/")[::-1], 0
        while names:
            name = names.pop()
            if name == "..":
                real = real.rpartition("/")[0]
            elif name not in ("", "."):
                step = f"{real}/{name}"
                if (follow or names) and links < _MAX_LINKS and self.kind(step) == LINK:
                    target, links = self.link_target(step)[:_MAX_PATH], links + 1
                    names += target.split("/")[::-1]
                    step = "" if target.startswith("/") else real
                real = step
        return real or "/"

    def entries(self, real: str) -> dict[str, str]:
        found = self.disk.entries(real) if self.disk and not self._hidden(real) else {}
        if self._removed:
            found = {name: kind for name, kind in found.items() if join(real, name) not in self._removed}
        found.update((name, entry.kind) for name, entry in self._made.get(real.rstrip("/"), {}).items())
        self.budget.spend(len(found) + 1)
        return dict(sorted(found.items()))

    def walk(
        self, real: str, skip: Callable[[str, str], bool] | None = None, prefix: str = ""
    ) -> Iterator[tuple[str, str]]:
        """The relative path and kind of all that lies below, except what `skip` names. Links are not followed."""
        for name, kind in self.entries(real).items():
            if not (skip and skip(prefix + name, kind)):
                yield prefix + name, kind
                if kind == FOLDER:
                    yield from self.walk(join(real, name), skip, f"{prefix}{name}/")

    def read(self, real: str) -> bytes | None:
        entry = self.made(real)
        if entry and entry.content:
            return entry.content.text().encode(errors="surrogatepass")
        return self._from_disk(entry.origin if entry else "" if self._hidden(real) else real)

    def _from_disk(self, source: str) -> bytes | None:
        data = self.disk.read(source, _MAX_READ) if self.disk and source else None
        self.budget.spend(1 + len(data or b"") // 1024)
        return data

    def stream(self, real: str) -> Stream:
        """A file's text as it is now, read from disk only on demand."""
        entry, stream = self.made(real), Stream()
        if entry and entry.content:
            stream.add(entry.content)
        else:
            source = entry.origin if entry else real
            stream.add(lambda: self._disk_text(source))
        return stream

    def _disk_text(self, source: str) -> str:
        data = self._from_disk(source)
        return UNKNOWN if data is None else os.fsdecode(data)

    def copy_of(self, real: str) -> MadeEntry:
        kind = self.kind(real) or FILE
        return self.made(real) or MadeEntry(kind, self.link_target(real) if kind == LINK else real)
