"""What happened to a repository's commits during a call: which were made, and which were there already."""

import functools
import os
import re

from msgspec import Struct

from covenant.core import files
from covenant.git.process import fields
from covenant.git.repository import Repository

_REFLOG = ("log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
_REFLOG_ENTRIES = 100
_MAKES_A_COMMIT = re.compile(
    r"^(commit|cherry-pick|revert|am)\b(?!: fast-forward)|\((pick|continue|squash|fixup|reword|edit)\):|: Merge made"
)
_SEARCHED_COMMITS = 500


class Refs(Struct, frozen=True):
    """The commits that exist, as a work tree sees them."""

    head: str | None = None
    tips: list[str] = []
    stashes: list[str] = []
    moves: list[str] = []  # HEAD's reflog, newest first. It holds commits that no ref does any more.
    is_merging: bool = False


class RefsReader:
    """Git works on this while the caller does something else."""

    def __init__(self, repository: Repository | None, cache: str) -> None:
        self._repository, self._cache = repository, cache
        if repository:
            self._refs = repository.start("show-ref", "--head")

    def finish(self) -> Refs:
        if self._repository is None:
            return Refs()
        rows = os.fsdecode(self._refs.finish() or b"").splitlines()
        named = {name: commit for commit, _, name in (row.partition(" ") for row in rows)}
        moves = self._moves(self._repository)
        stashes = []
        if "refs/stash" in named:
            stashes = self._repository.run("rev-list", "--walk-reflogs", "refs/stash", "--").decode().split()
        is_merging = os.path.exists(f"{self._repository.git_dir}/MERGE_HEAD")
        return Refs(named.get("HEAD"), sorted(set(named.values())), stashes, moves, is_merging)

    def _moves(self, git: Repository) -> list[str]:
        """Git is asked again only when a file that can hold the reflog has changed."""
        key = [files.signature(f"{git.git_dir}/{name}") for name in ("logs/HEAD", "reftable/tables.list")]
        cached = files.load_state(self._cache, tuple[list[str | None], list[str]])
        if cached and cached[0] == key:
            return cached[1]
        moves = list(filter(None, (git.ask(*_REFLOG, f"-{_REFLOG_ENTRIES}", "HEAD", "--") or "").split("\n")))
        files.save_state(self._cache, (key, moves))
        return moves


class Commit(Struct, frozen=True):
    id: str
    parents: list[str]
    origin: str  # Its author, date and subject, which a rebase or a cherry-pick keeps.
    paths: set[str]


class CommitHistory:
    def __init__(self, git: Repository, before: Refs, after: Refs) -> None:
        self.git, self.before, self.after = git, before, after
        recent_heads = (move.partition(" ")[0] for move in before.moves)
        self._existing = sorted({*before.tips, *before.stashes, *recent_heads})
        self.new_stashes = [stash for stash in after.stashes if stash not in before.stashes]
        self.dropped_stashes = [stash for stash in before.stashes if stash not in after.stashes]

    @functools.cached_property
    def _new_moves(self) -> list[tuple[str, str]]:
        """Where HEAD went, and why."""
        moves, earlier = self.after.moves, self.before.moves
        count = next(n for n in range(len(moves) + 1) if moves[n:] == earlier[: len(moves) - n])
        columns = (f"{move} ".split(" ", 2) for move in moves[:count])
        return [(commit, cause) for commit, _, cause in columns]

    @property
    def head_was_reset(self) -> bool:
        return any(cause.startswith(("reset", "rebase (abort)")) for _, cause in self._new_moves)

    @functools.cached_property
    def _created(self) -> set[str]:
        return {commit for commit, cause in self._new_moves if _MAKES_A_COMMIT.search(cause)}

    @functools.cached_property
    def _other_branches(self) -> list[str]:
        """The new tips of the branches that no work tree has checked out, and commits that were pushed or tagged."""
        if set(self.after.tips) <= {*self._existing, self.after.head}:
            return []
        listed = self.git.ask("for-each-ref", "--format=%(objectname)%(worktreepath)", "refs/heads") or ""
        return sorted(self._created.union(listed.split("\n")).intersection(self.after.tips).difference(self._existing))

    @functools.cached_property
    def made(self) -> dict[str, list[str]]:
        """The commits that the call made, oldest first, with their parents. One that it only fetched is not made."""
        tips = [tip for tip in (self.after.head, *self._other_branches) if tip and tip not in self._existing]
        new = self._walk(tips, self._existing) if tips else {}
        fetched = self._walk(["FETCH_HEAD"], self._existing, "--remotes") if new else {}
        made: dict[str, list[str]] = {}
        for commit, parents in new.items():
            if commit in self._created or commit not in fetched or any(parent in made for parent in parents):
                made[commit] = parents
        return made

    def made_below(self, tip: str | None) -> list[str]:
        """Those that a commit holds, itself included."""
        wanted, found = {tip}, []
        for commit, parents in reversed(self.made.items()):
            if commit in wanted:
                found.append(commit)
                wanted.update(parents)
        return found

    def foundations(self, tip: str | None) -> list[str]:
        """The newest commits at or below a tip that the call did not make. The one on its own line comes first."""
        parents = [parent for commit in self.made_below(tip) for parent in self.made[commit]]
        while tip in self.made:
            tip = next(iter(self.made[tip]), None)
        return [commit for commit in dict.fromkeys([tip, *parents]) if commit and commit not in self.made]

    def branches_out_of_sight(self) -> list[str]:
        in_sight = self.made_below(self.after.head)
        return [tip for tip in self._other_branches if tip in self.made and tip not in in_sight]

    def in_progress(self, *names: str) -> list[str]:
        """The commits that such names as MERGE_HEAD stand for now."""
        listed = self.git.ask("rev-list", "--no-walk", "--ignore-missing", *names, "--") or ""
        return [commit for commit in listed.split() if commit not in self.made]

    def fork(self, one: str | None, other: str) -> str:
        """Where two commits parted, or the empty tree."""
        return (one and self.git.ask("merge-base", one, other)) or self.git.empty_tree()

    def brought_in_any(self, commits: list[str], parents: list[str]) -> bool:
        """Whether the call's parents hold one of these commits, or a copy that a rebase has made of one."""
        arrived = list(self._walk(parents, [self.before.head] if self.before.head else []))
        if not (arrived and commits):
            return False
        if not set(arrived).isdisjoint(commits):
            return True
        return not self.origins(arrived).isdisjoint(self.origins(commits))

    def origins(self, commits: list[str]) -> set[str]:
        latest = commits[-_SEARCHED_COMMITS:]
        return {commit.origin for commit in self.describe(latest, "--no-walk")} if latest else set()

    def elsewhere(self, foundations: list[str]) -> list[Commit]:
        """The latest commits that existed or were fetched and are not below these, oldest first."""
        tips = [tip for tip in (*self._existing, *self.after.tips) if tip not in self.made]
        stashes = {*self.before.stashes, *self.after.stashes}
        revisions = [tip for tip in (*tips, "FETCH_HEAD") if tip not in stashes]
        found = self.describe([*revisions, *(f"^{commit}" for commit in foundations)], f"-{_SEARCHED_COMMITS}")
        return [commit for commit in found if commit.id not in self.made]

    def describe(self, revisions: list[str], *options: str) -> list[Commit]:
        layout = ("--no-show-signature", "--format=%x00%H %P%x00%an %at %s", "-z", "--name-only", "--no-renames")
        walk = ("--date-order", "--reverse", "--ignore-missing", "--stdin")
        output = self.git.run("-c", "log.showRoot=true", "log", *layout, *options, *walk, stdin=_lines(revisions))
        commits = []
        for record in (b"\0" + output).split(b"\0\0")[1:]:
            ids, origin, *paths = fields(record.rstrip(b"\0") + b"\0")
            commit, *parents = ids.split()
            commits.append(Commit(commit, parents, origin, {path.removeprefix("\n") for path in paths}))
        return commits

    def _walk(self, tips: list[str], below: list[str], *options: str) -> dict[str, list[str]]:
        revisions = [*tips, *(f"^{commit}" for commit in below)]
        walk = ("rev-list", "--parents", "--topo-order", "--reverse", "--ignore-missing", *options, "--stdin")
        rows = self.git.run(*walk, stdin=_lines(revisions)).decode().splitlines()
        return {commit: parents for commit, *parents in map(str.split, rows)}


def _lines(revisions: list[str]) -> bytes:
    return "".join(f"{revision}\n" for revision in revisions).encode()
