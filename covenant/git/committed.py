"""The policy that a commit holds."""

from __future__ import annotations

from covenant.core.errors import ConfigError
from covenant.policy.discovery import CONFIG_NAMES
from covenant.policy.loader import load_policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.git.blobs import Blobs
    from covenant.git.project import Project
    from covenant.policy.model import Policy


class CommittedPolicy:
    def __init__(self, project: Project, blobs: Blobs, revision: str) -> None:
        self._project, self._blobs, self._revision = project, blobs, revision
        self._files: dict[str, bytes | None] = {}

    def _read(self, name: str) -> bytes | None:
        if name not in self._files:
            is_name = not name.startswith("/") and "\n" not in name
            self._files[name] = self._blobs.find(f"{self._revision}:{self._project.prefix}{name}") if is_name else None
        return self._files[name]

    def exists(self) -> bool:
        return any(self._read(name) is not None for name in CONFIG_NAMES)

    def is_same(self, policy: Policy) -> bool:
        return all(self._read(name) == data for name, data in policy.files.items())

    def load(self) -> Policy | None:
        """None if there is no valid one."""
        try:
            return load_policy(self._read, self._project.cache)
        except ConfigError:
            return None
