"""Observations of a project: with its files on disk, or as git holds them."""

import functools
import os
from collections.abc import Sequence
from typing import Self

from covenant.core.errors import Failure
from covenant.core.files import nearest_existing, relative
from covenant.core.observation import (
    BINARY,
    Change,
    CommitMessage,
    Observation,
    Side,
    Target,
    kind_of_change,
    side_on_disk,
)
from covenant.core.scopes import Scope
from covenant.core.verdict import Stage
from covenant.git.blobs import Blobs, fetch_missing
from covenant.git.domains import GitChange
from covenant.git.messages import messages_of
from covenant.git.process import fields
from covenant.git.project import Project
from covenant.git.receipts import why_untested
from covenant.git.repository import find_repository
from covenant.git.trees import ABSENT, EXECUTABLE, GITLINK, SYMLINK, DiffEntry, Listing, Tree

ACTIONS = {"create": "is created", "modify": "is changed", "delete": "is deleted"}


class DiskObservation(Observation):
    """Files that the change does not hold are read from disk."""

    def __init__(self, project: Project, stage: Stage, changes: Sequence[Change] = ()) -> None:
        super().__init__(project.root, stage, changes)
        self.project = project
        self._branches: dict[str, Listing] = {}

    def seen_from(self, folder: str) -> Self:
        view = super().seen_from(folder)
        view.project = self.project.at(folder)
        return view

    def read(self, path: str) -> Side:
        changed = [change for change in self.changes if change.path == path and change.whole]
        return changed[-1].sides()[1] if changed else side_on_disk(f"{self.project.root}/{path}")

    def paths(self) -> list[str]:
        git = self.project.repository
        listed = git.run("ls-files", "-z", "-c", "-o", "--exclude-standard") if git else b""
        on_disk = {
            path for path in self.project.inside(fields(listed)) if os.path.isfile(f"{self.project.root}/{path}")
        }
        deleted = {change.path for change in self.changes if change.kind == "delete"}
        return sorted(on_disk.union(super().paths()) - deleted)

    def in_branch(self, branch: str, path: str) -> bool:
        if branch not in self._branches:
            self._branches[branch] = Tree(self.project.git, self._tip(branch)).listing()
        return self.project.prefix + path in self._branches[branch]

    def ignored(self, paths: set[str]) -> set[str]:
        """A file in a submodule goes by that submodule's rules."""
        if self.stage == Stage.GIT:
            return set()
        by_folder: dict[str, list[str]] = {}
        for path in paths:
            absolute = f"{self.project.root}/{path}"
            by_folder.setdefault(nearest_existing(os.path.dirname(absolute)), []).append(absolute)
        repositories, by_top = {}, dict[str, list[str]]()
        for folder, files in by_folder.items():
            repository = find_repository(folder)
            if repository:
                repositories[repository.top] = repository
                by_top.setdefault(repository.top, []).extend(files)
        ignored = []
        for top, files in by_top.items():
            asking = repositories[top].start("check-ignore", "-z", "--stdin")
            ignored += fields(asking.finish(os.fsencode("\0".join(files))) or b"")
        return {relative(path, self.project.root) for path in ignored}

    def _tip(self, branch: str) -> str:
        git = self.project.git
        for refs in (f"heads/{branch}", f"remotes/{branch}", f"remotes/origin/{branch}", f"remotes/*/{branch}"):
            rows = (git.ask("for-each-ref", "--format=%(objectname) %(refname)", f"refs/{refs}") or "").split("\n")
            for row in rows:
                if row.endswith(f"/{branch}"):
                    return row.split()[0]
        raise Failure("branch-missing", f"the branch {branch} is neither here nor on a remote; fetch it")


