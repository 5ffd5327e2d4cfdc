"""Judging a range of commits.

Most rules are about its net change, so a later commit can mend an earlier one. What history keeps, such as a secret,
cannot be mended that way. Those rules judge each commit.
"""

import functools
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from covenant.check.commits import each_commit
from covenant.check.narrowing import keep_paths
from covenant.check.push import outgoing
from covenant.check.request import CheckRequest, Domain
from covenant.core.observation import Observation
from covenant.core.verdict import Finding, Passes, PassGroup, Ruling, Stage, Verdict
from covenant.git import domains, nested
from covenant.git.blobs import Blobs
from covenant.git.commits import as_lines, commits_of, is_cut_off
from covenant.git.domains import GitChange
from covenant.git.observations import GitObservation
from covenant.git.process import fields
from covenant.git.project import Project
from covenant.git.trees import diff_trees
from covenant.git.unpublished import beyond, is_null, on_no_other_branch
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.policy.discovery import CONFIG_NAMES
from covenant.policy.model import Policy, Rule
from covenant.rules.subject import SubjectKind


class RangeObservation(GitObservation):
    """The net change. `commit_range` holds the commits that are judged one by one, as `git rev-list` takes them."""

    def __init__(
        self,
        project: Project,
        git_change: GitChange,
        blobs: Blobs,
        stage: Stage = Stage.GIT,
        *,
        commit_range: Sequence[str] = (),
    ) -> None:
        super().__init__(project, git_change, blobs, stage)
        self.blobs = blobs
        self.commit_range = list(commit_range)

    def touched_paths(self) -> list[str]:
        """Also those that a later commit has changed back, where a policy below could care."""
        paths = super().touched_paths()
        if self.commit_range and nested.config_folders(self.project):
            listing = ("log", "--format=", "--name-only", "--no-renames", "--no-show-signature", "-z", "--stdin")
            paths += self.project.inside(fields(self.project.git.run(*listing, stdin=as_lines(self.commit_range))))
        return paths


def observe_ranges(request: CheckRequest, project: Project, blobs: Blobs) -> list[Observation]:
    """A push has one for each ref."""
    git = project.git
    if request.domain == Domain.PUSH:
        pushed = outgoing(git, request.push)
        if not pushed:
            return [Observation(project.root, Stage.GIT)]
        return [_since_adoption(project, each.change, each.history, blobs) for each in pushed]
    base, head, _ = domains.split_range(request.range) or ("", "", False)
    if is_null(base):
        git_change = on_no_other_branch(git, head)
        return [_since_adoption(project, git_change, git_change.revisions, blobs)]
    git_change = domains.between(git, request.range)
    return [RangeObservation(project, git_change, blobs, commit_range=git_change.revisions)]


def _since_adoption(project: Project, whole: GitChange, commit_range: list[str], blobs: Blobs) -> RangeObservation:
    """When a project's whole history is new, the policy holds from the commit that brought it in."""
    git, tip = project.git, whole.post.commit or ""
    if git.commit(whole.base):
        return RangeObservation(project, whole, blobs, commit_range=commit_range)
    configs = [f":(literal){project.prefix}{name}" for name in CONFIG_NAMES]
    with_config = git.run("rev-list", "--topo-order", tip, "--", *configs).decode().split()
    if not with_config:
        return RangeObservation(project, whole, blobs, commit_range=commit_range)
    adoption = with_config[-1]
    git_change = beyond(git, tip, git.run("rev-parse", f"{adoption}^@").decode().split())
    git_change.branches = whole.branches
    observation = RangeObservation(project, git_change, blobs, commit_range=commit_range)
    later = {project.from_git(entry.path) for entry in diff_trees(git, adoption, tip)}
    observation.targets = [target for target in observation.targets if target.paths[0] in later]
    return observation


def judge_range(request: CheckRequest, observation: RangeObservation, policies: list[Policy]) -> Verdict:
    project = observation.project
    has_such_rules = any(rule.subject_kind is SubjectKind.RECORDED for each in policies for rule in each.rules)
    commits = commits_of(project.git, observation.commit_range) if has_such_rules else []
    # Where commits are missing, as at the edge of a shallow clone, the net change has to stand in for them.
    if not commits or any(is_cut_off(project.git, commit) for commit in commits):
        return decide(judge(project.rulebook(policies, Stage.GIT, request.enforce), observation))

    on_net = [replace(each, rules=_rules(each, recorded=False)) for each in policies]
    on_each = [replace(each, rules=_rules(each, recorded=True), protected=[], lookalikes=[]) for each in policies]
    verdict = decide(judge(project.rulebook(on_net, Stage.GIT, request.enforce), observation))

    rulebook = project.rulebook(on_each, Stage.GIT, request.enforce)
    rulings: dict[Ruling, None] = {}
    passes: dict[PassGroup, None] = {}
    for commit, its_change in each_commit(project, commits, rulebook, observation.blobs):
        if request.paths:
            keep_paths(its_change, request.paths)
        own = decide(judge(rulebook, its_change)).with_findings(functools.partial(_in_commit, commit.id))
        rulings.update(dict.fromkeys(own.rulings))
        passes.update(dict.fromkeys(own.passed.groups))
    return verdict + Verdict(tuple(rulings), _passed_throughout(passes, rulings))


def _rules(policy: Policy, *, recorded: bool) -> list[Rule]:
    return [rule for rule in policy.rules if (rule.subject_kind is SubjectKind.RECORDED) == recorded]


def _in_commit(commit: str, finding: Finding) -> Finding:
    return replace(finding, message=f"commit {commit[:12]} {finding.message}")


def _passed_throughout(passes: Iterable[PassGroup], rulings: Iterable[Ruling]) -> Passes:
    """A rule and a file get one row for all the commits that passed, and none if any did not."""
    seen = {(ruling.label, ruling.subject) for ruling in rulings}
    groups = []
    for labels, subject in passes:
        groups.append((tuple(label for label in labels if (label, subject) not in seen), subject))
        seen.update((label, subject) for label in labels)
    return Passes.of(groups)
