"""`git status`, and which commits a work tree has newly come to stand on."""

from __future__ import annotations

import os

from covenant.core.files import modified_at, read_bytes
from covenant.git.process import fields
from covenant.git.trees import ABSENT, GITLINK, RAW, parse_raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.git.process import Process
    from covenant.git.repository import Repository

_OPTIONS = ("--porcelain=v2", "-z", "-uall", "--ignored=matching", "--no-renames", "--ignore-submodules=all")
_REFLOG_BYTES = 16 << 10


def start_status(repository: Repository) -> Process:
    return repository.start("status", "--branch", "--no-ahead-behind", *_OPTIONS)


class Survey:
    """A work tree's status and the commits that exist, which git works out while we do something else."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._status, self._refs = start_status(repository), repository.start("rev-parse", "--all")

    def finish(self) -> tuple[Status, list[str]]:
        status = Status(self.repository.top, self._status.output())
        tips = {*self._refs.output().decode().split(), *filter(None, [status.head]), *_recent_heads(self.repository)}
        return status, list(tips)


class Status:
    """Paths are absolute."""

    def __init__(self, top: str, output: bytes) -> None:
        self.head: str | None = None
        self.tracked: dict[str, str | None] = {}  # Those that differ from HEAD, with HEAD's blob if it has one.
        self.untracked: list[str] = []
        self.ignored: list[str] = []  # A folder ends in a slash.
        self.unstaged: set[str] = set()  # Not as the index has them.
        self.conflicted: dict[str, list[str]] = {}  # With the blobs that are in conflict.
        for row in fields(output):
            self._read(top, row)

    def _read(self, top: str, row: str) -> None:
        if row.startswith("# branch.oid ") and not row.endswith("(initial)"):
            self.head = row.rpartition(" ")[2]
        elif row[0] == "!":
            self.ignored.append(f"{top}/{row[2:]}")
        elif row[0] == "?" and row[-1] != "/":
            self.untracked.append(f"{top}/{row[2:]}")
            self.unstaged.add(self.untracked[-1])
        elif row[0] in "1u":
            *columns, name = row.split(" ", 8 if row[0] == "1" else 10)
            mode, blob = (columns[3], columns[6]) if row[0] == "1" else (columns[4], columns[8])
            self.tracked[path := f"{top}/{name}"] = None if mode in (ABSENT, GITLINK) else blob
            if columns[1][1] != ".":
                self.unstaged.add(path)
            if row[0] == "u":
                self.conflicted[path] = columns[7:10]


def _words_of(repository: Repository, *names: str) -> list[str]:
    return [word for name in names for word in (read_bytes(f"{repository.git_dir}/{name}") or b"").decode().split()]


def _recent_moves(repository: Repository) -> list[str]:
    """The end of HEAD's reflog: the old commit, the new one, and after a tab the cause."""
    try:
        with open(f"{repository.git_dir}/logs/HEAD", "rb") as log:
            start = log.seek(max(log.seek(0, 2) - _REFLOG_BYTES, 0))
            return [os.fsdecode(line) for line in log.read().splitlines()[1 if start else 0 :] if line.strip()]
    except OSError:
        return []


def _recent_heads(repository: Repository) -> list[str]:
    """Commits that HEAD was at lately. They exist, although no ref may hold them any more."""
    return [move.partition(" ")[0] for move in _recent_moves(repository)] + _words_of(repository, "ORIG_HEAD")


def left_behind(repository: Repository, head: str, tips: list[str]) -> list[str]:
    """The absolute paths in commits that were made here since `tips` were taken, and that HEAD has left again."""
    made = {move.split(" ")[1] for move in _recent_moves(repository) if "\tcommit" in move}.difference(tips, [head])
    if not made:
        return []
    commits = "".join(f"{commit}\n" for commit in _not_below(repository, list(made), [head, *tips]))
    listed = repository.run("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", stdin=commits.encode())
    return [f"{repository.top}/{path}" for path in fields(listed)]


def stashes(repository: Repository) -> list[str]:
    """Oldest first."""
    log = read_bytes(f"{repository.common_dir}/logs/refs/stash") or b""
    return [line.split()[1].decode() for line in log.splitlines()]


def rebase_source(repository: Repository) -> list[str]:
    """The commit that a rebase in progress is replaying up to."""
    return _words_of(repository, "rebase-merge/orig-head", "rebase-apply/orig-head")


def earlier_commits(repository: Repository, heads: list[str], tips: list[str], since: float) -> list[str]:
    """The newest commits below `heads`, or being merged, that were not made here since `tips` were taken.

    Commits that were fetched meanwhile count as earlier, unless they include one that was made here and pushed.
    """
    heads = [*heads, *_words_of(repository, "MERGE_HEAD")]
    if set(heads) <= set(tips):
        return heads
    made = _not_below(repository, heads, tips)
    fetch_head = f"{repository.git_dir}/FETCH_HEAD"
    if made and modified_at(fetch_head) >= since:
        lines = (read_bytes(fetch_head) or b"").decode(errors="replace").splitlines()
        fetched = _not_below(repository, [line.partition("\t")[0] for line in lines], tips)
        log = (repository.ask("reflog", "-n", "200", "--format=%H %gs") or "").splitlines()
        if not any(line.partition(" ")[0] in fetched for line in log if line.partition(" ")[2].startswith("commit")):
            made = {commit: parents for commit, parents in made.items() if commit not in fetched}
    below = [*heads, *(parent for parents in made.values() for parent in parents)]
    return [commit for commit in dict.fromkeys(below) if commit not in made]


def _not_below(repository: Repository, commits: list[str], tips: list[str]) -> dict[str, list[str]]:
    revisions = "".join(f"{each}\n" for each in (*commits, *(f"^{tip}" for tip in tips)))
    listed = repository.run("rev-list", "--parents", "--ignore-missing", "--stdin", stdin=revisions.encode())
    return {commit: parents for commit, *parents in map(str.split, listed.decode().splitlines())}


def unlike_index(repository: Repository, commit: str) -> set[str]:
    """The absolute paths in which the index differs from a commit."""
    entries = parse_raw(repository.run("diff-index", "--cached", *RAW, "--end-of-options", commit, "--"))
    return {f"{repository.top}/{entry.path}" for entry in entries}
