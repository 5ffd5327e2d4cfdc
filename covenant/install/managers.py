"""The programs that may already own a repository's git hooks."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from covenant.git.repository import Repository
from covenant.hosts.catalog import hook_managers


@dataclass(frozen=True)
class HookManager:
    """`marker` shows that it is in use. `snippet` goes `where` in `file`, and `install` then activates it."""

    name: str
    marker: str
    file: str
    snippet: str
    where: str
    install: str


def find_manager(repository: Repository) -> HookManager | None:
    for each in hook_managers():
        for file in each["files"]:
            marker = each.get("folder", file)
            if Path(repository.top, marker).exists():
                return HookManager(each["name"], marker, file, each["snippet"], each["where"], each["install"])
    return None


def hooks_folder(repository: Repository) -> Path:
    """Where git looks for hooks, `core.hooksPath` included."""
    answer = os.fsdecode(repository.run("rev-parse", "--git-path", "hooks")).rstrip("\n")
    return Path(os.path.normpath(os.path.join(repository.top, answer)))
