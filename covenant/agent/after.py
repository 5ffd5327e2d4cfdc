"""After a call: judge what really happened. Nothing is ever undone."""

import os
import time

from msgspec.structs import replace

from covenant.agent import jobs
from covenant.agent.answers import answer, take_advice
from covenant.agent.authorship import MERGED, Result
from covenant.agent.calls import unseen_effect
from covenant.agent.jobs import OpenCall
from covenant.agent.observations import ResultObservation, blob_change, new_in_turn, turn_so_far
from covenant.agent.outcomes import Outcome, end_call, judge_result, outcomes, protected_verdict
from covenant.agent.session import Session
from covenant.agent.turn import Blame, TurnStep
from covenant.agent.undo import old_fingerprint, settings_command
from covenant.agent.watched import NO_FILE, Fingerprints, package_changes
from covenant.core import files
from covenant.core.verdict import Finding, Stage, Verdict
from covenant.git.trees import DiffEntry
from covenant.hosts.replies import Reply, reply
from covenant.report.agent import could_not_check
from covenant.report.text import FINDINGS_PER_RULE


def after_call(session: Session, call: OpenCall | None) -> Reply:
    """`call` is what was kept before it ran."""
    event, verdict = session.event, Verdict()
    path = jobs.call_file(session.project, event)
    compared = []
    if call and call.before:
        _end(session, call, path)
        compared = outcomes(session, call)
        for outcome in compared:
            verdict += _judge(session, call, outcome)
        package = package_changes(session.project, call.time)
        verdict += _approved(session, protected_verdict(session, package, "during this call"))
    if not compared:
        verdict += _judge_by_fingerprints(session, call)
    session.policy.follow_pull()
    if call and call.leaves_job:
        jobs.note_job(session.project, event.session_id, "shell")
    session.watched.save()
    if call is None or len(compared) == sum(map(session.work_trees.has, call.before)):
        files.remove(path)  # Otherwise the end of the turn tries again.
    unchecked = could_not_check(session.unchecked)
    return answer(session, verdict, advice=take_advice(session.project, event) + unchecked, notice=unchecked)


def after_interruption(session: Session) -> Reply:
    """No closing event will come for the calls in flight. They end here, and the end of the turn judges them."""
    for path, call in jobs.unchecked_calls(session.project, session.event).items():
        call.has_run = True
        _end(session, call, path)
    return reply(session.event, notice=could_not_check(session.unchecked))


def end_unclosed_calls(session: Session) -> None:
    """A skill's inline commands are over when its agent makes an ordinary call. The end of the turn judges them."""
    if session.event.sender.unclosed_events and not session.event.is_unclosed:
        for path, call in jobs.unclosed_calls(session.project, session.event).items():
            _end(session, call, path)


def _end(session: Session, call: OpenCall, path: str) -> None:
    end_call(session, call)
    files.save_state(path, call)


def _approved(session: Session, verdict: Verdict, *, is_on_disk: bool = True) -> Verdict:
    return session.approvals.afterwards(verdict, [session.event.call_id], is_on_disk=is_on_disk)


def _judge(session: Session, call: OpenCall, outcome: Outcome) -> Verdict:
    session.unchecked += outcome.unchecked
    for path in outcome.restored:
        session.undo.forget(path)
    own = [entry for entry in outcome.own if outcome.absolute(entry.path) not in outcome.restored]
    judged = [_judge_entries(session, outcome, own)]
    judged += [_judge_out_of_sight(session, outcome, result) for result in outcome.out_of_sight]
    by_rules = _approved(session, sum(filter(None, judged), Verdict()))

    protected = outcome.changed_protected()
    verdict = Verdict()
    if protected:
        head = outcome.before.refs.head
        verdict = protected_verdict(session, protected, "during this call", protection=outcome.protection, base=head)
        verdict = _approved(session, verdict)
    refused = {os.path.join(finding.root, finding.path) for finding in verdict.refusals()}
    protected = {path: was for path, was in protected.items() if path in refused}
    verdict = _with_commands(verdict, _offer_undo(session, call, outcome, protected))
    for result in outcome.out_of_sight:
        aside = dict.fromkeys(outcome.protected_among(result.own), NO_FILE)
        verdict += _approved(session, protected_verdict(session, aside, _out_of_sight(result)), is_on_disk=False)
    whole_files = {f"{outcome.root}/{finding.path}" for finding in by_rules.refusals() if not finding.mark}
    broken = [entry for entry in own if outcome.absolute(entry.path) in whole_files][:FINDINGS_PER_RULE]
    _offer_undo(session, call, outcome, {outcome.absolute(e.path): old_fingerprint(outcome.store, e) for e in broken})

    step = outcome.step()
    unsure = set(map(outcome.store.project.from_git, step.unsure))
    step = replace(
        step,
        protected=protected,
        blamed=[Blame.of(finding) for finding in by_rules.findings() if finding.path not in unsure],
        is_unjudged=None in judged,
    )
    outcome.remember(step, hid_protected=bool(verdict.exit_code))
    return by_rules + verdict


