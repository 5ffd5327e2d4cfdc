"""At the end of a turn: judge its whole change, and hold it at most once."""

from __future__ import annotations

from covenant.core import files
from covenant.core.verdict import Passes, Stage, Verdict
from covenant.gates.after import changed_protected, judge_result, without
from covenant.hosts.replies import reply
from covenant.judge.approval import approve
from covenant.judge.rulebook import Rulebook
from covenant.report.agent import left_open
from covenant.session import activity, watch
from covenant.session.aftermath import Aftermath
from covenant.session.snapshot import Surveyor
from covenant.session.turn import finding_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.gates.session import Session
    from covenant.hosts.replies import Reply
    from covenant.session.turn import Ledger


def end_of_turn(session: Session) -> Reply:
    event = session.event
    _collect_job(session)
    ledger = session.turn.read()
    session.base = ledger.base
    verdict = _judge_turn(session, ledger)
    verdict = session.open_if_witnessed(verdict)
    activity.close_turn(session.project, event.session_id, event.background_running)
    notice, open_keys = session.unchecked + left_open(verdict), set(map(finding_key, verdict.refusals()))
    # A hold can outlive its turn if the human interrupts. Only a host that says when it repeats may hold again.
    may_hold = event.stop_repeated is False or (event.stop_repeated is None and not ledger.held)
    if may_hold and open_keys - ledger.held:
        session.turn.add(held=sorted(open_keys))
        return session.answer(verdict, notice=notice)
    session.turn.end()
    session.record(verdict)
    broken = f"pdks: {session.force.error}\n" if session.force.error else ""
    return reply(event, notice=broken + notice)


def _collect_job(session: Session) -> None:
    path = activity.job_snapshot_file(session.project, session.event.session_id)
    snapshot, since = files.load_state(path), files.modified_at(path)
    files.remove(path)
    if snapshot and session.workspace.still_has(snapshot):
        difference = Surveyor(session.workspace, session.protection, session.log).compare(snapshot, since)
        unjudged = difference.protected_digests(session.turn.judged_since(since))
        protected = {path: difference.protected[path] for path in unjudged}
        images = difference.unexplained_images()
        session.turn.add(root=snapshot["root"], images=images, merged=difference.merged, protected=protected)


def _judge_turn(session: Session, ledger: Ledger) -> Verdict:
    now = watch.scan(ledger.protected, {})
    still_changed = [path for path, was in ledger.protected.items() if watch.fingerprint(now, path) != was]
    force = session.force
    accepted = force.on_disk.files if force.on_disk and not force.is_contested else {}
    unaccepted = [path for path in still_changed if session.project.relative(path) not in accepted]
    verdict = Verdict(changed_protected(session, unaccepted, "during this turn"))
    rulebook = session.project.rulebook(force.policies, Stage.TURN)
    for root in session.workspace.roots:
        if images := ledger.images.get(root):
            with Aftermath(session.workspace.project_at(root), Stage.TURN, images) as seen:
                verdict += _judge_own_work(session, rulebook, seen, ledger)
    repeated = {each.rule.label for each in rulebook.rules if Stage.AFTER in each.rule.levels}
    passed = Passes.of(((label,), subject) for label, subject in verdict.passed if label not in repeated)
    verdict = Verdict(verdict.rulings, passed)
    return approve(verdict, "a witness earlier in this turn", lambda finding: finding_key(finding) in ledger.opened)


def _judge_own_work(session: Session, rulebook: Rulebook, seen: Aftermath, ledger: Ledger) -> Verdict:
    foreign, merged_in = seen.leave_out_others_work(ledger.words), seen.merged_in(ledger.merged)
    verdict = judge_result(session, rulebook, seen)
    return without(
        verdict,
        lambda each: finding_key(each) not in ledger.blamed and ((each.path, each.mark) in foreign or merged_in(each)),
    )
