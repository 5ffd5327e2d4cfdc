"""The real file system and git, as the shell analysis asks them."""

from __future__ import annotations

import os
import stat

from covenant.shell.tree import FILE, FOLDER, LINK

# The folder that is asked about comes from the command, so its config must not get to start a monitor or a fetch.
_GIT_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "protocol.allow=never")
_UNUSABLE = (OSError, ValueError)  # ValueError: a NUL or a lone surrogate in a name.


class DiskTree:
    def status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(path)
        except _UNUSABLE:
            return None

    def link_target(self, path: str) -> str:
        try:
            return os.readlink(path)
        except _UNUSABLE:
            return ""

    def entries(self, path: str) -> dict[str, str]:
        try:
            with os.scandir(path) as found:
                return {each.name: LINK if each.is_symlink() else FOLDER if each.is_dir() else FILE for each in found}
        except _UNUSABLE:
            return {}

    def read(self, path: str, limit: int) -> bytes | None:
        status = self.status(path)
        if status is None or not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return None
        try:
            with open(path, "rb") as file:
                return file.read(limit)
        except _UNUSABLE:
            return None

    def git(self, cwd: str, *args: str) -> bytes | None:
        from covenant.git.process import Process

        try:
            return Process(cwd, (*_GIT_OPTIONS, *args), {**os.environ, "LC_ALL": "C"}).finish()
        except _UNUSABLE:
            return None
