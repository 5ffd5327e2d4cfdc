"""Judging past commits under today's policy."""

from collections.abc import Iterator

from covenant.check.commits import CommitObservation, each_commit
from covenant.check.policies import leave_out_adoption
from covenant.core.errors import Failure
from covenant.core.verdict import Event, Stage, Verdict
from covenant.git.blobs import Blobs
from covenant.git.commits import PastCommit
from covenant.git.committed import CommittedPolicy
from covenant.git.domains import GitChange
from covenant.git.project import Project
from covenant.judge.approval import decide, settle_asks
from covenant.judge.judge import judge
from covenant.policy.discovery import CONFIG_NAMES
from covenant.policy.model import Policy


class HistoryJudge:
    def __init__(self, project: Project, policy: Policy, blobs: Blobs) -> None:
        self._project = project
        self._policy = policy
        self._blobs = blobs
        self._rulebook = project.rulebook([policy], Stage.GIT)
        self._config_paths = {project.prefix + name for name in CONFIG_NAMES}

    def verdicts(self, commits: list[PastCommit]) -> Iterator[tuple[PastCommit, Verdict]]:
        for commit, observation in each_commit(self._project, commits, self._rulebook, self._blobs):
            yield commit, self._judge(observation)

    def _judge(self, observation: CommitObservation) -> Verdict:
        try:
            if self._is_adoption(observation.git_change):
                leave_out_adoption(observation, self._project, self._policy)
            return settle_asks(decide(judge(self._rulebook, observation)), Event.ADVISED)
        except Failure as failure:
            if failure.code != "too-large":
                raise
            return Verdict.failed(failure)

    def _is_adoption(self, git_change: GitChange) -> bool:
        adds_config = any(entry.status == "A" and entry.path in self._config_paths for entry in git_change.entries)
        return adds_config and not CommittedPolicy(self._project, self._blobs, git_change.base).exists()
