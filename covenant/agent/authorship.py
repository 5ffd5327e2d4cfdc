"""Whose change is this? A call is a merge commit.

Its parents are the tree before it, and the commits and stashes that it brought in. Git's work on those is done again
here, and the call answers for what is left over. Git does not record all that it merges, and a script can run
anything, so a parent counts for a file only if it brings that file nearer to how it turned out.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from covenant.agent.call_text import CallText
from covenant.agent.history import CommitHistory
from covenant.agent.snapshots import OPTIONS, Snapshot, Store, terminated
from covenant.agent.watched import is_older
from covenant.core import files
from covenant.core.scratch import scratch_folder
from covenant.git.process import fields
from covenant.git.trees import ABSENT, GITLINK, DiffEntry, diff_trees

Version = tuple[str, str]  # A file's mode and blob.

MERGED = "merged"  # The status of an entry whose old side is no longer the file before the call.
_CONFLICT_MARKERS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")
_CONFLICT = re.compile(rb"^<{7} [^\n]*\n(.*?)^={7}\r?\n(.*?)^>{7} [^\n]*\n", re.MULTILINE | re.DOTALL)
_MAX_GUESSES = 30
_MAX_OUT_OF_SIGHT = 16


class Result(Struct, frozen=True):
    """What a call made of the work tree, or of a branch or stash that it left out of sight."""

    own: list[DiffEntry]
    by_git: list[DiffEntry]  # Files that changed through git's work alone.
    by_others: list[DiffEntry]  # What another call has answered for.
    parents: list[str]  # The commits that were brought in.
    commit: str | None = None  # Where it is, if not in the work tree.


class Remainder:
    """The changes that nothing has explained so far. Explaining moves an entry's old side towards its new one."""

    def __init__(self, store: Store, tree: str, entries: list[DiffEntry]) -> None:
        self._store, self._git, self._tree = store, store.git, tree
        self.entries = {entry.path: entry for entry in entries}
        self.parents: list[str] = []

    def assume(self, versions: dict[str, Version]) -> None:
        for path, (mode, blob) in versions.items():
            entry = self.entries.pop(path)
            if (mode, blob) != (entry.new_mode, entry.new):
                self.entries[path] = replace(entry, old_mode=mode, old=blob, status=MERGED)

    def nearer(self, versions: Iterable[tuple[str, Version]], *, is_parent: bool = False) -> dict[str, Version]:
        """A known parent need only bring one of the new lines, since a conflict may have been settled against it."""

        def is_nearer(entry: DiffEntry, version: Version) -> bool:
            if version == (entry.new_mode, entry.new):
                return True
            old, new = self._lines(entry.old_mode, entry.old), self._lines(entry.new_mode, entry.new)
            offered = self._lines(*version)
            gained = (new - old).total() - (new - offered).total()
            surplus = (offered - new).total() - (old - new).total()
            return gained > surplus or (is_parent and gained > 0)

        return {path: each for path, each in versions if path in self.entries and is_nearer(self.entries[path], each)}

    def _lines(self, mode: str, blob: str) -> Counter[bytes]:
        if mode in (ABSENT, GITLINK):
            return Counter()
        text = self._store.blobs.find(blob)
        lines = [blob.encode()] if text is None else text.split(b"\n")
        return Counter(line for line in lines if not line.startswith(_CONFLICT_MARKERS))

    def check_out(self, old: str, new: str, admits: Callable[[DiffEntry], bool] = lambda entry: True) -> None:
        """The files that differ between two trees, and that are now exactly as the second has them."""
        for entry in self._differences(old, new):
            mine = self.entries.get(entry.path)
            if mine and (mine.new_mode, mine.new) == (entry.new_mode, entry.new) and admits(entry):
                del self.entries[entry.path]

    def take(self, old: str, new: str) -> None:
        """The same, but the call may have edited them since."""
        self.assume(self.nearer(_new_versions(self._differences(old, new))))

    def merge(self, base: str, commit: str, *, conflicts: set[str] | None = None) -> None:
        """Bring in the change from `base` to `commit`.

        With `conflicts` that is only a guess, and holds if the whole change is there, or in those unmerged files.
        """
        if not self.entries or base == commit:
            return
        ours = self._tree_so_far()
        merged, *conflicted = self._merged(base, ours, commit) or [""]
        if merged:
            offered = dict(_new_versions(diff_trees(self._git, ours, merged)))
        else:  # Git before 2.38 cannot merge trees, so it is given the benefit of the doubt.
            offered = self._presumed(self._differences(base, commit), is_guess=conflicts is not None)
        for theirs in diff_trees(self._git, base, commit) if conflicted else ():
            mine = self.entries.get(theirs.path)
            if theirs.path in conflicted and mine is None:
                offered.pop(theirs.path, None)  # It was settled for our side.
            elif theirs.path in conflicted and mine and self._took_a_side(mine, theirs, offered.get(mine.path)):
                offered[mine.path] = mine.new_mode, mine.new
        nearer = self.nearer(offered.items(), is_parent=conflicts is None)
        if conflicts is None or offered.keys() <= nearer.keys() | conflicts:
            self.assume(nearer)
            self.parents += [commit] if nearer else []

    def _took_a_side(self, mine: DiffEntry, theirs: DiffEntry, marked: Version | None) -> bool:
        """As `--theirs` does for a whole file, and `-X ours` or `-X theirs` for each of its conflicts."""
        if mine.result == theirs.result:
            return True
        if marked is None or not {ABSENT, GITLINK}.isdisjoint((marked[0], mine.new_mode)):
            return False
        text = self._store.blobs.find(marked[1]) or b""
        return self._store.blobs.find(mine.new) in (_CONFLICT.sub(rb"\1", text), _CONFLICT.sub(rb"\2", text))

    def _presumed(self, theirs: list[DiffEntry], *, is_guess: bool) -> dict[str, Version]:
        versions = dict(_new_versions(theirs))
        for entry in () if is_guess else theirs:
            mine = self.entries.get(entry.path)
            if mine and mine.old != entry.old:
                versions[entry.path] = mine.new_mode, mine.new
        return versions

    def _differences(self, old: str, new: str) -> list[DiffEntry]:
        if not self.entries or old == new:
            return []
        return diff_trees(self._git, old, new)

    def _tree_so_far(self) -> str:
        """The result, with the unexplained changes taken back."""
        rows = [f"{entry.old_mode} {entry.old}\t{path}" for path, entry in self.entries.items()]
        with scratch_folder(self._store.folder) as scratch:
            git = self._git.with_env(GIT_INDEX_FILE=f"{scratch}/index")
            git.run(*OPTIONS, "read-tree", "--no-sparse-checkout", self._tree)
            git.run(*OPTIONS, "update-index", "--replace", "-z", "--index-info", stdin=terminated(rows))
            return git.run(*OPTIONS, "write-tree", "--missing-ok").decode().strip()

    def _merged(self, base: str, ours: str, theirs: str) -> list[str]:
        """The tree, then the files in conflict. Git before 2.40 takes no merge base, so commits are made for one."""

        def commit(tree: str, *parent: str) -> str:
            command = ("commit-tree", "--no-gpg-sign", "-m", "snapshot", *parent, f"{tree}^{{tree}}")
            return self._git.run(*OPTIONS, *command).decode().strip()

        root = commit(base)
        sides = commit(ours, "-p", root), commit(theirs, "-p", root)
        merge = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *sides)
        return fields(self._git.start(*OPTIONS, *merge).communicate()[1])


