"""What a bare `pdks init` wires: git, and the agents and forge that the project shows signs of."""

import os
import re

from covenant.core.files import names_in
from covenant.git.project import Project
from covenant.hosts.catalog import hosts

_GITHUB_REMOTE = re.compile(r"\s(\w+://)?([^/@\s]+@)?([\w-]+\.)?github\.[\w.-]+[:/]")
_NOT_THE_FORGES = {"hooks", "copilot", "copilot-instructions.md", "instructions", "prompts", "agents"}


def targets_in_use(project: Project) -> list[str]:
    agents = []
    for name, host in hosts().items():
        signs = [host.registration.file, *host.registration.signs]
        if any(os.path.exists(f"{project.root}/{sign}") for sign in signs):
            agents.append(name)
    repository = project.repository
    if repository is None:
        return agents or ["git"]  # Which then says that there is no repository.
    remotes = repository.ask("remote", "--verbose") or ""
    if _GITHUB_REMOTE.search(remotes) or set(names_in(f"{repository.top}/.github")) - _NOT_THE_FORGES:
        return ["git", *agents, "github"]
    return ["git", *agents]
