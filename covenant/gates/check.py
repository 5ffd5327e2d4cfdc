"""The git gate: judge a change under the policy on disk and the one that it starts from."""

from __future__ import annotations

import os
from contextlib import ExitStack

from covenant.core import watchdog
from covenant.core.scratch import remove_leftovers, scratch_folder
from covenant.core.supervisor import as_failure
from covenant.core.verdict import PROTECTION_LABELS, RUN_LABEL, Passes, Verdict
from covenant.git import domains
from covenant.git.blobs import Blobs
from covenant.git.committed import CommittedPolicy
from covenant.git.observations import GitObservation
from covenant.git.project import is_record, locate
from covenant.judge.assembly import Assembly
from covenant.judge.judge import judge
from covenant.report.telemetry import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from covenant.core.observation import Observation
    from covenant.gates.request import Request
    from covenant.git.project import Project
    from covenant.policy.model import Policy


class Check:
    """One run. `judge` fills it in and never raises; `settle` lets a human open it, and records it."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.project = locate(request.cwd)
        self.verdict = Verdict()
        self.policies: list[Policy] = []
        self.files = 0
        self._base: str | None = None

    def judge(self) -> Check:
        try:
            watchdog.progress("reading the change")
            with ExitStack() as cleanup:
                is_piped = self.request.domain in ("diff", "input")
                self.verdict = self._judge_input() if is_piped else self._judge_git(cleanup)
        except Exception as error:
            self.verdict = Verdict.failed(as_failure(error))
        watchdog.progress("")
        return self

    def fail(self, error: BaseException) -> Check:
        """Stand for a run whose worker was stopped."""
        self.verdict = Verdict.failed(as_failure(error))
        try:
            self.policies = [self.project.policy()]  # For the place of its log.
        except Exception:
            pass
        return self

    def _judge_input(self) -> Verdict:
        from covenant.gates.inputs import observe_input
        from covenant.session.witness import OPENED_BY_TOKEN, token_is_live

        self.policies = [self.project.policy(self.request.layer)]
        observation = observe_input(self.project, self.request, self.policies[0])
        if self.project.repository and observation.surface == "git":
            with Blobs(self.project.git) as blobs:
                self._add_earlier_policy(CommittedPolicy(self.project, blobs, "HEAD"), observation)
        verdict = self._run(observation)
        if verdict.exit_code and token_is_live(observation.history, self.policies):
            verdict.open(OPENED_BY_TOKEN)
        return verdict

    def _judge_git(self, cleanup: ExitStack) -> Verdict:
        request, project = self.request, self.project
        # Git gets going while the policy loads. A work tree's blobs are in a store that does not exist yet.
        blobs = Blobs(project.repository) if project.repository and request.domain != "worktree" else None
        try:
            self.policies = [project.policy(request.layer)]
            comparison = self._compare(cleanup)
            self._base = comparison.base
            blobs = blobs or Blobs(comparison.post.repository)
            observation = GitObservation(project, comparison, blobs)
            outer = self._add_earlier_policy(CommittedPolicy(project, blobs, comparison.base), observation)
            verdict = self._run(observation)
            if outer and (policy := outer.load()):
                self.policies.append(policy)
                assembly = Assembly([policy], "git", request.enforce)
                _join(verdict, _judge_from_above(project, assembly, GitObservation(outer.project, comparison, blobs)))
            return verdict
        finally:
            if blobs:
                blobs.close()

    def _compare(self, cleanup: ExitStack) -> domains.Comparison:
        request, git = self.request, self.project.git
        if request.domain == "range":
            return domains.between(git, request.range)
        if request.domain == "staged":
            return domains.staged(git)
        comparison, log = domains.worktree(git, cleanup.enter_context(scratch_folder())), self._log()
        entries = comparison.entries
        comparison.entries = [
            each for each in entries if each.status != "A" or not is_record(f"{git.top}/{each.path}", log)
        ]
        return comparison

    def _add_earlier_policy(self, earlier: CommittedPolicy, observation: Observation) -> CommittedPolicy | None:
        """A change cannot lower the bar that judges it. Returns the policy from above that a new config displaces."""
        if earlier.is_same(self.policies[0]):
            return None
        if policy := earlier.load():
            self.policies.append(policy)
        elif not earlier.exists():
            if outer := earlier.enclosing():
                return outer
            leave_out_adoption(observation, self.project, self.policies[0])
        return None

    def _run(self, observation: Observation) -> Verdict:
        self.files = len(observation.changes)
        return judge(Assembly(self.policies, observation.surface, self.request.enforce), observation)

    @property
    def tokens(self) -> list[str]:
        return [policy.token for policy in self.policies if policy.token]

    def settle(self, prompt: Callable[[str], str | None] | None) -> None:
        refusals = [each for each in self.verdict.refusals() if each.rule != RUN_LABEL]
        if refusals and self.request.approved_by:
            self.verdict.open(f"the approval of {self.request.approved_by}")
        elif refusals and prompt and self.request.domain == "staged":
            from covenant.gates.valve import approves

            if approves(prompt, refusals, self.tokens):
                self.verdict.open("the witness token, typed at a terminal")
        digest = self.policies[0].digest if self.policies else None
        base = self.project.git.commit("HEAD") if self._base == "HEAD" and self.verdict.findings() else self._base
        context = {"surface": self.request.domain, "root": self.project.root, "base": base, "policy": digest}
        record(self._log(), self.verdict, context)
        remove_leftovers(self.project.state_home)

    def _log(self) -> str:
        return self.project.log_path(self.policies[0] if self.policies else None, self.request.log_path)


def _judge_from_above(project: Project, assembly: Assembly, observation: GitObservation) -> Verdict:
    """What an enclosing project's policy makes of the changes in `project`, with paths as `project` spells them."""
    outer = observation.project
    folder = project.prefix[len(outer.prefix) :]
    observation.inherited += [each for each in observation.changes if not each.path.startswith(folder)]
    observation.changes = [each for each in observation.changes if each.path.startswith(folder)]
    observation.targets = [each for each in observation.targets if each.paths[0].startswith(folder)]
    verdict = judge(assembly, observation)

    def respelled(path: str) -> str:
        return path if path == "-" else project.relative(os.path.join(outer.root, path))

    for finding in set(verdict.findings()):
        finding.path = respelled(finding.path)
        finding.defined_at = finding.defined_at and "../" * folder.count("/") + finding.defined_at
    for ruling in verdict.rulings:
        if ruling.label not in PROTECTION_LABELS:
            ruling.subject = respelled(ruling.subject)
    verdict.passed.groups = [(labels, respelled(subject)) for labels, subject in verdict.passed.groups]
    return verdict


