"""A project together with its copies in the repository's other work trees."""

import os
import stat

from covenant.agent.transcript import subagents_folder
from covenant.core.files import relative, within
from covenant.core.observation import AlwaysProtected
from covenant.core.resources import own_code
from covenant.git.hooks import gate_places, remembered_command
from covenant.git.project import RECORDS_FOLDER, Project, decisions_path
from covenant.git.repository import find_repository
from covenant.hosts.settings import guarded_paths


class WorkTrees:
    def __init__(self, project: Project) -> None:
        self.project = project
        tops = project.repository.work_trees() if project.repository else []
        others = [f"{top}/{project.prefix}".rstrip("/") for top in tops]
        self.roots = sorted({project.root, *others}, key=len, reverse=True)  # One work tree can lie in another.
        self._projects = {project.root: project}
        self._settings: dict[str, list[str]] = {}
        self._inside = project.root.rstrip("/") + "/"

    def settings(self, root: str) -> list[str]:
        """The hosts' registrations in a work tree, and the files that can switch them off."""
        if root not in self._settings:
            self._settings[root] = [os.path.join(root, os.path.expanduser(name)) for name in guarded_paths()]
        return self._settings[root]

    def git_places(self, root: str) -> list[str]:
        """Git's hooks in a work tree, and the files that can switch them off."""
        project = self.project_at(root) if os.path.isdir(root) else self.project
        if project.repository is None:
            return []
        return gate_places(project.repository, project.git_settings, project.repository.top)

    def has(self, root: str) -> bool:
        return root in self.roots and os.path.isdir(root)

    def root_of(self, path: str) -> str:
        for root in self.roots if len(self.roots) > 1 else ():
            if within(path, root):
                return root
        return self.project.root

    def named_in(self, command: str) -> list[str]:
        """The roots of the work trees whose folder a command names, and so may enter."""
        tops = {root: f"{root}/".removesuffix(self.project.prefix).rstrip("/") for root in self.roots}
        return [root for root, top in tops.items() if os.path.basename(top) in command and os.path.isdir(root)]

    def spell(self, path: str) -> str:
        """An absolute path as the judge spells it: by its path in its own work tree."""
        if len(self.roots) == 1 and path.startswith(self._inside):  # It is asked for each of a great many files.
            return path[len(self._inside) :] or "."
        return relative(path, self.root_of(path))

    def project_at(self, path: str) -> Project:
        root = self.root_of(os.path.realpath(path))
        if root not in self._projects:
            self._projects[root] = Project(root, find_repository(root))
        return self._projects[root]

    def always_protected(self, log: str, transcript: str | None) -> list[AlwaysProtected]:
        """What an agent may not write, whatever the config lists."""
        project = self.project
        paths = list(dict.fromkeys(path for root in self.roots for path in self.settings(root) + self.git_places(root)))
        paths += [*own_code(), project.state_home, f"{project.root}/{RECORDS_FOLDER}", log, decisions_path(log)]
        if project.repository:
            paths.append(f"{project.repository.common_dir}/pdks")
            paths += filter(None, [remembered_command(project.repository)])
        places = [(path, self.spell(path), "") for path in paths]
        if transcript:
            places += [(path, transcript, "transcript-mod") for path in (transcript, subagents_folder(transcript))]

        protected = []
        disk = _Places()
        for path, subject, label in places:
            real, exists = disk.look_at(path)
            protected += [AlwaysProtected(spelling, subject, label, exists) for spelling in {path, real}]
        return protected


class _Places:
    """Each edit asks about dozens of paths, most of which share their folders and do not exist."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[str, bool]] = {}

    def look_at(self, path: str) -> tuple[str, bool]:
        """Its real path, and whether anything is there."""
        if path not in self._known:
            self._known[path] = self._look(path)
        return self._known[path]

    def _look(self, path: str) -> tuple[str, bool]:
        folder, _, name = path.rpartition("/")
        if not folder or name in ("", ".", ".."):
            return os.path.realpath(path), os.path.lexists(path)
        real_folder, has_folder = self.look_at(folder)
        real = f"{real_folder.rstrip('/')}/{name}"
        if not has_folder:
            return real, False
        try:
            is_link = stat.S_ISLNK(os.lstat(path).st_mode)
        except OSError:
            return real, False
        if is_link:
            return os.path.realpath(path), True
        return real, True
