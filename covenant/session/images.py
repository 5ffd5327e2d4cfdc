"""Images: what a file held at some moment, in a form that can be stored as JSON.

An image is None for no file, `{"blob": NAME}` for content that git has, or `{"digest": D}` with the `text` beside
it if that is small enough to keep.
"""

from __future__ import annotations

import os
import stat

from covenant.core import files
from covenant.core.errors import Failure
from covenant.core.observation import UNKNOWN, side_of, side_on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Side

    Image = dict[str, str] | None

MAX_IMAGE_BYTES = 16 << 20


def signature(path: str) -> str | None:
    """Changes whenever the file does. The change time is in it because no program can set that back."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return f"{status.st_mode} {status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"


def size_of(signature: str) -> int:
    return int(signature.split(" ")[1])


def changed_at(signature: str) -> float:
    return int(signature.rpartition(" ")[2]) / 1e9


def stored_bytes(path: str, limit: int = MAX_IMAGE_BYTES) -> bytes | None:
    """What git would read: a link's text, or a file's content. None for anything else, or above the limit."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(path))
        return files.read_bytes(path) if status.st_size <= limit else None
    except (OSError, Failure):
        return None


def disk_side(path: str) -> Side:
    try:
        return os.readlink(path) if os.path.islink(path) else side_on_disk(path)
    except (OSError, Failure):
        return UNKNOWN


def text_digest(text: str) -> str:
    """The same for either line ending, which git and the hosts convert freely."""
    return files.digest(text.replace("\r\n", "\n") if "\r" in text else text)


def image_of_bytes(data: bytes) -> dict[str, str]:
    text = side_of(data)
    if not isinstance(text, str):
        return {"digest": files.digest(data), "binary": ""}
    return {"digest": text_digest(text), "text": text}


def take_image(path: str, limit: int = MAX_IMAGE_BYTES) -> Image:
    mark, data = signature(path), stored_bytes(path, limit)
    if mark is None or (os.path.isdir(path) and not os.path.islink(path)):
        return None
    return {"digest": mark} if data is None else image_of_bytes(data)