def _join(verdict: Verdict, other: Verdict) -> None:
    """A rule keeps one row for each subject, and a finding that both have shows once, at the higher level."""
    rows = {(ruling.label, ruling.subject): ruling for ruling in verdict.rulings}
    for ruling in other.rulings:
        first = rows.setdefault((ruling.label, ruling.subject), ruling)
        if first is ruling:
            verdict.rulings.append(ruling)
        else:
            first.absorb(ruling)
    passed, verdict.passed = dict.fromkeys([*verdict.passed, *other.passed]), Passes()
    for label, subject in passed:
        if (label, subject) not in rows:
            verdict.passed.add((label,), subject)


def _adoption_files(project: Project, policy: Policy) -> set[str]:
    """The policy's own files and those that `init` writes, wherever `core.hooksPath` puts the hook."""
    from covenant.hosts.settings import installed_paths

    hook = project.git.ask("rev-parse", "--git-path", "hooks/pre-commit") or ""
    return {*policy.files, *installed_paths(), project.relative(os.path.normpath(os.path.join(project.git.top, hook)))}


def leave_out_adoption(observation: Observation, project: Project, policy: Policy) -> None:
    """For a change that starts with no config."""
    paths = _adoption_files(project, policy)
    paths -= {change.path for change in observation.changes if change.kind == "delete"}
    observation.changes = [each for each in observation.changes if each.path not in paths or each.kind != "create"]
    observation.targets = [target for target in observation.targets if target.paths[0] not in paths]
