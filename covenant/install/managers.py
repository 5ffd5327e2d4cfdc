"""The programs that may already own a repository's git hooks."""

from pathlib import Path

import msgspec

from covenant.git.repository import Repository
from covenant.hosts.catalog import HookManager, hook_managers


class ManagerConfig(msgspec.Struct, frozen=True):
    """Where a project tells its hook manager what to run: in one file, or in a folder with a script for each hook."""

    manager: HookManager
    marker: str

    def file(self, hook: str) -> str:
        return f"{self.marker}/{hook}" if self.manager.folder else self.marker

    def keys(self, hook: str) -> list[str]:
        return [key.replace("@HOOK@", hook) for key in self.manager.keys]

    def is_installed(self, path: Path, script: bytes | None) -> bool:
        """Whether the hook that git will run is this manager's."""
        if script is None:
            return False
        if self.manager.folder:
            return self.manager.folder in path.parts
        return self.manager.signature.encode() in script


def find_manager_config(repository: Repository) -> ManagerConfig | None:
    for manager in hook_managers():
        for marker in [manager.folder] if manager.folder else manager.files:
            if Path(repository.top, marker).exists():
                return ManagerConfig(manager, marker)
    return None