def _new_versions(entries: list[DiffEntry]) -> Iterator[tuple[str, Version]]:
    return ((entry.path, (entry.new_mode, entry.new)) for entry in entries)


class Authorship:
    """Of all that changed in one work tree between two snapshots."""

    def __init__(self, store: Store, history: CommitHistory, before: Snapshot, after: Snapshot, text: CallText) -> None:
        self._store, self._git, self._text = store, store.git, text
        self._history, self._before, self._after = history, before, after
        self._old_head = history.before.head
        self._conflicts = {path for path, blobs in after.conflicts.items() if before.conflicts.get(path) != blobs}

    def in_work_tree(self, is_protected: Callable[[str], bool], answered: Callable[[Remainder], None]) -> Result:
        """`answered` explains what parallel calls did."""
        changed = []
        if self._before.tree != self._after.tree:
            changed = self._really_changed(diff_trees(self._git, self._before.tree, self._after.tree))
        remainder = Remainder(self._store, self._after.tree, changed)
        if changed and (self._history.before != self._history.after or self._before.index != self._after.index):
            self._explain_by_commits(remainder, self._history.after.head)
            self._explain_by_work_in_progress(remainder, is_protected)
            self._explain_by_search(remainder, self._history.after.head)
        by_git = [entry for entry in changed if entry.path not in remainder.entries]

        unexplained = dict(remainder.entries)
        if unexplained:
            answered(remainder)
        by_others = [entry for path, entry in unexplained.items() if remainder.entries.get(path) != entry]
        return Result(list(remainder.entries.values()), by_git, by_others, remainder.parents)

    def out_of_sight(self) -> Iterator[Result]:
        """A later call could bring such work back as an existing commit, so it is answered for now."""
        for tip in self._history.branches_out_of_sight()[:_MAX_OUT_OF_SIGHT]:
            start = next(iter(self._history.foundations(tip)), None)
            yield self._in_commit(tip, start or self._git.empty_tree(), tip)
        for stash in self._own_stashes():
            head = self._git.commit(f"{stash}^")
            for start, commit in self._parts_of_stash(stash):
                yield self._in_commit(commit, start, head)

    def _in_commit(self, commit: str, start: str, head: str | None) -> Result:
        touched = {entry.path for entry in diff_trees(self._git, start, commit)}
        changed = [entry for entry in diff_trees(self._git, self._before.tree, commit) if entry.path in touched]
        remainder = Remainder(self._store, commit, changed)
        remainder.check_out(self._before.tree, self._after.tree)  # What the work tree has too is judged there.
        self._explain_by_commits(remainder, head)
        remainder.take(self._before.tree, start)  # The uncommitted work need not have come along.
        self._explain_by_search(remainder, head)
        return Result(list(remainder.entries.values()), [], [], remainder.parents, commit)

    def _really_changed(self, entries: list[DiffEntry]) -> list[DiffEntry]:
        """A file also enters or leaves the tree when git starts or stops ignoring it."""
        out_of_view = {path.rstrip("/") for path in (*self._before.ignored, *self._before.left_out)}

        def has_changed(entry: DiffEntry) -> bool:
            path = f"{self._git.top}/{entry.path}"
            if GITLINK in (entry.old_mode, entry.new_mode):
                return entry.old_mode != entry.new_mode
            if entry.new_mode == ABSENT:
                return not (os.path.isfile(path) or os.path.islink(path))
            return out_of_view.isdisjoint(files.ancestors(entry.path)) or not is_older(path, self._before.time)

        return list(filter(has_changed, entries))

    def _explain_by_commits(self, remainder: Remainder, head: str | None) -> None:
        """A checkout, reset, pull, merge or rebase: the commits that `head` has come to stand on."""
        old_tree = self._old_head or self._git.empty_tree()
        foundations = self._history.foundations(head)
        if foundations and foundations[0] != self._old_head:
            remainder.parents.append(foundations[0])
            remainder.check_out(old_tree, foundations[0])
            remainder.merge(old_tree, foundations[0])
        for commit in foundations:
            if remainder.entries and commit != self._old_head:
                fork = self._history.fork(self._old_head, commit)
                remainder.merge(fork, commit)
                if commit == foundations[0] and head != commit:  # A rebase puts the old commits on top again.
                    remainder.merge(fork, old_tree)

    def _explain_by_work_in_progress(self, remainder: Remainder, is_protected: Callable[[str], bool]) -> None:
        """A stash, and a merge or pick that has no commit yet, or that was given up."""
        history = self._history
        if not (remainder.entries and history.after.head):
            return
        for stash in self._own_stashes():
            for start, commit in self._parts_of_stash(stash):
                remainder.take(commit, start)
        head = next(iter(history.foundations(history.after.head)), None)
        for tip in history.branches_out_of_sight()[:_MAX_OUT_OF_SIGHT] if head else ():
            remainder.take(tip, head or tip)  # Uncommitted work was committed there, and left behind.
        for stash in history.dropped_stashes:
            for start, commit in self._parts_of_stash(stash):
                remainder.merge(start, commit)
        merging, picking = history.in_progress("MERGE_HEAD"), history.in_progress("CHERRY_PICK_HEAD", "REBASE_HEAD")
        for commit in merging:
            remainder.merge(history.fork(history.after.head, commit), commit)
        for commit in picking:
            remainder.merge(self._git.commit(f"{commit}^") or self._git.empty_tree(), commit)
        self._explain_conflicts(remainder)

        was_merging = history.before.is_merging or self._before.conflicts
        if was_merging and head and history.head_was_reset:  # The merge was given up.
            remainder.take(self._before.tree, head)
        elif was_merging:
            for side in filter(None, (head, *merging, *picking)):
                remainder.check_out(self._before.tree, side)
        elif head:  # Putting a file back breaks no rule, but it can lose a human's edit of a protected one.
            remainder.check_out(
                self._before.tree, head, lambda entry: entry.new_mode != ABSENT and not is_protected(entry.path)
            )

    def _explain_conflicts(self, remainder: Remainder) -> None:
        """Git keeps the files as it left them, with their markers, in AUTO_MERGE. Not every command does."""
        committed = self._history.made_below(self._history.after.head)
        conflicts = self._conflicts & remainder.entries.keys()
        for commit in self._history.describe(committed, "--no-walk") if conflicts and committed else ():
            if not any(commit.origin == other.origin for other in self._history.elsewhere([])):
                conflicts -= commit.paths  # The call's own commit is one side of it.
        if not conflicts:
            return
        versions = {path: (remainder.entries[path].new_mode, remainder.entries[path].new) for path in conflicts}
        if self._has_merged():
            left = _new_versions(diff_trees(self._git, self._before.tree, "AUTO_MERGE"))
            versions.update((path, version) for path, version in left if path in conflicts)
        remainder.assume(versions)

    def _explain_by_search(self, remainder: Remainder, head: str | None) -> None:
        """A cherry-pick, a squash or an applied stash names no parent, so one is looked for by its content."""
        if not remainder.entries or self._old_head is None or self._text.surely_merges_nothing():
            return
        history, made = self._history, self._history.made_below(head)
        may_have_merged = bool(made) or self._has_merged() or os.path.exists(f"{self._git.git_dir}/SQUASH_MSG")
        for stash in history.before.stashes[:_MAX_GUESSES]:
            tracked, *untracked = self._parts_of_stash(stash)
            for start, part in [tracked, *untracked] if may_have_merged else untracked:
                self._guess(remainder, start, part)
        if not (may_have_merged and remainder.entries):
            return

        foundations = history.foundations(head)
        elsewhere = [commit for commit in history.elsewhere(foundations) if commit.parents]
        copied = history.origins(made)
        for commit in elsewhere:
            if commit.origin in copied and not commit.paths.isdisjoint(remainder.entries):
                remainder.merge(commit.parents[0], commit.id)

        changed = remainder.entries.keys() | self._conflicts
        inner = {parent for commit in elsewhere for parent in commit.parents}.difference(history.after.tips)
        tips = [each for each in elsewhere if each.id not in inner and (each.paths & changed or not each.paths)]
        for commit in tips[::-1][:_MAX_GUESSES]:
            if remainder.entries:
                self._guess(remainder, history.fork(next(iter(foundations), None), commit.id), commit.id)
        picks = [commit for commit in elsewhere if commit.paths and commit.paths <= changed]
        for commit in picks[-_MAX_GUESSES:]:
            remainder.merge(commit.parents[0], commit.id, conflicts=self._conflicts)

    def _guess(self, remainder: Remainder, base: str, commit: str) -> None:
        """A merge takes several processes, so it is tried only if most of its files have changed."""
        paths = [entry.path for entry in diff_trees(self._git, base, commit)]
        if paths and 2 * sum(path in remainder.entries for path in paths) >= len(paths):
            remainder.merge(base, commit, conflicts=self._conflicts)

    def _has_merged(self) -> bool:
        return self._git.ask("rev-parse", "--verify", "--quiet", "AUTO_MERGE") is not None

    def _own_stashes(self) -> list[str]:
        """All work trees share the stash, but making one rewrites the index."""
        if self._before.index == self._after.index:
            return []
        return self._history.new_stashes[:_MAX_OUT_OF_SIGHT]

    def _parts_of_stash(self, stash: str) -> list[tuple[str, str]]:
        """Its changes, as pairs of trees: that of the tracked files, and any of untracked ones."""
        head, *others = (self._git.ask("rev-parse", f"{stash}^@") or stash).split()
        return [(head, stash), *((self._git.empty_tree(), untracked) for untracked in others[1:])]
