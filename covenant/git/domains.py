"""The three changes that git can show: staged, in the work tree, and between two commits."""

import os
from collections.abc import Callable

from msgspec import Struct

from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.core.scratch import scratch_folder
from covenant.git.process import fields
from covenant.git.repository import Repository
from covenant.git.trees import RAW, DiffEntry, Tree, diff_trees, in_scratch, parse_raw, stage_everything

_DIFF_INDEX = ("diff-index", "--cached", "--ita-invisible-in-index", *RAW, "--end-of-options")


class GitChange(Struct):
    """`kind` is staged, worktree or range."""

    kind: str
    base: str
    post: Tree
    entries: list[DiffEntry]
    inherited: list[DiffEntry] = []  # What a merge takes as git or another parent made it.
    other_parents: list["GitChange"] = []  # The same result, from each further parent of a merge.
    revisions: list[str] = []  # The commits that a range holds, as `git rev-list` takes them.
    branches: list[str] | None = None  # Where those commits go, if that is known.

    def set_aside(self, is_inherited: Callable[[DiffEntry], bool]) -> None:
        entries, self.entries = self.entries, []
        for entry in entries:
            if is_inherited(entry):
                self.inherited.append(entry)
            else:
                self.entries.append(entry)


def of_merge(git_changes: list[GitChange]) -> GitChange:
    """One result against each of its parents, as a merge: a file that some parent has in that state is not judged."""
    own = set.intersection(*({entry.path for entry in each.entries} for each in git_changes))
    for each in git_changes:
        each.set_aside(lambda entry: entry.path not in own)
    first = git_changes[0]
    first.other_parents = git_changes[1:]
    return first


def staged(repository: Repository, kind: str = "staged") -> GitChange:
    base, diff = "HEAD", repository.start(*_DIFF_INDEX, "HEAD", "--")
    output = diff.finish()
    if output is None:
        if repository.ask("rev-parse", "--verify", "--quiet", "HEAD") or not repository.ask("symbolic-ref", "HEAD"):
            raise diff.failure()
        base = repository.empty_tree()
        output = repository.run(*_DIFF_INDEX, base, "--")
    git_change = GitChange(kind, base, Tree(repository), parse_raw(output))
    for entry in git_change.entries:
        if entry.status == "U":
            raise Failure(
                "unresolved-conflict", f"{entry.path} has an unresolved conflict; resolve it and `git add` it"
            )
    # Git keeps this in a file with any ref store, since it can hold several commits.
    for parent in (read_bytes(f"{repository.git_dir}/MERGE_HEAD") or b"").decode().split():
        _add_merged_parent(repository, git_change, parent)
    return git_change


def _add_merged_parent(repository: Repository, git_change: GitChange, parent: str) -> None:
    """The commit that ends a merge answers only for what the resolver added."""
    bases = (repository.ask("merge-base", "--all", "HEAD", parent) or "").split()
    if not bases and _is_shallow(repository):
        return  # The histories may well be related, and then nobody can tell which side changed a file.
    changes = [diff_trees(repository, base, parent) for base in bases or [repository.empty_tree()]]
    theirs = set.intersection(*({entry.result for entry in each} for each in changes))
    git_change.set_aside(lambda entry: entry.result in theirs)
    if not git_change.entries:
        return
    by_git = merged_cleanly(repository, "HEAD", parent)
    git_change.set_aside(lambda entry: entry.result in by_git)

    # Only a file that they have changed can hold a line of theirs. In any other, a difference undoes our own work.
    shared = {entry.path for entry in git_change.entries} & {path for path, _, _ in theirs}
    if shared:
        other = GitChange(
            git_change.kind, parent, git_change.post, parse_raw(repository.run(*_DIFF_INDEX, parent, "--"))
        )
        other.set_aside(lambda entry: entry.path not in shared)
        git_change.other_parents.append(other)


def merged_cleanly(repository: Repository, ours: str, theirs: str) -> set[tuple[str, str, str]]:
    """The files that git makes of both sides by itself. None before git 2.38, which cannot tell."""
    with scratch_folder() as scratch:
        aside = in_scratch(repository, scratch)
        options = ("--write-tree", "--name-only", "--no-messages", "-z", "--allow-unrelated-histories")
        status, output = aside.start("merge-tree", *options, ours, theirs).communicate()
        if status not in (0, 1) or not output:
            return set()
        tree, *conflicted = fields(output)
        unsettled = set(conflicted)
        return {entry.result for entry in diff_trees(aside, ours, tree) if entry.path not in unsettled}


def worktree(repository: Repository, scratch: str) -> GitChange:
    return staged(stage_everything(repository, scratch), "worktree")


def everything(repository: Repository, scratch: str) -> GitChange:
    """The work tree, as if all its files were new."""
    staged, nothing = stage_everything(repository, scratch), repository.empty_tree()
    return GitChange("worktree", nothing, Tree(staged), parse_raw(staged.run(*_DIFF_INDEX, nothing, "--")))


def split_range(text: str) -> tuple[str, str, bool] | None:
    """Base, head, and whether to start from their merge base. As in git, a side left out is HEAD."""
    dots = "..." if "..." in text else ".."
    base, found, head = text.partition(dots)
    return (base or "HEAD", head or "HEAD", dots == "...") if found and (base or head) else None


def between(repository: Repository, text: str) -> GitChange:
    parts = split_range(text)
    if parts is None:
        raise Failure("bad-range", f"'{text}' is not a range; write BASE..HEAD or BASE...HEAD")
    base, head = resolve_end(repository, parts[0]), resolve_end(repository, parts[1])
    revisions = [head, f"^{base}"]
    if parts[2]:
        fork = repository.ask("merge-base", base, head)
        if fork is None:
            hint = "; this clone is shallow, so run `git fetch --unshallow`" if _is_shallow(repository) else ""
            raise Failure("bad-range", f"{parts[0]} and {parts[1]} have no merge base{hint}")
        base = fork
    return GitChange("range", base, Tree(repository, head), diff_trees(repository, base, head), revisions=revisions)


def resolve_end(repository: Repository, name: str) -> str:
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
