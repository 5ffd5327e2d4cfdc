"""Showing the judge many commits, one by one, through one set of git processes."""

from collections.abc import Iterator, Sequence
from typing import Self

from covenant.core import scopes, watchdog
from covenant.core.observation import Change, CommitMessage, Side, side_of
from covenant.git.blobs import Blobs, fetch_missing
from covenant.git.commits import PastCommit, read_changes
from covenant.git.domains import GitChange
from covenant.git.observations import DiskObservation, GitObservation
from covenant.git.project import Project
from covenant.git.trees import blobs_of
from covenant.judge.rulebook import Rulebook

_BATCH = 2000  # Commits whose changes are in memory together.


class CommitObservation(GitObservation):
    """One commit of many, which all read through the same processes."""

    def with_message_of(self, commit: PastCommit) -> Self:
        self._messages = [CommitMessage(commit.message, commit.id)]
        return self

    def expect(self, changes: Sequence[Change]) -> None:
        """They were announced with the whole batch."""

    def read(self, path: str) -> Side:
        name = f"{self.git_change.post.commit}:{self.project.prefix}{path}"
        if "\n" in name:  # Git reads one name from each line.
            return super().read(path)
        return side_of(self._blobs.find(name))

    def _tip(self, branch: str) -> str:
        """The branch as the commit knew it: the newest commit of its first-parent line that the parent holds."""
        git = self.project.git
        base = self.git_change.base
        tip = super()._tip(branch)
        if tip != base or not git.commit(base):
            return tip
        today = DiskObservation._tip(self, branch)
        later = git.ask("rev-list", "--first-parent", "--parents", today, f"^{base}", "--")
        if not later:
            return today
        _, *parents = later.splitlines()[-1].split()
        return parents[0] if parents else git.empty_tree()


def each_commit(
    project: Project, commits: list[PastCommit], rulebook: Rulebook, blobs: Blobs
) -> Iterator[tuple[PastCommit, CommitObservation]]:
    """Git reads ahead what the rulebook will ask for."""
    for start in range(0, len(commits), _BATCH):
        watchdog.stage(f"reading commit {start + 1:,} of {len(commits):,}")
        batch = commits[start : start + _BATCH]
        git_changes = read_changes(project.git, batch)
        _read_ahead(project, git_changes, rulebook, blobs)
        for number, commit in enumerate(batch, start + 1):
            watchdog.stage(f"judging commit {number:,} of {len(commits):,}")
            # Taken from the list, since one that has been judged can hold a listing of its whole tree.
            yield commit, CommitObservation(project, git_changes.pop(0), blobs).with_message_of(commit)
    watchdog.stage("")


def _read_ahead(project: Project, git_changes: list[GitChange], rulebook: Rulebook, blobs: Blobs) -> None:
    entries = [entry for git_change in git_changes for entry in git_change.entries]
    paths = project.inside(list({entry.path for entry in entries}))
    readers = [each.rule for each in rulebook.rules if each.rule.reads_text]
    one_for_each_scope = {rule.paths: rule for rule in readers}
    wanted: set[str] = set()
    for rule in one_for_each_scope.values():
        watchdog.watch(rule.label)
        wanted.update(scopes.admitted(rule.paths, paths, rulebook.folding))
    watchdog.rest()
    old, new = blobs_of([entry for entry in entries if project.from_git(entry.path) in wanted])
    commits = [git_change.base for git_change in git_changes]
    commits += [git_change.post.commit for git_change in git_changes if git_change.post.commit]
    fetch_missing(project.git, commits, {*old, *new})
    blobs.expect(old, new)
