"""The programs that may already own a repository's git hooks."""

import os
from pathlib import Path

import msgspec

from covenant.git.repository import Repository
from covenant.hosts.catalog import HookManager, hook_managers


class ManagerConfig(msgspec.Struct, frozen=True):
    """The file in which a project tells its hook manager what to run."""

    manager: HookManager
    file: str

    @property
    def marker(self) -> str:
        """What shows that the manager is in use."""
        return self.manager.folder or self.file


def find_manager_config(repository: Repository) -> ManagerConfig | None:
    for manager in hook_managers():
        for file in manager.files:
            config = ManagerConfig(manager, file)
            if Path(repository.top, config.marker).exists():
                return config
    return None


def hooks_folder(repository: Repository) -> Path:
    """Where git looks for hooks, `core.hooksPath` included."""
    answer = os.fsdecode(repository.run("rev-parse", "--git-path", "hooks")).rstrip("\n")
    return Path(os.path.normpath(os.path.join(repository.top, answer)))
