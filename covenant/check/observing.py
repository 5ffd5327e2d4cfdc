"""From a check's request to what it shows the judge."""

import functools
import os
from contextlib import ExitStack

from covenant.check.request import CheckRequest, Domain
from covenant.core.observation import CommitMessage, Observation
from covenant.core.scratch import scratch_folder
from covenant.core.verdict import Stage
from covenant.git import domains
from covenant.git.blobs import Blobs
from covenant.git.messages import drafted_message
from covenant.git.observations import DiskObservation, GitObservation
from covenant.git.project import Project, is_record
from covenant.policy.model import Policy


class _Draft(DiskObservation):
    """A commit's message alone. Its files have been judged by the hook before this one."""

    def __init__(self, project: Project, path: str) -> None:
        super().__init__(project, Stage.GIT)
        self.base = "HEAD"
        self._is_merge = os.path.basename(path) == "MERGE_MSG"
        self._read = functools.cache(lambda: drafted_message(project.git, path))

    def messages(self) -> list[CommitMessage]:
        return [self._read()]

    def branches(self) -> list[str]:
        """Git runs no pre-commit hook for a merge that it commits by itself."""
        branch = self._is_merge and self.project.git.branch()
        return [branch] if branch else []


def observe(
    request: CheckRequest, project: Project, policy: Policy, blobs: Blobs | None, cleanup: ExitStack
) -> Observation:
    if request.domain in (Domain.DIFF, Domain.INPUT):
        from covenant.check.inputs import observe_input  # It loads unidiff and the shell analysis.

        return observe_input(project, request, policy)
    if request.domain == Domain.MESSAGE:
        return _Draft(project, request.message_file)
    if request.domain in (Domain.WORKTREE, Domain.ALL):
        return _work_tree(request, project, project.log_path(policy, request.log_path), cleanup)
    git = project.git
    assert blobs is not None  # There is a repository.
    return GitObservation(project, domains.staged(git), blobs)


def _work_tree(request: CheckRequest, project: Project, log: str, cleanup: ExitStack) -> Observation:
    scratch = cleanup.enter_context(scratch_folder())
    if request.domain == Domain.ALL:
        comparison = domains.everything(project.git, scratch)
    else:
        comparison = domains.worktree(project.git, scratch)
    created = (each for each in comparison.entries if each.status == "A")
    new_records = {each for each in created if is_record(f"{project.git.top}/{each.path}", log)}
    comparison.entries = [each for each in comparison.entries if each not in new_records]
    return GitObservation(project, comparison, cleanup.enter_context(Blobs(comparison.post.repository)))
