"""What lies below a folder, without walking trees of installed dependencies."""

from __future__ import annotations

import os

from covenant.git.process import fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.judge.protection import Protection
    from covenant.session.workspace import Workspace

# Tools fill and empty these in ordinary work, and the packages in them hold files of any name.
_GENERATED = frozenset(
    "node_modules .venv venv .tox .nox site-packages __pycache__ .mypy_cache .pytest_cache .ruff_cache .cache "
    ".gradle .terraform .next .yarn target vendor Pods .polydeukes".split()
)
# Builds copy the project into these, and a plain entry would match its own copy.
_COPIES = frozenset({"build", "dist", "out", "tmp", "coverage"})
IGNORED_ENTRIES = 2000


def walk(folder: str, limit: int, skip: frozenset[str] = frozenset()) -> list[str]:
    """Files and links, nearest first, up to a limit of entries. Repositories and work trees below are left out."""
    found, queue, seen = [], [folder], 0
    for current in queue:
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)[: limit - seen]
        except OSError:
            continue
        if current != folder and any(entry.name == ".git" for entry in entries):
            continue
        seen += len(entries)
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                found.append(entry.path)
            elif entry.name not in skip:
                queue.append(entry.path)
        if seen >= limit:
            break
    return found


def own_files(folder: str) -> list[str]:
    """The nearest ones, where git cannot list them."""
    return walk(folder, IGNORED_ENTRIES, _GENERATED)


def matched_in_ignored(workspace: Workspace, folders: list[str], protection: Protection) -> list[str]:
    """The protected files in ignored folders, which git does not list."""
    paths: list[str] = []
    for folder in folders:
        is_own = not _GENERATED.intersection(workspace.spell(folder).split("/")) and not os.path.lexists(
            f"{folder}/.git"
        )
        if is_own and len(paths) < 2 * IGNORED_ENTRIES:
            paths += own_files(folder)
    spelled = {workspace.spell(path): path for path in paths}
    patterns = [entry for entry in protection.entries if entry.scope]
    return [
        spelled[name]
        for name in protection.covered(list(spelled))
        if not _COPIES.intersection(name.split("/")) or any(entry.covers(name) for entry in patterns)
    ]


def files_below(workspace: Workspace, folder: str, protection: Protection) -> list[str]:
    """What removing a folder of the project takes with it: the files that git sees, and ignored protected ones."""
    git = workspace.project_at(folder).repository
    if workspace.spell(folder)[0] == "/":
        return []
    if git is None:
        return walk(folder, 10 * IGNORED_ENTRIES, _GENERATED)
    listing = ("--literal-pathspecs", "ls-files", "-z", "--exclude-standard", "-o")
    listings = [git.start(*listing, "-c", "--", folder), git.start(*listing, "-i", "--directory", "--", folder)]
    seen, ignored = ([f"{git.top}/{path}" for path in fields(each.finish() or b"")] for each in listings)
    loose = [path for path in ignored if path[-1] != "/" and protection.covering(workspace.spell(path))]
    unlisted = [path[:-1] for path in ignored if path[-1] == "/"] if seen else [folder]
    return [path for path in seen if path[-1] != "/"] + loose + matched_in_ignored(workspace, unlisted, protection)
