"""What a file holds, in a form that is the same before a call writes it, on disk, and once git has it."""

import functools
import os
import re
import stat
from collections import Counter
from typing import TypeGuard

from covenant.core.errors import Failure
from covenant.core.files import digest
from covenant.core.marks import line_mark
from covenant.core.observation import UNKNOWN, Change, Side, side_on_disk
from covenant.core.text import trim, trimmed_lines, with_lf
from covenant.git.project import Project
from covenant.git.repository import find_repository
from covenant.git.trees import EXECUTABLE, Tree
from covenant.rules.lines import LineCursor

_DELETED, _UNREADABLE = "deleted", "unreadable"
_LINK, _PROGRAM = "a symbolic link", "executable"
_SEARCHES = 4  # For more lines than this, it is quicker to count all that a file has.


class Content:
    def __init__(self, side: Side, git_id: str | None = None, nature: str = "") -> None:
        """`git_id` stands for what the text does not tell. `nature` is empty for a plain file."""
        self._side, self._git_id, self._nature = side, git_id, nature
        self._searches_left = _SEARCHES

    @functools.cached_property
    def digest(self) -> str:
        """The same for either line ending, which git and the hosts convert freely. Empty if it cannot be known."""
        if self._side is None:
            return _DELETED
        known = self._git_id
        if _says_all(self._side):
            known = digest(with_lf(self._side))
        return f"{known} {self._nature}".strip() if known else ""

    def lines_with(self, mark: str, shown: str) -> int:
        """`shown` is the line unless it was masked or cut, and then spares hashing the whole file."""
        if line_mark(shown) != mark:
            return self._marks[mark]
        line = trim(shown)
        if line and self._searches_left and isinstance(self._side, str):
            self._searches_left -= 1
            return _copies(line, self._side)
        return self._lines[line]

    @functools.cached_property
    def _lines(self) -> Counter[str]:
        return Counter(trimmed_lines(self._side) if isinstance(self._side, str) else ())

    @functools.cached_property
    def _marks(self) -> Counter[str]:
        return Counter({line_mark(line): count for line, count in self._lines.items()})


UNKNOWN_CONTENT = Content(UNKNOWN)


def _copies(line: str, text: str) -> int:
    cursor, copies = LineCursor(text), 0
    offset = text.find(line)
    while offset >= 0:
        cursor.move_to(offset)
        copies += trim(cursor.line) == line
        offset = text.find(line, cursor.start + len(cursor.line) + 1)
    return copies


def _says_all(side: Side) -> TypeGuard[str]:
    """Not for a binary, nor where bytes that do not decode were replaced or escaped."""
    return isinstance(side, str) and (side.isascii() or not re.search(r"[\ufffd\ud800-\udfff]", side))


def nature_of(content_digest: str) -> str:
    """What a diff of the text does not show: that the file is a link or a program."""
    return content_digest.partition(" ")[2]


def content_of_change(change: Change) -> Content:
    side: Side
    try:
        side = change.sides()[1] if change.whole else UNKNOWN
    except Failure:
        side = UNKNOWN
    change.release()
    if change.kind == "delete":
        return Content(None)
    if change.is_link:
        return Content(side, change.new_blob, _LINK)
    return Content(side, change.new_blob or change.new_submodule, _PROGRAM if change.is_executable else "")


def content_once_written(project: Project, path: str, side: Side) -> Content:
    """Writing a file keeps its mode."""
    return Content(side, nature=_PROGRAM if _is_executable(project, path) else "")


def content_on_disk(project: Project, path: str) -> Content:
    if os.path.islink(path):
        return Content(os.readlink(path), nature=_LINK)
    submodule = find_repository(path) if os.path.lexists(f"{path}/.git") else None
    if submodule:
        return Content(UNKNOWN, submodule.commit("HEAD") or _UNREADABLE)
    try:
        side = side_on_disk(path)
    except (OSError, Failure):
        side = UNKNOWN
    if side is None or _says_all(side):
        return content_once_written(project, path, side)
    blob = project.repository and project.git.ask("hash-object", "--", path)
    return Content(side, blob or _UNREADABLE, _PROGRAM if _is_executable(project, path) else "")


def _is_executable(project: Project, path: str) -> bool:
    """As git would stage it. Where the disk's modes mean nothing, that is the mode which the index has."""
    git = project.repository
    if git and not project.git_settings.trusts_modes:
        listed = Tree(git).listing(path) if path.startswith(f"{git.top}/") else {}
        return any(mode == EXECUTABLE for mode, _ in listed.values())
    try:
        return bool(os.stat(path).st_mode & stat.S_IXUSR)
    except OSError:
        return False
