"""The real file system and git, as the shell analysis asks them."""

import os
import stat
from collections import Counter

from covenant.core import caller
from covenant.git.process import Process
from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.effects import Effects

# The folder that is asked about comes from the command, so its config must not get to start a monitor or a fetch.
_GIT_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
_GIT_VARIABLES = {"LC_ALL": "C", "GIT_ALLOW_PROTOCOL": "none"}
_COMPARING = ("status", "ls-files")  # These pass a file through its clean filter to see whether it has changed.
_WORTH_A_LISTING = 8
_UNUSABLE = (OSError, ValueError)  # ValueError: a NUL or a lone surrogate in a name.


def effects_of(command: str, cwd: str) -> Effects:
    """What a command line would do to the real file system."""
    from covenant.shell.analysis import analyse  # It loads a model of every program, which an edit has no use for.

    return analyse(command, cwd, DiskTree(), os.environ)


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
                return {each.name: _kind(each) for each in found}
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
        keys = _filter_keys(cwd) if args[0] in _COMPARING else []
        if any("=" in key for key in keys):  # `-c` cannot name such a key.
            return None
        return _ask(cwd, *(word for key in keys for word in ("-c", f"{key}=")), *args)


class DiskKinds:
    """What is at each of many paths. A folder that is asked about often is listed, which is far quicker."""

    def __init__(self) -> None:
        self._asked: Counter[str] = Counter()
        self._listings: dict[str, dict[str, str]] = {}

    def kind(self, path: str) -> str | None:
        """A link is not followed."""
        folder, _, name = path.rpartition("/")
        listing = self._listings.get(folder)
        if listing and name in listing:  # One that is missing may be there in another case.
            return listing[name]
        self._asked[folder] += 1
        if self._asked[folder] == _WORTH_A_LISTING:
            self._listings[folder] = DiskTree().entries(folder)
        status = DiskTree().status(path)
        if status is None:
            return None
        return {stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}.get(stat.S_IFMT(status.st_mode), FILE)


def _kind(entry: os.DirEntry[str]) -> str:
    if entry.is_symlink():
        return LINK
    return FOLDER if entry.is_dir() else FILE


def _filter_keys(cwd: str) -> list[str]:
    listed = _ask(cwd, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    return os.fsdecode(listed or b"").split("\0")[:-1]


def _ask(cwd: str, *args: str) -> bytes | None:
    try:
        return Process(cwd, (*_GIT_OPTIONS, *args), caller.program_environment() | _GIT_VARIABLES).finish()
    except _UNUSABLE:
        return None
