"""The programs that may already own a repository's git hooks."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from covenant.git.repository import Repository


@dataclass(frozen=True)
class Manager:
    """`marker` shows that it is in use. `snippet` goes `where` in `file`, and `install` then activates it."""

    name: str
    marker: str
    file: str
    snippet: str
    where: str
    install: str


_LEFTHOOK_FILES = [
    f"{stem}.{suffix}"
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
    for suffix in ("yml", "yaml", "toml", "json", "jsonc")
]
_MANAGERS = [
    Manager("husky", ".husky", ".husky/pre-commit", "script.sh", "at the top of", "npx husky"),
    *(Manager("lefthook", name, name, "lefthook.yml", "to", "lefthook install") for name in _LEFTHOOK_FILES),
    Manager("prek", "prek.toml", "prek.toml", "prek.toml", "to", "prek install"),
    *(
        Manager("pre-commit or prek", name, name, "pre-commit.yaml", "under `repos:` in", "pre-commit install")
        for name in (".pre-commit-config.yaml", ".pre-commit-config.yml")
    ),
]


def find_manager(repository: Repository) -> Manager | None:
    return next((manager for manager in _MANAGERS if Path(repository.top, manager.marker).exists()), None)


def hooks_folder(repository: Repository) -> Path:
    """Where git looks for hooks, `core.hooksPath` included."""
    answer = os.fsdecode(repository.run("rev-parse", "--git-path", "hooks")).rstrip("\n")
    return Path(os.path.normpath(os.path.join(repository.top, answer)))
