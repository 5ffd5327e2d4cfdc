"""The tree as the command line has left it so far: the disk, under the files and links that the line made."""

import os
import stat
from collections.abc import Callable, Iterator

from msgspec import Struct

from covenant.shell.disk import FILE, FOLDER, LINK, Disk
from covenant.shell.streams import Stream
from covenant.shell.values import UNKNOWN, Budget

_MAX_LINKS = 40
_MAX_PATH = 4096
_MAX_READ = 32 << 20
_LOOKS = 400_000  # Folder entries listed, or 1 KiB blocks read.


def join(folder: str, name: str) -> str:
    if name.startswith("/"):
        return name
    return f"{folder.rstrip('/')}/{name}"


def normal(path: str) -> str:
    return "/" + os.path.normpath(path.replace("\0", UNKNOWN)).lstrip("/")


def basename(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


class MadeEntry(Struct, frozen=True):
    """A file, folder or link that the line made."""

    kind: str
    origin: str = ""  # A link's text, or the file on disk whose content a copy has.
    content: Stream | None = None


class Overlay:
    """Methods that take `real` want a path whose parents hold no link. With no disk, the disk looks empty."""

    def __init__(self, disk: Disk | None) -> None:
        self.disk = disk
        self.budget = Budget(_LOOKS)
        self._made: dict[str, dict[str, MadeEntry]] = {}  # By folder, then by name.
        self._removed: set[str] = set()
        self._statuses: dict[str, os.stat_result | None] = {}
        self._listings: dict[str, dict[str, str]] = {}  # Of folders on disk. They spare an `lstat` for each entry.
        self._linkless: dict[str, str] = {}  # Spellings of folders that pass through no link, with their real paths.

    def made(self, real: str) -> MadeEntry | None:
        folder, _, name = real.rpartition("/")
        return self._made.get(folder, {}).get(name)

    def put(self, real: str, entry: MadeEntry) -> None:
        """Also makes the folders above it that are missing."""
        if entry.kind == LINK:
            self._linkless.clear()
        while real and len(real) <= _MAX_PATH:
            real, _, name = real.rpartition("/")
            self._made.setdefault(real, {})[name] = entry
            if not real or self.kind(real):
                return
            entry = MadeEntry(FOLDER)

    def discard(self, real: str) -> None:
        self._removed.add(real)
        if not self._made:
            return
        for name in list(self._made.get(real, ())):
            self.discard(f"{real}/{name}")
        folder, _, name = real.rpartition("/")
        self._made.get(folder, {}).pop(name, None)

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
        folder, _, name = real.rpartition("/")
        listed = self._listings.get(folder, {}).get(name)
        if listed and not self._hidden(real):
            return listed
        status = self.status(real)
        if status is None:
            return None
        if stat.S_ISDIR(status.st_mode):
            return FOLDER
        if stat.S_ISLNK(status.st_mode):
            return LINK
        return FILE

    def link_target(self, real: str) -> str:
        if entry := self.made(real):
            return entry.origin
        if self.disk:
            return self.disk.link_target(real)
        return ""

    def resolve(self, path: str, follow: bool = True) -> str:
        """With links resolved: the last name too if `follow`, or if a slash comes after it."""
        if len(path) > _MAX_PATH:
            return normal(path)
        folder, _, name = path.rpartition("/")
        if folder not in self._linkless:
            real, links = self._resolve("", folder + "/", follow=True)
            if links:
                return self._resolve("", path, follow)[0] or "/"
            self._linkless[folder] = real
        if not follow and name not in ("", ".", ".."):
            return f"{self._linkless[folder]}/{name}"
        return self._resolve(self._linkless[folder], name, follow)[0] or "/"

    def _resolve(self, real: str, path: str, follow: bool) -> tuple[str, int]:
        """Where a path leads from a real folder, and through how many links. The root is the empty text."""
        pending = path.split("/")[::-1]
        links = 0
        while pending:
            name = pending.pop()
            if name in ("", "."):
                continue
            step = f"{real}/{name}"
            if name == "..":
                real = real.rpartition("/")[0]
            elif (follow or pending) and links < _MAX_LINKS and self.kind(step) == LINK:
                links += 1
                target = self.link_target(step)[:_MAX_PATH]
                pending += target.split("/")[::-1]
                if target.startswith("/"):
                    real = ""
            else:
                real = step
        return real, links

    def entries(self, real: str) -> dict[str, str]:
        found = {}
        if self.disk and not self._hidden(real):
            if real not in self._listings:
                self._listings[real] = self.disk.entries(real)
            found = dict(self._listings[real])
        if self._removed:
            found = {name: kind for name, kind in found.items() if join(real, name) not in self._removed}
        for name, entry in self._made.get(real.rstrip("/"), {}).items():
            found[name] = entry.kind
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
        if entry:
            return self._from_disk(entry.origin)
        if self._hidden(real):
            return None
        return self._from_disk(real)

    def _from_disk(self, source: str) -> bytes | None:
        data = None
        if self.disk and source:
            data = self.disk.read(source, _MAX_READ)
        self.budget.spend(1 + len(data or b"") // 1024)
        return data

    def stream(self, real: str) -> Stream:
        """A file's text as it is now, read from disk only on demand."""
        entry = self.made(real) or MadeEntry(FILE, origin=real)
        if entry.content is None:
            return Stream(lambda: self._disk_text(entry.origin), copy_of=entry.origin)
        stream = Stream()
        stream.add(entry.content)
        return stream

    def _disk_text(self, source: str) -> str:
        data = self._from_disk(source)
        if data is None:
            return UNKNOWN
        return os.fsdecode(data)

    def copy_of(self, real: str) -> MadeEntry:
        if entry := self.made(real):
            return entry
        kind = self.kind(real) or FILE
        if kind == LINK:
            return MadeEntry(LINK, self.link_target(real))
        return MadeEntry(kind, real)