def _judge_entries(session: Session, outcome: Outcome, entries: list[DiffEntry]) -> Verdict | None:
    if not entries:
        return Verdict()
    store = outcome.store
    observation = ResultObservation(store, Stage.AFTER, [blob_change(store, entry) for entry in entries])
    observation.base = outcome.before.refs.head
    observation.inherited = turn_so_far(store, session.turn, observation.changes)
    observation.made_this_turn = new_in_turn(store.project, session.turn, outcome.before.refs.head)
    return judge_result(session, outcome.policies, observation)


def _judge_out_of_sight(session: Session, outcome: Outcome, result: Result) -> Verdict | None:
    verdict = _judge_entries(session, outcome, result.own)
    note = f"it changed {_out_of_sight(result)}"
    return verdict and verdict.with_findings(lambda finding: replace(finding, note=note))


def _out_of_sight(result: Result) -> str:
    return f"in the commit {(result.commit or '')[:12]}, which this call made and left"


def _with_commands(verdict: Verdict, commands: dict[str, str]) -> Verdict:
    def with_command(finding: Finding) -> Finding:
        command = commands.get(os.path.join(finding.root, finding.path))
        return replace(finding, fix=f"To take the change back: {command}") if command else finding

    return verdict.with_findings(with_command)


def _offer_undo(session: Session, call: OpenCall, outcome: Outcome, changed: Fingerprints) -> dict[str, str]:
    """Let the agent put these files back as they were. Returns the commands that do it, for those that are shown."""
    commands: dict[str, str] = {}
    own = {outcome.absolute(entry.path): entry for entry in outcome.own} if changed else {}
    for path, was in changed.items():
        if path in own and own[path].status == MERGED:
            continue  # What came in with the merge would be lost too.
        session.undo.remember(path, [*call.may_restore.get(path, []), was])
        if path in own and len(commands) < FINDINGS_PER_RULE:
            commands[path] = session.undo.command(outcome.store, own[path], outcome.before.refs.head, session.event.cwd)
        elif path not in own:
            commands[path] = settings_command(path, was)
    return commands


def _judge_by_fingerprints(session: Session, call: OpenCall | None) -> Verdict:
    """With no snapshot, this is all that is left to go by."""
    if not session.project.can_keep_state:
        session.unchecked.append(f"{session.project.state} cannot be written")
    elif call and call.fault:
        session.unchecked.append(call.fault)
    elif call is None and not session.watched.has_baseline:
        session.unchecked.append(f"its state in {session.project.state} is gone")
    elif call is None and _ran_unannounced(session):
        session.unchecked.append("no snapshot was taken before a call")
        root, since = session.work_trees.project_at(session.event.cwd).root, session.watched.baseline_time
        session.turn.add(TurnStep(root, since, call_id=session.event.call_id, lacks_snapshot=True))
    changed = session.watched.changed_since_last_event()
    verdict = _approved(session, protected_verdict(session, changed, "during this call"))
    faults = [call.fault] if call and call.fault else []
    if verdict.exit_code or faults:
        session.turn.add(TurnStep(time=time.time(), protected=changed if verdict.exit_code else {}, unchecked=faults))
    return verdict + Verdict((unseen_effect(),))


def _ran_unannounced(session: Session) -> bool:
    """A call that failed may have been refused, and a second registration of the hook repeats every event."""
    event = session.event
    return not event.name.endswith("Failure") and all(step.call_id != event.call_id for step in session.turn.steps)
