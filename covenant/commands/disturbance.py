"""Noticing a file that was changed and put back, which its content cannot show."""

import os
from collections.abc import Collection

import msgspec

from covenant.core.files import folders_above, nearest_existing
from covenant.git.project import Project
from covenant.git.trees import Tree


class _Stamp(msgspec.Struct, frozen=True):
    """The system sets the time of the last change itself, at any write or rename and at no read."""

    inode: int
    changed: int
    modified: int


class DisturbanceWatch:
    """Made before a test run, and asked after it."""

    def __init__(self, project: Project, covered: Collection[str]) -> None:
        self._root = project.root
        self._index_file = project.git.index_file
        self._index = _stamp(self._index_file)
        submodules = {path for path in covered if _is_folder(f"{self._root}/{path}")}
        self._files = {path: self._stamp_of(path) for path in covered if path not in submodules}
        folders = {folder.removesuffix("/") for folder in folders_above(covered)}
        self._folders = {path: self._stamp_of(path) for path in folders | submodules}
        self._deleted = {}
        if head := project.git.commit("HEAD"):
            committed = project.inside(list(Tree(project.git, head).listing()))
            self._deleted = {path: self._stamp_around(path) for path in committed if path not in covered}

    def disturbed(self) -> list[str]:
        paths = [path for path, before in self._files.items() if self._stamp_of(path) != before]
        paths += [path for path, before in self._folders.items() if _was_moved(before, self._stamp_of(path))]
        # A deleted file that came back for a while leaves a trace only on its folder, as an ignored file does.
        # It is git that brings one back, and git then rewrites the index.
        if _stamp(self._index_file) != self._index:
            paths += [path for path, before in self._deleted.items() if self._stamp_around(path) != before]
        return sorted(paths)

    def _stamp_of(self, path: str) -> _Stamp | None:
        return _stamp(f"{self._root}/{path}")

    def _stamp_around(self, path: str) -> _Stamp | None:
        return _stamp(nearest_existing(f"{self._root}/{path}"))


def _stamp(path: str) -> _Stamp | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return _Stamp(status.st_ino, status.st_ctime_ns, status.st_mtime_ns)


def _was_moved(before: _Stamp | None, after: _Stamp | None) -> bool:
    """A new or removed member, such as an ignored file, sets both times of a folder. A rename sets only one."""
    if before is None or after is None:
        return before != after
    return after.changed != before.changed and after.modified == before.modified


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
