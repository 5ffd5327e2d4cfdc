"""The three changes that git can show: staged, in the work tree, and between two commits."""

from __future__ import annotations

import os

from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.git.trees import RAW, Tree, diff_trees, parse_raw, stage_everything

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.git.repository import Repository
    from covenant.git.trees import Entry

_DIFF_INDEX = ("diff-index", "--cached", "--ita-invisible-in-index", *RAW, "--end-of-options")


class Comparison:
    """`kind` is staged, worktree or range."""

    def __init__(self, kind: str, base: str, post: Tree, entries: list[Entry]) -> None:
        self.kind = kind
        self.base = base
        self.post = post
        self.entries = entries
        self.inherited: list[Entry] = []  # What a merge takes unchanged from the parent that changed it.


def staged(repository: Repository, kind: str = "staged") -> Comparison:
    base, diff = "HEAD", repository.start(*_DIFF_INDEX, "HEAD", "--")
    output = diff.finish()
    if output is None:
        if repository.ask("rev-parse", "--verify", "--quiet", "HEAD") or not repository.ask("symbolic-ref", "HEAD"):
            raise diff.failure()
        base = repository.empty_tree()
        output = repository.run(*_DIFF_INDEX, base, "--")
    comparison = Comparison(kind, base, Tree(repository), parse_raw(output))
    if conflict := next((entry for entry in comparison.entries if entry.status == "U"), None):
        raise Failure("unresolved-conflict", f"{conflict.path} has an unresolved conflict; resolve it and `git add` it")
    for parent in (read_bytes(f"{repository.git_dir}/MERGE_HEAD") or b"").decode().split():
        _leave_out_inherited(repository, comparison, parent)
    return comparison


def _leave_out_inherited(repository: Repository, comparison: Comparison, parent: str) -> None:
    bases = (repository.ask("merge-base", "--all", "HEAD", parent) or "").split()
    if not bases and _is_shallow(repository):
        return  # The histories may well be related, and then nobody can tell which side changed a file.
    changes = [diff_trees(repository, base, parent) for base in bases or [repository.empty_tree()]]
    theirs = set.intersection(*({(entry.path, entry.new_mode, entry.new) for entry in each} for each in changes))
    entries, comparison.entries = comparison.entries, []
    for entry in entries:
        taken = (entry.path, entry.new_mode, entry.new) in theirs
        (comparison.inherited if taken else comparison.entries).append(entry)


def worktree(repository: Repository, scratch: str) -> Comparison:
    return staged(stage_everything(repository, scratch), "worktree")


def split_range(text: str) -> tuple[str, str, bool] | None:
    """Base, head, and whether to start from their merge base. As in git, a side left out is HEAD."""
    dots = "..." if "..." in text else ".."
    base, found, head = text.partition(dots)
    return (base or "HEAD", head or "HEAD", dots == "...") if found and (base or head) else None


def between(repository: Repository, text: str) -> Comparison:
    parts = split_range(text)
    if parts is None:
        raise Failure("bad-range", f"'{text}' is not a range; write BASE..HEAD or BASE...HEAD")
    base, head = _resolve(repository, parts[0]), _resolve(repository, parts[1])
    if parts[2]:
        fork = repository.ask("merge-base", base, head)
        if fork is None:
            hint = "; this clone is shallow, so run `git fetch --unshallow`" if _is_shallow(repository) else ""
            raise Failure("bad-range", f"{parts[0]} and {parts[1]} have no merge base{hint}")
        base = fork
    return Comparison("range", base, Tree(repository, head), diff_trees(repository, base, head))


def _resolve(repository: Repository, name: str) -> str:
    found = repository.commit(name) or repository.ask(
        "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{tree}}"
    )
    if found and not found.startswith("^"):
        return found
    hint = "fetch it, or check the name"
    if _is_shallow(repository):
        hint = (
            "this clone is shallow, so run `git fetch --unshallow` and fetch that branch (in Actions, `fetch-depth: 0`)"
        )
    raise Failure("bad-range", f"git cannot resolve {name}; {hint}")


def _is_shallow(repository: Repository) -> bool:
    return os.path.exists(f"{repository.common_dir}/shallow")
