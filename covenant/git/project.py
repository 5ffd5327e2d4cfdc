"""A project: the folder that holds a config, the repository around it, and where pdks keeps its state."""

import functools
import os
from collections.abc import Sequence

from covenant.core.errors import Failure
from covenant.core.files import nearest_existing, relative, short_name, within
from covenant.core.folding import EXACT, Folding
from covenant.core.verdict import Level, Stage
from covenant.git.repository import Repository, find_repository
from covenant.git.settings import GitSettings, git_settings
from covenant.judge.rulebook import Rulebook
from covenant.policy.discovery import find_root, missing_config
from covenant.policy.loader import disk_reader, load_policy
from covenant.policy.model import Policy

RECORDS_FOLDER = ".polydeukes"


class Project:
    def __init__(self, root: str, repository: Repository | None) -> None:
        self.root = root
        self.repository = repository
        # Git's name for the root, ending in a slash unless it is the top.
        self.prefix = f"{root}/"[len(repository.top) + 1 :] if repository and within(root, repository.top) else ""
        # Under the git directory no checkout can plant state, and `git clean` cannot remove it.
        self.state_home = f"{repository.git_dir}/pdks" if repository else _user_state_folder()
        self.state = f"{self.state_home}/{short_name(self.prefix if repository else root)}"
        self.cache = f"{self.state_home}/cache"

    @property
    def git(self) -> Repository:
        if self.repository is None:
            raise Failure("git-failed", f"{self.root} is not in a git repository")
        return self.repository

    @functools.cached_property
    def git_settings(self) -> GitSettings:
        return git_settings(self.git, f"{self.state_home}/git-settings")

    @property
    def can_keep_state(self) -> bool:
        folders = (os.path.join(self.state, name) for name in ("", "calls", "turns"))
        return all(os.access(f"{nearest_existing(folder)}/", os.W_OK) for folder in folders)

    def policy(self, layer: str | None = None) -> Policy:
        """The policy on disk. Raises ConfigError."""
        return load_policy(disk_reader(self.root), self.cache, layer)

    def at(self, folder: str) -> "Project":
        """The project whose config lies in another folder, given from this one's root."""
        return Project(os.path.normpath(os.path.join(self.root, folder)), self.repository)

    def rulebook(self, policies: Sequence[Policy], stage: Stage, enforce: Level | None = None) -> Rulebook:
        return Rulebook(policies, stage, enforce, self.folding())

    def folding(self) -> Folding:
        """Which spellings of a path this file system takes for the same."""
        return self.git_settings.folding if self.repository else EXACT

    def relative(self, path: str) -> str:
        """An absolute path as the judge spells it: relative inside the project, unchanged outside."""
        return relative(path, self.root)

    def from_git(self, path: str) -> str:
        """The same for a path from the repository's top."""
        return path[len(self.prefix) :] if path.startswith(self.prefix) else f"{self.git.top}/{path}"

    def inside(self, paths: list[str]) -> list[str]:
        """Those of git's paths that lie in the project, as the judge spells them."""
        return [path for path in map(self.from_git, paths) if path[0] != "/"]

    def log_path(self, policy: Policy | None, override: str | None = None) -> str:
        chosen = override or os.environ.get("POLYDEUKES_TELEMETRY_PATH") or (policy and policy.log_path)
        return os.path.normpath(os.path.join(self.root, os.path.expanduser(chosen or f"{RECORDS_FOLDER}/roi.log")))


def _user_state_folder() -> str:
    import platformdirs  # Slow to load, and only needed outside git.

    return platformdirs.user_state_dir("pdks")


def locate(cwd: str) -> Project:
    """The project around a folder. With no config, the repository's top or the folder itself stands in."""
    repository = find_repository(cwd)
    top = repository.top if repository else None
    if top and not within(os.path.realpath(cwd), top):
        cwd = top
    return Project(find_root(cwd, top) or top or os.path.realpath(cwd), repository)


def open_project(cwd: str) -> Project:
    """As `locate`, for commands that make no sense without a config."""
    project = locate(cwd)
    if not os.path.isdir(cwd) or find_root(project.root, project.root) is None:
        raise missing_config()
    return project


def decisions_path(log: str) -> str:
    return f"{log}.decisions"


def is_record(path: str, log: str) -> bool:
    """Whether an absolute path is the telemetry log, the decisions beside it, or a rotated file of either."""
    if not path.startswith(log):
        return False
    name = decisions_path(log) if path.startswith(decisions_path(log)) else log
    return path[len(name) :].lstrip(".0123456789") == ""
