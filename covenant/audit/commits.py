"""Past commits with their changes, from one `rev-list` and one `diff-tree`."""

from __future__ import annotations

from dataclasses import dataclass, field

from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.git.domains import Comparison
from covenant.git.process import fields
from covenant.git.repository import Repository
from covenant.git.trees import RAW, DiffEntry, Tree


@dataclass
class Commit:
    """It has a comparison for each parent, or for the empty tree if it has none."""

    id: str
    subject: str
    parents: list[str]
    comparisons: list[Comparison] = field(default_factory=list)


def list_commits(repository: Repository, span: str | None, limit: int | None) -> list[Commit]:
    """Newest first. As for a check, `A...B` is what B adds to their merge base."""
    if span is None and repository.commit("HEAD") is None:
        return []
    options = ["--encoding=UTF-8", "--format=%H %P%x00%s", *([f"--max-count={limit}"] if limit else [])]
    listing = repository.start("rev-list", *options, "--end-of-options", (span or "HEAD").replace("...", ".."), "--")
    output = listing.finish()
    if output is None:
        raise Failure("bad-range", f"cannot list the commits of {span or 'HEAD'}: {listing.failure().message}")
    rows = [line.split("\0", 1) for line in output.decode(errors="replace").split("\n") if "\0" in line]
    return [Commit(ids.split()[0], subject, ids.split()[1:]) for ids, subject in rows]


def is_cut_off(repository: Repository, commit: Commit) -> bool:
    """At the edge of a shallow clone, git shows a commit as if it had created every file."""
    if commit.parents or commit.id.encode() not in (read_bytes(f"{repository.common_dir}/shallow") or b""):
        return False
    return b"\nparent " in repository.run("cat-file", "commit", commit.id).partition(b"\n\n")[0]


def read_changes(repository: Repository, commits: list[Commit]) -> None:
    pairs = [(commit, parent) for commit in commits for parent in commit.parents or [""]]
    asked = "".join(f"{commit.id} {parent}".rstrip() + "\n" for commit, parent in pairs).encode()
    changes = _split(fields(repository.run("diff-tree", "--stdin", "--root", "--always", "-r", *RAW, stdin=asked)))
    for (commit, parent), entries in zip(pairs, changes, strict=True):
        base = parent or repository.empty_tree()
        commit.comparisons.append(Comparison("range", base, Tree(repository, commit.id), entries))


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
