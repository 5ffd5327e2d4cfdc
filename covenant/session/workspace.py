"""A project together with its copies in the repository's other work trees."""

from __future__ import annotations

import os

from covenant.core.files import relative, within
from covenant.core.observation import AlwaysProtected
from covenant.core.resources import own_code
from covenant.git.project import RECORDS_FOLDER, Project, decisions_path
from covenant.git.repository import find_repository
from covenant.hosts.settings import guarded_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Workspace:
    def __init__(self, project: Project) -> None:
        self.project = project
        tops = project.repository.work_trees() if project.repository else []
        others = [f"{top}/{project.prefix}".rstrip("/") for top in tops]
        self.roots = sorted({project.root, *others}, key=len, reverse=True)  # One work tree can lie in another.
        self._settings = [os.path.expanduser(name) for name in guarded_paths()]

    def settings(self, root: str) -> list[str]:
        """The hosts' registrations in a work tree, and the files that can switch them off."""
        return [os.path.join(root, name) for name in self._settings]

    def still_has(self, snapshot: dict[str, Any]) -> bool:
        """Whether the work tree of a snapshot has not been removed."""
        return snapshot["root"] in self.roots and os.path.isdir(snapshot["root"])

    def is_checked_out(self, root: str) -> bool:
        """A work tree that is added with `--no-checkout` has no index, and git lists every file as deleted."""
        git = self.project_at(root).repository
        return git is not None and os.path.exists(git.index_file)

    def root_of(self, path: str) -> str:
        return next((root for root in self.roots if within(path, root)), self.project.root)

    def name_of(self, root: str) -> str:
        """The folder by which a command would enter a work tree."""
        return os.path.basename(f"{root}/".removesuffix(self.project.prefix).rstrip("/"))

    def spell(self, path: str) -> str:
        """An absolute path as the judge spells it: by its path in its own work tree."""
        return relative(path, self.root_of(path))

    def project_at(self, path: str) -> Project:
        root = self.root_of(os.path.realpath(path))
        return self.project if root == self.project.root else Project(root, find_repository(root))

    def guards(self, log: str, transcript: str | None) -> list[AlwaysProtected]:
        """What an agent may not write, whatever the config lists."""
        git = self.project.repository
        own = [*own_code(), self.project.state_home, f"{self.project.root}/{RECORDS_FOLDER}", log, decisions_path(log)]
        own += [f"{git.common_dir}/pdks"] if git else []
        settings = dict.fromkeys(path for root in self.roots for path in self.settings(root))
        places = [(path, self.spell(path), "") for path in (*settings, *own)]
        records = [transcript, f"{transcript.removesuffix('.jsonl')}/subagents"] if transcript else []
        places += [(path, transcript or "", "transcript-mod") for path in records]
        real_folders = {folder: os.path.realpath(folder) for folder in {os.path.dirname(path) for path, *_ in places}}
        guards = []
        for path, subject, label in places:
            folder, name = os.path.split(path)
            exists = os.path.lexists(path)
            real = os.path.realpath(path) if exists and os.path.islink(path) else f"{real_folders[folder]}/{name}"
            guards += [AlwaysProtected(spelling, subject, label, exists=exists) for spelling in {path, real}]
        return guards
