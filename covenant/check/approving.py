"""Approvals at a commit or a push: those that the clone holds, and the prompt."""

import os
import time

from msgspec import Struct
from msgspec.structs import replace

from covenant.approvals.contents import UNKNOWN_CONTENT, content_of_change, content_on_disk
from covenant.approvals.questions import collect_answers
from covenant.approvals.refusals import Things, by_file, by_path, listed, refusal_of
from covenant.approvals.store import Records, Refusal, editing, has_records
from covenant.approvals.terminal import BY_TERMINAL, Prompt, agent_variable, automation, human_says_yes
from covenant.approvals.things import approvable
from covenant.approvals.typed_token import BY_TOKEN, TypedTokens
from covenant.check.request import CheckRequest, Domain
from covenant.core.observation import Observation
from covenant.core.text import count, printable
from covenant.core.verdict import RUN_LABEL, Event, Level, Verdict
from covenant.git.project import Project
from covenant.judge.approval import approve, approve_each, settle_asks
from covenant.policy.model import Policy

# The checks that a git hook runs. Only these prompt, and only their refusals wait for `pdks approve`.
_GATES = {Domain.STAGED: "commit", Domain.MESSAGE: "commit", Domain.PUSH: "push"}


class Waiting(Struct, frozen=True):
    """What a human could approve of a verdict."""

    things: Things = {}  # All that was refused, also what an approval has opened since.
    blobs: dict[str, tuple[str | None, str | None]] = {}  # Of each refused file, before and after.


def is_gate(request: CheckRequest) -> bool:
    return request.domain in _GATES and not (request.paths or request.rules or request.unattended)


def apply_approvals(
    request: CheckRequest, project: Project, policies: list[Policy], verdict: Verdict, observation: Observation
) -> tuple[Verdict, Waiting]:
    """Open what this clone has approved. At the level ask, refuse an agent and advise a human."""
    if request.domain in (Domain.RANGE, Domain.ALL):  # Only the forge can approve a range.
        return settle_asks(verdict, Event.ADVISED), Waiting()
    if not verdict.exit_code or request.unattended:
        return verdict, Waiting()
    if request.domain == Domain.INPUT:
        return _under_callers_token(project, policies, verdict, observation), Waiting()
    waiting = _waiting(project, verdict, observation)
    things, records = waiting.things, Records()
    if has_records(project):
        with editing(project) as records:
            wanted = set(things.values())
            collect_answers(records, lambda refusal: not wanted.isdisjoint(refusal.things))
    approvers = records.approvers()
    verdict = approve_each(verdict, {finding: approvers.get(thing) for finding, thing in things.items()})
    return _settle_asks(request, policies, verdict, things, records), waiting


def _settle_asks(
    request: CheckRequest, policies: list[Policy], verdict: Verdict, things: Things, records: Records
) -> Verdict:
    """A human's own work is only advised on, also when an agent pushes it."""
    if agent_variable():
        by_humans = dict(records.by_humans) if request.domain == Domain.PUSH else {}
        return settle_asks(verdict, Event.ADVISED, lambda finding: things.get(finding) in by_humans)
    can_prompt = any(policy.token for policy in policies) and not automation()
    left_by_agent = dict(records.left) if can_prompt else {}
    return settle_asks(verdict, Event.ADVISED, lambda finding: things.get(finding) not in left_by_agent)


def _under_callers_token(
    project: Project, policies: list[Policy], verdict: Verdict, observation: Observation
) -> Verdict:
    """Another program hands in a whole session each time, and vouches that a human typed its messages."""
    if observation.history and TypedTokens(project, observation.history, policies, remember=False).live():
        return approve(verdict, BY_TOKEN)
    return verdict


def _waiting(project: Project, verdict: Verdict, observation: Observation) -> Waiting:
    changes = {change.path: change for change in observation.changes + observation.outside}
    things: Things = {}
    blobs = {}
    for path, findings in by_path(verdict.refusals()).items():
        change = changes.get(path)
        content = content_of_change(change) if change else UNKNOWN_CONTENT
        if change:
            blobs[path] = change.old_blob, change.new_blob
        things |= {finding: approvable(finding, project, content) for finding in findings if finding.rule != RUN_LABEL}
    return Waiting(things, blobs)


def ask_human(
    request: CheckRequest,
    project: Project,
    verdict: Verdict,
    waiting: Waiting,
    tokens: tuple[str, ...],
    prompt: Prompt | None,
) -> Verdict:
    """At a gate: prompt for what still stands, or keep it for `pdks approve`."""
    standing = {finding: waiting.things[finding] for finding in verdict.refusals() if finding in waiting.things}
    humans_own = [thing for finding, thing in waiting.things.items() if finding.level == Level.ASK and not automation()]
    if not (standing and tokens) and not humans_own and not has_records(project):
        return verdict
    action = _GATES[request.domain]
    is_approved = None
    if standing and prompt:
        is_approved = human_says_yes(prompt, _question(action, standing), tokens)
    with editing(project) as records:
        session = f"{request.domain} {project.root}"
        records.refusals = [each for each in records.refusals if each.session != session]
        if is_approved:
            records.approve((thing for thing in standing.values() if not thing.command), BY_TERMINAL)
            verdict = approve(verdict, BY_TERMINAL)
        elif standing and tokens:
            origin = Refusal(things=[], findings=[], source=f"a {action}", time=time.time(), root=project.root)
            origin = replace(origin, session=session, by_agent=bool(agent_variable()))
            records.add_refusals(_refusals(request, project, standing, waiting, origin))
        if agent_variable() and verdict.exit_code:
            records.leave(thing for finding, thing in standing.items() if finding.level == Level.ASK)
        if not verdict.exit_code:
            records.note_as_humans(humans_own)
            used = {thing for thing in waiting.things.values() if thing.command}
            records.approvals = [each for each in records.approvals if each.of not in used]
    return verdict


def _question(action: str, standing: Things) -> str:
    heading = f"\npdks: you are asked to approve this {action} despite {count(len(standing), 'blocking finding')}:\n"
    lines = [f"  {printable(line)}\n" for line in listed(list(standing))]
    if any(finding.level == Level.ASK for finding in standing):
        lines.append("An agent wrote some of this, and no human has said yes to it yet.\n")
    return heading + "".join(lines)


def _refusals(
    request: CheckRequest, project: Project, standing: Things, waiting: Waiting, origin: Refusal
) -> list[Refusal]:
    refusals = []
    for path, things in by_file(standing).items():
        refusal = refusal_of(things, origin)
        if path != "-":
            refusal.path = os.path.join(origin.root, path)
            refusal.blobs = waiting.blobs.get(path)
        if request.domain == Domain.STAGED and path in waiting.blobs:
            # `git commit -a` and `git commit PATH` stage from the disk into an index that goes with the refused commit.
            refusal.is_staged = os.path.basename(project.git.index_file) == "index"
            if not refusal.is_staged:
                refusal.stands_while = [content_on_disk(project, refusal.path).digest]
        refusals.append(refusal)
    return refusals
