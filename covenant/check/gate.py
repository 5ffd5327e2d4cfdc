"""One check, from the request to the record: observe, judge, approve, record."""

import contextlib
import functools
from contextlib import ExitStack

from msgspec import Struct
from msgspec.structs import replace

from covenant.approvals.terminal import Prompt
from covenant.check import policies as in_force
from covenant.check.approving import Waiting, apply_approvals, ask_human, is_gate
from covenant.check.narrowing import narrow_to_paths, only_rules, rules_on_files
from covenant.check.observing import observe
from covenant.check.ranges import RangeObservation, judge_range, observe_ranges
from covenant.check.request import CheckRequest, Domain
from covenant.core import watchdog
from covenant.core.observation import Observation
from covenant.core.scratch import remove_leftovers
from covenant.core.supervisor import as_failure
from covenant.core.verdict import RUN_LABEL, Verdict
from covenant.git.blobs import Blobs
from covenant.git.committed import CommittedPolicy
from covenant.git.project import Project, locate
from covenant.judge.approval import approve, decide
from covenant.judge.judge import judge
from covenant.policy.model import Policy
from covenant.policy.unattended import unattended
from covenant.report.telemetry import RunContext, record


class Checked(Struct, frozen=True):
    """A verdict that no human has been asked about yet, with what it takes to ask and to record."""

    project: Project
    verdict: Verdict
    log: str
    policy_digest: str | None = None
    base: str | None = None
    tokens: tuple[str, ...] = ()
    files: int = 0
    is_empty: bool = False  # Whether there was nothing to judge.
    waiting: Waiting = Waiting()
    has_rules: bool = True  # Whether any was left, once the check had been narrowed.


def check(request: CheckRequest) -> Checked:
    """Never raises: what cannot be judged is a verdict too."""
    watchdog.progress("reading the change")
    try:
        with ExitStack() as cleanup:
            return _check(request, locate(request.cwd), cleanup)
    except Exception as error:
        return failed(request, error)
    finally:
        watchdog.progress("")


def failed(request: CheckRequest, error: BaseException) -> Checked:
    project, policy = locate(request.cwd), None
    with contextlib.suppress(Exception):
        policy = project.policy()  # For the place of its log.
    verdict = Verdict.failed(as_failure(error))
    return Checked(project, verdict, project.log_path(policy, request.log_path), policy.digest if policy else None)


def _check(request: CheckRequest, project: Project, cleanup: ExitStack) -> Checked:
    blobs = None
    if project.repository and request.domain != Domain.INPUT:
        blobs = cleanup.enter_context(Blobs(project.repository))  # Git gets going while the policy loads.
    policy = project.policy(request.layer)
    if blobs and request.domain in (Domain.RANGE, Domain.PUSH):
        observations = observe_ranges(request, project, blobs)
    else:
        observations = [observe(request, project, policy, blobs, cleanup)]
    parts = [_check_one(request, project, policy, observation, blobs) for observation in observations]
    return functools.reduce(_together, parts)


def _check_one(
    request: CheckRequest, project: Project, policy: Policy, observation: Observation, blobs: Blobs | None
) -> Checked:
    log = project.log_path(policy, request.log_path)
    if request.paths:
        narrow_to_paths(observation, request.paths)
    is_empty = not (observation.targets or observation.command or request.domain == Domain.MESSAGE)

    policies = [policy]
    if blobs and observation.base and request.domain != Domain.ALL:
        committed = CommittedPolicy(project, blobs, observation.base)
        policies += in_force.earlier_policies(committed, policy)
        if in_force.is_adoption(committed):
            in_force.leave_out_adoption(observation, project, policy)
    policies += in_force.policies_below(project, observation, blobs)
    if request.rules:
        policies = only_rules(policies, request.rules)
    if request.domain == Domain.ALL:
        policies = rules_on_files(policies)
    if request.unattended:
        policies = [unattended(each) for each in policies]
    if any(rule.runs_command for each in policies for rule in each.rules):
        from covenant.check.user_commands import run_for_check  # It loads all that pdks knows of agents' sessions.

        run_for_check(request, policies, observation)

    if isinstance(observation, RangeObservation):
        verdict = judge_range(request, observation, policies)
    else:
        verdict = decide(judge(project.rulebook(policies, observation.stage, request.enforce), observation))
    tokens = tuple(each.token for each in policies if each.token)
    verdict, waiting = apply_approvals(request, project, policies, verdict, observation)
    files = len(observation.changes)
    has_rules = any(each.rules for each in policies)
    return Checked(project, verdict, log, policy.digest, observation.base, tokens, files, is_empty, waiting, has_rules)


def _together(first: Checked, second: Checked) -> Checked:
    """For the refs of one push."""
    return replace(
        first,
        verdict=first.verdict + second.verdict,
        tokens=tuple(dict.fromkeys(first.tokens + second.tokens)),
        files=first.files + second.files,
        is_empty=first.is_empty and second.is_empty,
        waiting=Waiting(first.waiting.things | second.waiting.things, first.waiting.blobs | second.waiting.blobs),
    )


def settle(request: CheckRequest, checked: Checked, prompt: Prompt | None) -> Verdict:
    """Let a human open what was refused, and record the result."""
    verdict, project = checked.verdict, checked.project
    refusals = [each for each in verdict.refusals() if each.rule != RUN_LABEL]
    if refusals and request.approved_by:
        verdict = approve(verdict, f"the approval of {request.approved_by}")
    elif is_gate(request) and len(refusals) == len(verdict.refusals()):
        verdict = ask_human(request, project, verdict, checked.waiting, checked.tokens, prompt)

    if request.domain == Domain.ALL:
        return verdict  # Old debt is no decision, and would bury the log.
    base = None if request.domain == Domain.DIFF else checked.base
    if base == "HEAD" and verdict.findings():
        base = project.git.commit("HEAD")
    context = RunContext(request.domain, project.root, base, checked.policy_digest)
    record(checked.log, verdict, context)
    remove_leftovers(project.state_home)
    return verdict
