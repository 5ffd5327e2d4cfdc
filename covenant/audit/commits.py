"""Past commits with their changes, from one `rev-list` and one `diff-tree`."""

from msgspec import Struct

from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.git.domains import Comparison, of_merge
from covenant.git.process import fields
from covenant.git.repository import Repository
from covenant.git.trees import RAW, DiffEntry, Tree


class PastCommit(Struct, frozen=True):
    id: str
    subject: str
    parents: list[str]


def list_commits(repository: Repository, span: str | None, limit: int | None) -> list[PastCommit]:
    """Newest first. As for a check, `A...B` is what B adds to their merge base."""
    if span is None and repository.commit("HEAD") is None:
        return []
    span = span or "HEAD"
    options = ["--encoding=UTF-8", "--format=%H %P%x00%s"]
    if limit:
        options.append(f"--max-count={limit}")
    listing = repository.start("rev-list", *options, "--end-of-options", span.replace("...", ".."), "--")
    output = listing.finish()
    if output is None:
        raise Failure("bad-range", f"cannot list the commits of {span}: {listing.failure().message}")
    commits = []
    for line in output.decode(errors="replace").split("\n"):
        ids, is_formatted, subject = line.partition("\0")
        if is_formatted:
            own_id, *parents = ids.split()
            commits.append(PastCommit(own_id, subject, parents))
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


def read_changes(repository: Repository, commits: list[PastCommit]) -> list[Comparison]:
    """For each commit, what it adds to its parents, or to the empty tree if it has none."""
    pairs = [(commit.id, parent) for commit in commits for parent in commit.parents or [""]]
    asked = "".join(f"{commit} {parent}".rstrip() + "\n" for commit, parent in pairs)
    output = repository.run("diff-tree", "--stdin", "--root", "--always", "-r", *RAW, stdin=asked.encode())
    by_commit: dict[str, list[Comparison]] = {}
    for (commit, parent), entries in zip(pairs, _split(fields(output)), strict=True):
        comparison = Comparison("range", parent or repository.empty_tree(), Tree(repository, commit), entries)
        comparison.revisions = [f"{commit}^!"]
        by_commit.setdefault(commit, []).append(comparison)
    return [of_merge(comparisons) for comparisons in by_commit.values()]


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
