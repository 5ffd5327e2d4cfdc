"""Temporary copies of a user's files, and clearing away those that a killed run left behind.

A run holds a lock on each such copy while it needs it. The system drops the lock however the run ends, so a copy
that can be locked has no owner. Forked workers share their parent's locks.
"""

import contextlib
import fcntl
import os
import re
import stat
import time
from collections.abc import Iterator

from covenant.core.files import names_in, remove

_SCRATCH_FOLDER = r"pdks-[0-9a-f]{16}"
_DRAFT = r"\..+\.[0-9a-f]{12}\.tmp"  # As `write_atomically` names it.
_SECONDS_TO_LOCK = 60


@contextlib.contextmanager
def scratch_folder(parent: str | None = None) -> Iterator[str]:
    """An empty private folder that goes with the block: in TMPDIR, or in a folder of the state."""
    parent = parent or _temporary_files()
    _sweep(parent)
    folder = os.path.join(parent, f"pdks-{os.urandom(8).hex()}")
    with contextlib.ExitStack() as cleanup:
        os.mkdir(folder, 0o700)
        cleanup.callback(_discard, folder)
        descriptor = os.open(folder, os.O_RDONLY)
        cleanup.callback(os.close, descriptor)
        with contextlib.suppress(OSError):  # Where folders cannot be locked, none is taken for a leftover either.
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield folder


def remove_leftovers(state_folder: str | None = None) -> None:
    """Of runs that have ended: their scratch folders, and their half-written files in the state folder."""
    _sweep(_temporary_files())
    if state_folder is None:
        return
    for folder, subfolders, names in os.walk(state_folder):
        for name in [*subfolders, *names]:
            if re.fullmatch(f"{_SCRATCH_FOLDER}|{_DRAFT}", name):
                _remove_if_abandoned(os.path.join(folder, name))
        subfolders[:] = [name for name in subfolders if name != "objects" and not re.fullmatch(_SCRATCH_FOLDER, name)]


def _temporary_files() -> str:
    """A shell can outlive the folder that its TMPDIR names."""
    named = os.environ.get("TMPDIR", "")
    return os.path.abspath(named) if os.path.isdir(named) else "/tmp"


def _sweep(parent: str) -> None:
    for name in names_in(parent):
        if name.startswith("pdks-") and re.fullmatch(_SCRATCH_FOLDER, name):
            _remove_if_abandoned(os.path.join(parent, name))


def _remove_if_abandoned(path: str) -> None:
    with contextlib.suppress(OSError), contextlib.ExitStack() as cleanup:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        cleanup.callback(os.close, descriptor)
        status = os.fstat(descriptor)
        is_filled = bool(os.listdir(descriptor) if stat.S_ISDIR(status.st_mode) else status.st_size)
        # A run locks before it writes, so one that is new and empty may be about to be locked.
        is_past_locking = is_filled or time.time() - status.st_mtime > _SECONDS_TO_LOCK
        if is_past_locking and status.st_uid == os.geteuid():
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _discard(path)


def _discard(path: str) -> None:
    remove(path)
    if os.path.isdir(path):  # A copy can hold read-only folders.
        for folder, subfolders, _ in os.walk(path):
            for subfolder in (os.path.join(folder, name) for name in subfolders):
                if not os.path.islink(subfolder):
                    with contextlib.suppress(OSError):
                        os.chmod(subfolder, 0o700)
        remove(path)
