"""One check, from the request to the record: observe, judge, approve, record."""

import contextlib
from contextlib import ExitStack

from msgspec import Struct

from covenant.agent.approval import OPENED_BY_TOKEN, token_is_live
from covenant.check import policies as in_force
from covenant.check.narrowing import narrow_to_paths, only_rules, rules_on_files
from covenant.check.observing import observe
from covenant.check.prompt import Prompt, approves
from covenant.check.request import CheckRequest, Domain
from covenant.core import watchdog
from covenant.core.scratch import remove_leftovers
from covenant.core.supervisor import as_failure
from covenant.core.verdict import RUN_LABEL, Event, Stage, Verdict
from covenant.git.blobs import Blobs
from covenant.git.committed import CommittedPolicy
from covenant.git.project import Project, locate
from covenant.judge.approval import approve, decide, settle_asks
from covenant.judge.judge import judge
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
    log = project.log_path(policy, request.log_path)
    observation = observe(request, project, policy, blobs, cleanup)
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

    verdict = decide(judge(project.rulebook(policies, observation.stage, request.enforce), observation))
    if observation.stage == Stage.GIT:
        verdict = settle_asks(verdict, Event.ADVISED)
    if verdict.exit_code and token_is_live(observation.history, policies):
        verdict = approve(verdict, OPENED_BY_TOKEN)
    tokens = tuple(each.token for each in policies if each.token)
    return Checked(project, verdict, log, policy.digest, observation.base, tokens, len(observation.changes), is_empty)


def settle(request: CheckRequest, checked: Checked, prompt: Prompt | None) -> Verdict:
    """Let a human open what was refused, and record the result."""
    verdict, project = checked.verdict, checked.project
    refusals = [each for each in verdict.refusals() if each.rule != RUN_LABEL]
    if refusals and request.approved_by:
        verdict = approve(verdict, f"the approval of {request.approved_by}")
    elif refusals and prompt and request.domain == Domain.STAGED and approves(prompt, refusals, checked.tokens):
        verdict = approve(verdict, "the witness token, typed at a terminal")

    if request.domain == Domain.ALL:
        return verdict  # Old debt is no decision, and would bury the log.
    base = None if request.domain == Domain.DIFF else checked.base
    if base == "HEAD" and verdict.findings():
        base = project.git.commit("HEAD")
    context = RunContext(request.domain, project.root, base, checked.policy_digest)
    record(checked.log, verdict, context)
    remove_leftovers(project.state_home)
    return verdict
