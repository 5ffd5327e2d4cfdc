"""What lies below a folder, without walking trees of installed dependencies."""

import os

from covenant.agent.work_trees import WorkTrees
from covenant.git.process import fields
from covenant.judge.protection import Protection

# Tools fill and empty these in ordinary work, and the packages in them hold files of any name.
GENERATED = frozenset(
    "node_modules .venv venv .tox .nox site-packages __pycache__ .mypy_cache .pytest_cache .ruff_cache .cache "
    ".gradle .terraform .next .yarn target vendor Pods .polydeukes".split()
)
# Builds copy the project into these, and a plain entry would match its own copy.
_COPIES = frozenset({"build", "dist", "out", "tmp", "coverage"})
_IGNORED_ENTRIES = 2000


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


def matched_in_ignored(work_trees: WorkTrees, folders: list[str], protection: Protection) -> list[str]:
    """The protected files in ignored folders, which git does not list."""
    paths: list[str] = []
    for folder in folders:
        is_generated = not GENERATED.isdisjoint(work_trees.spell(folder).split("/"))
        if not is_generated and not os.path.lexists(f"{folder}/.git") and len(paths) < 2 * _IGNORED_ENTRIES:
            paths += walk(folder, _IGNORED_ENTRIES, GENERATED)
    spelled = {work_trees.spell(path): path for path in paths}
    patterns = [entry for entry in protection.entries if entry.scope]
    return [
        spelled[name]
        for name in protection.covered(list(spelled))
        if not _COPIES.intersection(name.split("/")) or any(entry.covers(name) for entry in patterns)
    ]


def files_below(work_trees: WorkTrees, folder: str, protection: Protection) -> list[str]:
    """What removing a folder of the project takes with it: the files that git sees, and ignored protected ones."""
    git = work_trees.project_at(folder).repository
    if work_trees.spell(folder)[0] == "/":
        return []
    if git is None:
        return walk(folder, 10 * _IGNORED_ENTRIES, GENERATED)
    listing = ("--literal-pathspecs", "ls-files", "-z", "--exclude-standard", "-o")
    listings = [git.start(*listing, "-c", "--", folder), git.start(*listing, "-i", "--directory", "--", folder)]
    seen, ignored = ([f"{git.top}/{path}" for path in fields(each.finish() or b"")] for each in listings)
    loose = [path for path in ignored if path[-1] != "/" and protection.covering(work_trees.spell(path))]
    unlisted = [path[:-1] for path in ignored if path[-1] == "/"] if seen else [folder]
    return [path for path in seen if path[-1] != "/"] + loose + matched_in_ignored(work_trees, unlisted, protection)