class BlobChange(Change):
    """A change whose two sides git holds."""

    def __init__(self, path: str, entry: DiffEntry, blobs: Blobs) -> None:
        self._old = functools.partial(_side, blobs, entry.old_mode, entry.old, path)
        self._new = functools.partial(_side, blobs, entry.new_mode, entry.new, path)
        old, new = self._old, self._new
        super().__init__(
            path, kind_of_change(entry.old_mode != ABSENT, entry.new_mode != ABSENT), lambda: (old(), new())
        )
        if entry.old_mode not in (ABSENT, GITLINK):
            self.old_blob = entry.old
        if entry.new_mode not in (ABSENT, GITLINK):
            self.new_blob = entry.new
        if entry.new_mode == GITLINK:
            self.new_submodule = entry.new
        self.is_link = entry.new_mode == SYMLINK
        self.is_executable = entry.new_mode == EXECUTABLE
        self._blobs = blobs

    def size(self, *, after: bool) -> int:
        blob = self.new_blob if after else self.old_blob
        return self._blobs.size(blob, self.path) if blob else 0

    def without_old_text(self) -> Change:
        return Change(self.path, self.kind, lambda: ("", self._new()))


def _side(blobs: Blobs, mode: str, blob: str, path: str) -> Side:
    if mode == ABSENT:
        return None
    if mode == GITLINK:
        return BINARY
    return blobs.text(blob, path)


class GitObservation(DiskObservation):
    def __init__(self, project: Project, git_change: GitChange, blobs: Blobs, stage: Stage = Stage.GIT) -> None:
        super().__init__(project, stage)
        self.base = git_change.base
        self.git_change, self._blobs = git_change, blobs
        self._listing: Listing | None = None
        self._messages: list[CommitMessage] | None = None
        own = [BlobChange(project.from_git(entry.path), entry, blobs) for entry in git_change.entries]
        inherited = [BlobChange(project.from_git(entry.path), entry, blobs) for entry in git_change.inherited]
        self.targets = [Target("self-mod", [change.path], ACTIONS[change.kind]) for change in own]
        self.changes = [change for change in own if change.path[0] != "/"]
        self.inherited = [change for change in inherited if change.path[0] != "/"]
        self.outside = [change for change in own + inherited if change.path[0] == "/"]
        self.changed_paths = [change.path for change in self.changes + self.inherited]
        self.other_parents = [type(self)(project, other, blobs, stage) for other in git_change.other_parents]

    def expect(self, changes: Sequence[Change]) -> None:
        if not changes:
            return
        old = [change.old_blob for change in changes if change.old_blob]
        new = [change.new_blob for change in changes if change.new_blob]
        head = self.git_change.post.commit
        if head:
            fetch_missing(self.project.git, [self.git_change.base, head], {*old, *new})
        self._blobs.expect(old, new)

    def read(self, path: str) -> Side:
        name = self.project.prefix + path
        listed = self._listing and self._listing.get(name)
        found = listed if listed and listed[0].startswith("100") else self.git_change.post.resolve(name)
        if found is None and self.git_change.kind == "worktree":
            return side_on_disk(f"{self.root}/{path}")  # It may be an ignored file.
        return found and _side(self._blobs, *found, path)

    def paths(self) -> list[str]:
        return self.project.inside(list(self._whole_listing()))

    def messages(self) -> list[CommitMessage]:
        if self._messages is None:
            revisions = self.git_change.revisions
            self._messages = messages_of(self.project.git, revisions) if revisions else []
        return self._messages

    def branches(self) -> list[str] | None:
        if self.stage != Stage.GIT:
            return []
        if self.git_change.post.commit:
            return self.git_change.branches
        branch = self.project.git.branch()
        return [branch] if branch else []

    def _whole_listing(self) -> Listing:
        if self._listing is None:
            self._listing = self.git_change.post.listing()
        return self._listing

    def _tip(self, branch: str) -> str:
        """A range that is already merged is judged by what the branch held before it."""
        tip, head = super()._tip(branch), self.git_change.post.commit
        merged = head and self.project.git.ask("merge-base", "--is-ancestor", head, tip) is not None
        return self.git_change.base if merged else tip

    def untested(self, language: str, command: str, scope: Scope) -> list[str] | None:
        if self.git_change.kind == "range":
            return None
        return why_untested(self.project, self._whole_listing(), language, command, scope)
