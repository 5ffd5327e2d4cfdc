"""Copying as much of a project as a budget allows, with no link or path in the copy that leads back."""

import contextlib
import os
import shutil
import stat
from collections import deque

import msgspec

from covenant.audit.doctor.relocation import Relocation
from covenant.core.files import names_in
from covenant.git.project import RECORDS_FOLDER

_MAX_SCRIPT_BYTES = 1 << 20
_NEVER_COPIED = (".git", RECORDS_FOLDER)
_LAUNCHERS = ("pdks", "polydeukes")


class CopyBudget(msgspec.Struct, frozen=True):
    files: int
    size: int


class Copier:
    """Works through folders level by level, since a hook's settings and scripts lie near the top."""

    def __init__(self, relocation: Relocation, budget: CopyBudget) -> None:
        self.is_complete = True
        self._relocation = relocation
        self._files_left = budget.files
        self._bytes_left = budget.size
        self._followed: dict[str, str] = {}  # The copy of each folder outside the project that a link leads to.

    def copy(self, source: str, target: str, *, most: int | None = None) -> None:
        """A file, or a folder with up to `most` of the files below it. What is in the copy already stays."""
        floor = 0
        if most is not None:
            floor = max(0, self._files_left - most)
        pending = deque([(source, target)])
        while pending and self._files_left > floor:
            self._files_left -= 1
            # What the user cannot read, or another program has just removed, the real hook would lack too.
            with contextlib.suppress(PermissionError, FileNotFoundError, FileExistsError, NotADirectoryError):
                self._copy_one(*pending.popleft(), pending)
        if pending and floor == 0:
            self.is_complete = False

    def _copy_one(self, source: str, target: str, pending: deque[tuple[str, str]]) -> None:
        status = os.lstat(source)
        if stat.S_ISDIR(status.st_mode):
            os.makedirs(target, exist_ok=True)
            names = [name for name in names_in(source) if name not in _NEVER_COPIED]
            pending.extend((f"{source}/{name}", f"{target}/{name}") for name in names)
            return
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if stat.S_ISLNK(status.st_mode):
            self._copy_link(source, target, pending)
        elif stat.S_ISREG(status.st_mode) and not os.path.lexists(target):
            self._copy_file(source, target, status)

    def _copy_link(self, source: str, target: str, pending: deque[tuple[str, str]]) -> None:
        """Only a program outside the project stays linked, since an interpreter finds its library by its real place."""
        real = os.path.realpath(source)
        moved = self._relocation.of_path(real)
        if os.path.isfile(real):
            if moved:
                os.symlink(moved, target)
                pending.appendleft((real, moved))
            elif os.access(real, os.X_OK):
                os.symlink(real, target)
            else:
                pending.appendleft((real, target))
        elif moved:
            if moved != target:
                os.symlink(moved, target)
        elif os.path.isdir(real) and not self._relocation.leads_to_project(real):
            if self._followed.setdefault(real, target) == target:
                pending.append((real, target))
            else:
                os.symlink(self._followed[real], target)

    def _copy_file(self, source: str, target: str, status: os.stat_result) -> None:
        if status.st_size > self._bytes_left:
            self.is_complete = False
            return
        self._bytes_left -= status.st_size
        if status.st_size > _MAX_SCRIPT_BYTES:
            shutil.copyfile(source, target)
        else:
            with open(source, "rb") as original, open(target, "xb") as copy:
                copy.write(self._relocated(os.path.basename(source), original.read()))
        os.chmod(target, status.st_mode & 0o777)

    def _relocated(self, name: str, data: bytes) -> bytes:
        """Our own launcher keeps its interpreter, which spares a copy of the whole environment that it lives in."""
        is_launcher = name in _LAUNCHERS and b"import " in data
        if is_launcher or b"\0" in data:
            return data
        return os.fsencode(self._relocation.of_text(os.fsdecode(data)))
