"""The state before a call, and what has changed since.

Git already holds the text of every clean file, so a snapshot keeps only the files that differ from HEAD.
"""

from __future__ import annotations

from covenant.core import files
from covenant.core.resources import PACKAGE
from covenant.git.project import is_record
from covenant.git.status import Status, Survey, rebase_source, start_status, stashes
from covenant.session import watch
from covenant.session.folders import matched_in_ignored, own_files, walk
from covenant.session.images import MAX_IMAGE_BYTES, changed_at, signature, size_of, take_image

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from covenant.git.project import Project
    from covenant.judge.protection import Protection
    from covenant.session.difference import Difference
    from covenant.session.images import Image
    from covenant.session.workspace import Workspace

_MAX_SNAPSHOT_BYTES = 32 << 20


class Surveyor:
    def __init__(self, workspace: Workspace, protection: Protection, log: str) -> None:
        self._workspace, self._protection, self._log = workspace, protection, log

    def take(
        self, root: str, known: watch.State, written: Sequence[str] = (), started: Survey | None = None
    ) -> dict[str, Any]:
        """A snapshot of one work tree. `known` spares reading the protected files that are unchanged.

        Outside git, it holds the nearest files and those that are known to be `written`.
        """
        project = self._workspace.project_at(root)
        git = project.repository
        survey = git and (started if started and started.repository.top == git.top else Survey(git))
        protected = watch.scan(self._watched(project), known)
        status, tips = survey.finish() if survey else (_outside_git(root), [])
        marks = {path: signature(path) for path in (*self._unclean(project, status), *(() if git else written))}
        return {
            "root": project.root,
            "head": status.head,
            "tips": tips,
            "rebasing": rebase_source(git) if git else [],
            "stashes": stashes(git) if git else [],
            "marks": marks,
            "images": _images(marks),
            "edited": list(status.tracked),
            "conflicted": status.conflicted,
            "ignored": status.ignored if git else [root],
            "protected": protected | watch.scan(self._listed_protected(status), known | protected),
        }

    def compare(self, snapshot: dict[str, Any], since: float, command: str = "") -> Difference:
        from covenant.session.difference import Difference

        project = self._workspace.project_at(snapshot["root"])
        git = project.repository
        running = git and start_status(git)
        before = snapshot["protected"]
        after = watch.scan([*self._watched(project), *before], before)
        status = Status(git.top, running.output()) if git and running else _outside_git(project.root)
        after |= watch.scan(self._listed_protected(status), before | after)
        conflicted = {path for path, blobs in status.conflicted.items() if snapshot["conflicted"].get(path) != blobs}
        found = Difference(project, conflicted)
        found.images = {
            path: snapshot["images"][path] for path, mark in snapshot["marks"].items() if signature(path) != mark
        }
        fresh = {path: status.tracked.get(path) for path in self._unclean(project, status)}
        if git:
            fresh |= found.follow_head(git, snapshot, status, since, command)
        unseen = _unseen_before(snapshot["ignored"], since)
        for path, blob in fresh.items():
            if path not in snapshot["marks"] and files.within(path, project.root) and (blob or not unseen(path)):
                found.images[path] = {"blob": blob} if blob else None
        if snapshot.get("is_new"):  # It was never scanned, so only git can tell.
            spell = self._workspace.spell
            changed = [path for path in found.images if path in after or self._protection.covering(spell(path))]
        else:
            changed = [path for path in watch.differences(before, after) if path in before or not unseen(path)]
        found.protected = {path: watch.fingerprint(before, path) for path in changed if path not in found.explained}
        found.protected |= {path: "installed" for path in _package_changes(since) if path not in found.explained}
        return found

    def _watched(self, project: Project) -> list[str]:
        projects = {each.root: each for each in (self._workspace.project, project)}.values()
        paths = [path for each in projects for path in watch.watched_paths(self._workspace, each, self._protection)]
        return [path for path in paths if not is_record(path, self._log)]

    def _unclean(self, project: Project, status: Status) -> list[str]:
        paths = dict.fromkeys([*status.tracked, *status.untracked])
        return [path for path in paths if files.within(path, project.root) and not is_record(path, self._log)]

    def _listed_protected(self, status: Status) -> list[str]:
        loose = [
            path for path in (*status.tracked, *status.untracked, *status.ignored) if not is_record(path, self._log)
        ]
        spelled = {self._workspace.spell(path.rstrip("/")): path for path in loose}
        covered = [spelled[name] for name in self._protection.covered(list(spelled))]
        folders = [path[:-1] for path in status.ignored if path[-1] == "/"]
        inside = [file for path in covered for file in (watch.files_of(path[:-1]) if path[-1] == "/" else [path])]
        return inside + matched_in_ignored(self._workspace, folders, self._protection)


def of_new_work_tree(root: str, beside: dict[str, Any]) -> dict[str, Any]:
    """A stand-in snapshot for a work tree that a call has made: a clean checkout of the other's HEAD."""
    clean: dict[str, Any] = {"marks": {}, "images": {}, "edited": [], "conflicted": {}, "ignored": [], "rebasing": []}
    old = beside["root"]
    protected = {root + path[len(old) :]: was for path, was in beside["protected"].items() if files.within(path, old)}
    return beside | clean | {"root": root, "protected": protected, "is_new": True}


def _outside_git(root: str) -> Status:
    status = Status(root, b"")
    status.untracked = own_files(root)
    return status


def _package_changes(since: float) -> list[str]:
    """Told by change time alone, so that no call has to read the package first."""
    marks = {path: signature(path) for path in walk(PACKAGE, watch.MAX_WATCHED, frozenset({"__pycache__"}))}
    return [path for path, mark in marks.items() if mark and changed_at(mark) > since]


def _images(marks: dict[str, str | None]) -> dict[str, Image]:
    """Small files first. Past the limit a file is known only by its status, and a change to it is skipped."""
    images, room = {}, _MAX_SNAPSHOT_BYTES
    for size, path in sorted((size_of(mark) if mark else 0, path) for path, mark in marks.items()):
        images[path] = take_image(path, min(room, MAX_IMAGE_BYTES))
        room = max(room - size, 0)
    return images


def _unseen_before(ignored: list[str], since: float) -> Callable[[str], bool]:
    """A test for files that are old, and in view now only because git has stopped ignoring them."""
    places = {path.rstrip("/") for path in ignored}

    def test(path: str) -> bool:
        mark = signature(path)
        return bool(mark and changed_at(mark) < since and places.intersection(files.ancestors(path)))

    return test
