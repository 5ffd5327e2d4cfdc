"""Past commits with their changes, from one `rev-list` and one `diff-tree`."""

import os

from msgspec import Struct

from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.git.domains import GitChange, of_merge
from covenant.git.process import fields
from covenant.git.repository import Repository
from covenant.git.trees import RAW, DiffEntry, Tree

_LIST = ("rev-list", "--encoding=UTF-8", "--format=%x00%H %P%n%B%x00")


class PastCommit(Struct, frozen=True):
    id: str
    message: str
    parents: list[str]

    @property
    def subject(self) -> str:
        """As in git, the first paragraph on one line."""
        return " ".join(self.message.partition("\n\n")[0].splitlines())


def list_commits(repository: Repository, span: str | None, limit: int | None) -> list[PastCommit]:
    """Newest first. As for a check, `A...B` is what B adds to their merge base."""
    if span is None and repository.commit("HEAD") is None:
        return []
    span = span or "HEAD"
    options = [f"--max-count={limit}"] if limit else []
    listing = repository.start(*_LIST, *options, "--end-of-options", span.replace("...", ".."), "--")
    output = listing.finish()
    if output is None:
        hint = f"; for the latest {span}, say -n {span}" if span.isdecimal() else ""
        raise Failure("bad-range", f"cannot list the commits of {span}: {listing.failure().message}{hint}")
    return _parsed(output)


def commits_of(repository: Repository, revisions: list[str]) -> list[PastCommit]:
    """Oldest first, for revisions as `git rev-list` takes them. A tree among them has none."""
    return _parsed(repository.run(*_LIST, "--reverse", "--stdin", stdin=as_lines(revisions)))


def as_lines(revisions: list[str]) -> bytes:
    return os.fsencode("".join(f"{each}\n" for each in revisions))


def _parsed(output: bytes) -> list[PastCommit]:
    commits = []
    for record in output.decode(errors="replace").split("\0")[1::2]:
        ids, _, message = record.partition("\n")
        own_id, *parents = ids.split()
        commits.append(PastCommit(own_id, message.strip("\n"), parents))
    return commits


def is_cut_off(repository: Repository, commit: PastCommit) -> bool:
    """At the edge of a shallow clone, git shows a commit as if it had created every file."""
    if commit.parents:
        return False
    edges = read_bytes(f"{repository.common_dir}/shallow") or b""
    if commit.id.encode() not in edges:
        return False
    header, _, _ = repository.run("cat-file", "commit", commit.id).partition(b"\n\n")
    return b"\nparent " in header


def read_changes(repository: Repository, commits: list[PastCommit]) -> list[GitChange]:
    """For each commit, what it adds to its parents, or to the empty tree if it has none."""
    pairs = [(commit.id, parent) for commit in commits for parent in commit.parents or [""]]
    asked = "".join(f"{commit} {parent}".rstrip() + "\n" for commit, parent in pairs)
    output = repository.run("diff-tree", "--stdin", "--root", "--always", "-r", *RAW, stdin=asked.encode())
    by_commit: dict[str, list[GitChange]] = {}
    for (commit, parent), entries in zip(pairs, _split(fields(output)), strict=True):
        git_change = GitChange("range", parent or repository.empty_tree(), Tree(repository, commit), entries)
        by_commit.setdefault(commit, []).append(git_change)
    return [of_merge(git_changes) for git_changes in by_commit.values()]


def _split(output: list[str]) -> list[list[DiffEntry]]:
    """A commit's id opens its entries, each of which is a header and a path."""
    changes: list[list[DiffEntry]] = []
    parts = iter(output)
    for part in parts:
        if part.startswith(":"):
            changes[-1].append(DiffEntry.parse(part, next(parts)))
        else:
            changes.append([])
    return changes
