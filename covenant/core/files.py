"""Small file operations that several layers need."""

import contextlib
import fcntl
import hashlib
import io
import json
import os
import shutil
import stat
from collections.abc import Iterable
from typing import Any, TypeVar, overload

import msgspec

from covenant.core import caller
from covenant.core.text import MAX_TEXT_BYTES, too_large

T = TypeVar("T")
READ_ONLY_CACHE = "POLYDEUKES_CACHE_READ_ONLY"  # Set, it can only make a run slower.


def digest(data: bytes | str) -> str:
    if isinstance(data, str):
        data = data.encode(errors="surrogatepass")
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def short_name(text: str) -> str:
    """A file name that stands for any text."""
    return digest(text)[:12]


def read_bytes(path: str) -> bytes | None:
    """A regular file's content, or None where there is none. Refuses one above the text limit."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # Opening a FIFO would wait for a writer.
            return None
        if status.st_size > MAX_TEXT_BYTES:
            raise too_large(path)
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, NotADirectoryError):
        return None


def write_atomically(path: str, data: bytes, mode: int = 0o600) -> None:
    """A reader sees the old file or the new one, whenever the writer is stopped. Missing folders are made."""
    folder, name = os.path.split(path)
    os.makedirs(folder, 0o700 if mode == 0o600 else 0o777, exist_ok=True)
    draft = f"{folder}/.{name}.{os.urandom(6).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with contextlib.suppress(OSError):  # The lock tells `remove_leftovers` that the draft has an owner.
                fcntl.flock(file, fcntl.LOCK_SH)
            file.write(data)
            file.flush()
            os.replace(draft, path)
    except BaseException:
        remove(draft)
        raise


def open_to_append(path: str) -> io.FileIO:
    """A private file. It has no buffer, so parallel writers cannot tear each other's writes."""
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    return open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "r+b", 0)


def remove(path: str) -> None:
    """Delete a file or a whole folder of our own, if it is there."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            os.unlink(path)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def prune(folder: str, keep: int) -> None:
    """Delete all but the most recently changed members of a folder."""
    names = names_in(folder)
    if len(names) > keep:
        for name in sorted(names, key=lambda name: modified_at(f"{folder}/{name}"))[: len(names) - keep]:
            remove(f"{folder}/{name}")


def modified_at(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0


def signature(path: str, *, follow_links: bool = False) -> str | None:
    """Changes whenever the file does. The change time is in it because no program can set that back."""
    try:
        status = os.stat(path, follow_symlinks=follow_links)
    except OSError:
        return None
    return f"{status.st_mode} {status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"


def _checksum(path: str, body: bytes) -> bytes:
    """The file's name is part of it, so that one put in another's place counts as damaged."""
    name = os.fsencode(os.path.basename(path))[:64]
    return hashlib.blake2b(body, digest_size=16, key=name).hexdigest().encode()


@overload
def load_state(path: str) -> Any: ...
@overload
def load_state(path: str, kind: type[T]) -> T | None: ...
def load_state(path: str, kind: Any = Any) -> Any:
    """What `save_state` wrote, or None if it is missing, damaged or of another shape."""
    try:
        with open(path, "rb", buffering=0) as file:
            checksum, _, body = file.readall().partition(b"\n")
        if checksum != _checksum(path, body):
            return None
        return msgspec.convert(json.loads(body), kind)
    except (OSError, ValueError, msgspec.ValidationError):
        return None


def save_state(path: str, record: object) -> bool:
    """Store a record as JSON behind its checksum, privately. False if the disk refused."""
    # msgspec's own encoder refuses the lone surrogates that stand for a file name which is not UTF-8.
    body = json.dumps(msgspec.to_builtins(record), separators=(",", ":")).encode()
    caller.current.before_storing()
    try:
        write_atomically(path, _checksum(path, body) + b"\n" + body)
    except OSError:
        return False
    return True


def ancestors(folder: str) -> list[str]:
    """An absolute folder and each one above it, nearest first."""
    found, top = [folder], "/" if folder.startswith("/") else ""
    while folder.strip("/"):
        folder = folder.rpartition("/")[0]
        found.append(folder or top)
    return found


def nearest_existing(path: str) -> str:
    return next(each for each in ancestors(path) if os.path.lexists(each))


def relative(path: str, folder: str) -> str:
    """An absolute path from the folder if it lies there, and otherwise unchanged."""
    if path == folder:
        return "."
    return path.removeprefix(folder.rstrip("/") + "/") or "."


def folders_above(paths: Iterable[str]) -> list[str]:
    """The folders between the root and each path of the project, as "web/" and "web/src/"."""
    folders: set[str] = set()
    for path in paths:
        end = 0 if os.path.isabs(path) else path.rfind("/") + 1
        while end and path[:end] not in folders:
            folders.add(path[:end])
            end = path.rfind("/", 0, end - 1) + 1
    return sorted(folders)


def within(path: str, folder: str) -> bool:
    """Whether a normalised path is the folder or lies below it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")
