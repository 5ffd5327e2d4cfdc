"""The policies in folders below a project's root. Each holds for the files below it, beside the root's."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from covenant.core.errors import ConfigError
from covenant.git.blobs import Blobs
from covenant.git.committed import CommittedPolicy
from covenant.git.process import fields
from covenant.git.project import Project
from covenant.policy.discovery import CONFIG_NAMES, has_config
from covenant.policy.model import Policy


def policies_on_disk(project: Project, folders: Iterable[str]) -> list[Policy]:
    """Raises ConfigError for one that does not load."""
    return [_load(project, folder) for folder in folders if has_config(f"{project.root}/{folder}")]


def committed_policies(project: Project, blobs: Blobs, revision: str, folders: list[str]) -> list[Policy]:
    """The valid ones that a commit or tree holds."""
    policies = []
    names = [f"{revision}:{project.prefix}{folder}" for folder in folders]
    for folder, listing in zip(folders, blobs.trees(names), strict=True):
        if any(f" {name}\0".encode() in listing for name in CONFIG_NAMES):
            policy = CommittedPolicy(project.at(folder), blobs, revision).load()
            if policy:
                policies.append(replace(policy, folder=folder))
    return policies


def config_folders(project: Project) -> list[str]:
    """Every folder below the root that holds a config which git does not ignore."""
    if project.repository is None or project.git.is_bare:
        return []
    patterns = [f":(top,glob){_escaped(project.prefix)}*/**/{name}" for name in CONFIG_NAMES]
    listed = fields(project.git.run("ls-files", "-z", "-c", "-o", "--exclude-standard", "--", *patterns))
    folders = {os.path.dirname(path) + "/" for path in project.inside(listed)}
    return sorted(folder for folder in folders if has_config(f"{project.root}/{folder}"))


def _escaped(path: str) -> str:
    return path.translate({ord(char): f"\\{char}" for char in "\\*?["})


def _load(project: Project, folder: str) -> Policy:
    try:
        return replace(project.at(folder).policy(), folder=folder)
    except ConfigError as error:
        raise ConfigError(
            error.code, f"in {folder}, {error.message}", [folder + each for each in error.details]
        ) from None
