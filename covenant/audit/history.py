"""Judging many past commits through one set of git processes."""

from collections.abc import Iterator, Sequence

from covenant.audit.commits import PastCommit, read_changes
from covenant.check.policies import leave_out_adoption
from covenant.core import scopes, watchdog
from covenant.core.errors import Failure
from covenant.core.observation import Change, Side, side_of
from covenant.core.verdict import Event, Stage, Verdict
from covenant.git.blobs import Blobs, fetch_missing
from covenant.git.committed import CommittedPolicy
from covenant.git.domains import Comparison
from covenant.git.observations import DiskObservation, GitObservation
from covenant.git.project import Project
from covenant.git.trees import blobs_of
from covenant.judge.approval import decide, settle_asks
from covenant.judge.judge import judge
from covenant.policy.discovery import CONFIG_NAMES
from covenant.policy.model import Policy

_BATCH = 2000  # Commits whose changes are in memory together.


class _CommitObservation(GitObservation):
    """One commit of many, which all read through the same processes."""

    def expect(self, changes: Sequence[Change]) -> None:
        """They were announced with the whole batch."""

    def read(self, path: str) -> Side:
        name = f"{self._comparison.post.commit}:{self.project.prefix}{path}"
        if "\n" in name:  # Git reads one name from each line.
            return super().read(path)
        return side_of(self._blobs.find(name))

    def _tip(self, branch: str) -> str:
        """The branch as the commit knew it: the newest commit of its first-parent line that the parent holds."""
        git = self.project.git
        base = self._comparison.base
        tip = super()._tip(branch)
        if tip != base or not git.commit(base):
            return tip
        today = DiskObservation._tip(self, branch)
        later = git.ask("rev-list", "--first-parent", "--parents", today, f"^{base}", "--")
        if not later:
            return today
        _, *parents = later.splitlines()[-1].split()
        return parents[0] if parents else git.empty_tree()


class HistoryJudge:
    def __init__(self, project: Project, policy: Policy, blobs: Blobs) -> None:
        self._project = project
        self._policy = policy
        self._blobs = blobs
        self._rulebook = project.rulebook([policy], Stage.GIT)
        self._config_paths = {project.prefix + name for name in CONFIG_NAMES}

    def verdicts(self, commits: list[PastCommit]) -> Iterator[tuple[PastCommit, Verdict]]:
        for start in range(0, len(commits), _BATCH):
            watchdog.stage(f"reading commit {start + 1:,} of {len(commits):,}")
            batch = commits[start : start + _BATCH]
            comparisons = read_changes(self._project.git, batch)
            self._read_ahead(comparisons)
            for number, commit in enumerate(batch, start + 1):
                watchdog.stage(f"replaying commit {number:,} of {len(commits):,}")
                # Taken from the list, since one that has been judged can hold a listing of its whole tree.
                yield commit, self._judge(comparisons.pop(0))

    def _read_ahead(self, comparisons: list[Comparison]) -> None:
        """Tell git of the blobs that content rules will ask for."""
        entries = [entry for comparison in comparisons for entry in comparison.entries]
        paths = self._project.inside(list({entry.path for entry in entries}))
        readers = [each.rule for each in self._rulebook.rules if each.rule.reads_text]
        one_for_each_scope = {rule.paths: rule for rule in readers}
        wanted: set[str] = set()
        for rule in one_for_each_scope.values():
            watchdog.watch(rule.label)
            wanted.update(scopes.admitted(rule.paths, paths))
        watchdog.rest()
        old, new = blobs_of([entry for entry in entries if self._project.from_git(entry.path) in wanted])
        commits = [comparison.base for comparison in comparisons]
        commits += [comparison.post.commit for comparison in comparisons if comparison.post.commit]
        fetch_missing(self._project.git, commits, {*old, *new})
        self._blobs.expect(old, new)

    def _judge(self, comparison: Comparison) -> Verdict:
        try:
            observation = _CommitObservation(self._project, comparison, self._blobs)
            if self._is_adoption(comparison):
                leave_out_adoption(observation, self._project, self._policy)
            return settle_asks(decide(judge(self._rulebook, observation)), Event.ADVISED)
        except Failure as failure:
            if failure.code != "too-large":
                raise
            return Verdict.failed(failure)

    def _is_adoption(self, comparison: Comparison) -> bool:
        adds_config = any(entry.status == "A" and entry.path in self._config_paths for entry in comparison.entries)
        return adds_config and not CommittedPolicy(self._project, self._blobs, comparison.base).exists()
