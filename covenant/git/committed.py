"""The policy that a commit holds."""

from covenant.core.errors import ConfigError
from covenant.git.blobs import Blobs
from covenant.git.process import fields
from covenant.git.project import Project
from covenant.git.trees import GITLINK
from covenant.policy.discovery import CONFIG_NAMES
from covenant.policy.loader import disk_reader, load_policy
from covenant.policy.model import Policy


class CommittedPolicy:
    def __init__(self, project: Project, blobs: Blobs, revision: str) -> None:
        self.project, self._blobs, self._revision = project, blobs, revision
        self._files: dict[str, bytes | None] = {}

    def _committed(self, name: str) -> bytes | None:
        if name not in self._files:
            data, path = None, self.project.prefix + name
            if not name.startswith(("/", "../")) and "\n" not in name:
                data = self._blobs.find(f"{self._revision}:{path}")
                if data is None and "/" in name:
                    data = self._in_submodule(path)
            self._files[name] = data
        return self._files[name]

    def _in_submodule(self, path: str) -> bytes | None:
        """The file in the commit that the revision pins, if this clone has that."""
        git, parts = self.project.git, path.split("/")
        folders = ["/".join(parts[:end]) for end in range(1, len(parts))]
        listing = git.start("--literal-pathspecs", "ls-tree", "-z", "--full-tree", self._revision, "--", *folders)
        for row in fields(listing.finish() or b""):
            entry, _, folder = row.partition("\t")
            if entry.startswith(GITLINK) and folder in folders:
                name = f"{entry.split()[2]}:{path[len(folder) + 1 :]}"
                for store in (f"{git.top}/{folder}/.git", f"{git.git_dir}/modules/{folder}"):
                    # Its own work tree may be gone, and git would fail to enter that.
                    reading = git.start("--git-dir", store, "--work-tree", git.top, "cat-file", "blob", name)
                    if (data := reading.finish()) is not None:
                        return data
        return None

    def _read(self, name: str) -> bytes | None:
        """An extended file that git does not hold, such as an ignored one, has no version but that on disk."""
        data = self._committed(name)
        if data is not None or name in CONFIG_NAMES:
            return data
        return disk_reader(self.project.root)(name)

    def exists(self) -> bool:
        return any(self._committed(name) is not None for name in CONFIG_NAMES)

    def is_same(self, policy: Policy) -> bool:
        return all(self._read(name) == data for name, data in policy.files.items())

    def load(self) -> Policy | None:
        """None if there is no valid one. If an extended file is lost, the rest of the policy still holds."""
        try:
            return load_policy(self._read, self.project.cache)
        except ConfigError:
            if all(data is not None or name in CONFIG_NAMES for name, data in self._files.items()):
                return None
        try:
            return load_policy(self._committed, self.project.cache, partial=True)
        except ConfigError:
            return None

    def enclosing(self) -> "CommittedPolicy | None":
        """That of the nearest folder above the project which has a config in this revision."""
        project = self.project
        while project.prefix:
            project = project.at("..")
            outer = CommittedPolicy(project, self._blobs, self._revision)
            if outer.exists():
                return outer
        return None
