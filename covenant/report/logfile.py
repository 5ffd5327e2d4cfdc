"""Append-only files of lines that many processes share, bounded by rotation."""

import contextlib
import itertools
import os
import stat

from covenant.core.caller import write_all

ROTATE_BYTES = 16 << 20
ROTATED_FILES = 7


def append(path: str, text: str) -> None:
    """One write, so rows from parallel hooks never mix. A failure is swallowed: no verdict depends on a record."""
    with contextlib.suppress(OSError):
        _append(path, text.encode(errors="backslashreplace"))


def make_private(path: str) -> None:
    """Take others' rights from a file that is there. A link or a device, such as /dev/null, stays as it is."""
    with contextlib.suppress(OSError):
        mode = os.lstat(path).st_mode
        if stat.S_ISREG(mode) and mode & 0o077:
            os.chmod(path, mode & 0o700)


def _append(path: str, data: bytes) -> None:
    # A checkout can plant a link here, which must not turn the log into a way to write elsewhere.
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
    try:
        if not os.path.isfile(path):
            write_all(descriptor, data)
            return
        os.lockf(descriptor, os.F_LOCK, 0)
        status = os.fstat(descriptor)
        torn = status.st_size and os.pread(descriptor, 1, status.st_size - 1) != b"\n"
        if torn:
            data = b"\n" + data
        write_all(descriptor, data)
        if status.st_size + len(data) >= ROTATE_BYTES and os.path.samestat(status, os.stat(path)):
            _rotate(path)
    finally:
        os.close(descriptor)


def _rotate(path: str) -> None:
    for older, newer in itertools.pairwise(generations(path)):
        if os.path.exists(newer):
            os.replace(newer, older)


def generations(path: str) -> list[str]:
    """The names that a log's lines can be under, oldest first."""
    return [*(f"{path}.{number}" for number in range(ROTATED_FILES, 0, -1)), path]
