"""After a call and at the end of a turn: judge what really happened. Nothing is ever undone."""

from __future__ import annotations

from covenant.core import files
from covenant.core.verdict import UNATTRIBUTED, WITNESSED, Finding, Ruling, Verdict
from covenant.gates.judging import judge_safely
from covenant.judge.assembly import Assembly
from covenant.judge.protection import WHY_PROTECTED
from covenant.session import activity, watch
from covenant.session.aftermath import Aftermath
from covenant.session.baseline import Baseline
from covenant.session.snapshot import Surveyor
from covenant.session.turn import finding_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from covenant.gates.session import Session
    from covenant.hosts.replies import Reply
    from covenant.session.snapshot import Difference
    from covenant.session.turn import Ledger


def changed_protected(session: Session, paths: Iterable[str], when: str) -> list[Ruling]:
    rulings: dict[str, Ruling] = {}
    for path in map(session.workspace.spell, paths):
        entry = session.protection.covering(path)
        subject, defined_at = (entry.name, entry.data["defined_at"]) if entry else (path, "")
        finding = Finding("baseline", "protected-path", f"this protected file changed {when}", event=UNATTRIBUTED)
        finding.path, finding.defined_at, finding.why = path, defined_at, WHY_PROTECTED
        rulings.setdefault(subject, Ruling("baseline", subject, [])).findings.append(finding)
    return list(rulings.values())


def after_call(session: Session, snapshot: dict[str, Any] | None, since: float, advice: str) -> Reply:
    baseline, notice = Baseline(session.workspace, session.protection), ""
    if snapshot is None:  # All that is left to go by is the baseline, which was taken before the call.
        verdict = Verdict(changed_protected(session, baseline.unexplained(), "during this call"))
        verdict.rulings.append(Ruling("shell-unjudgeable", "-", [], "no-observation"))
        session.open_if_witnessed(verdict)
        if not baseline.existed:
            notice = f"pdks could not check what this call changed: its state in {session.project.state} is gone."
    else:
        verdict = _judge_call(session, snapshot, since)
        if snapshot["background"]:
            _watch_job(session, snapshot["root"], baseline)
    baseline.save()
    return session.answer(verdict, advice=advice + notice, notice=notice)


def _judge_call(session: Session, snapshot: dict[str, Any], since: float) -> Verdict:
    difference = Surveyor(session.workspace, session.protection, session.log).compare(snapshot, since)
    session.tree, session.base = difference.project, snapshot["head"]
    if difference.head_moved:
        images = {path: image for path, image in difference.images.items() if path not in difference.explained}
    else:  # A file that was put back is no finding, but the turn has touched it.
        images = difference.images
    stash = [snapshot["stash"]] if snapshot["stash"] and "stash" in (session.event.command or "") else []
    judged = session.turn.judged_since(since)
    seen = Aftermath(difference.project, "after", images)
    try:
        parallel = {path for path, digest in seen.digests.items() if (path, digest) in judged}
        seen.leave_out(parallel | difference.explained | difference.conflicted)
        verdict = judge_safely(Assembly(session.force.policies, "after"), seen)
        seen.forgive_merged_lines(verdict, dict.fromkeys(images, difference.merged + stash))
    finally:
        seen.close()
    protected = _not_judged(difference, judged)
    verdict.rulings += changed_protected(session, protected, "during this call")
    if snapshot["witnessed"]:
        verdict.open("the witness that opened this call")
        session.force.accept()
    session.open_if_witnessed(verdict)
    session.turn.add(
        forget=sorted(difference.explained) if difference.head_moved else [],
        images={path: images[path] for path in seen.digests},
        merged=difference.merged,
        base=difference.project is session.project and difference.head_moved and snapshot["head"],
        stash=stash,
        protected=protected if verdict.exit_code else {},
        opened=[finding_key(finding) for finding in verdict.findings(WITNESSED)],
    )
    session.turn.note_judged(seen.digests | _digests(protected), in_advance=False)
    return verdict


def _digests(paths: Iterable[str]) -> dict[str, str]:
    from covenant.session.images import take_image

    return {path: image["digest"] if (image := take_image(path)) else "" for path in paths}


def _not_judged(difference: Difference, judged: set[tuple[str, str]]) -> dict[str, str]:
    digests = _digests(difference.protected)
    return {path: was for path, was in difference.protected.items() if (path, digests[path]) not in judged}


def _watch_job(session: Session, root: str, baseline: Baseline) -> None:
    """A job goes on writing after its call has returned. The end of the turn looks again, from here."""
    path = activity.job_snapshot_file(session.project, session.event.session_id)
    if not files.modified_at(path):
        snapshot = Surveyor(session.workspace, session.protection, session.log).begin(root)(baseline.state)
        files.save_state(path, snapshot)


def _collect_job(session: Session) -> None:
    path = activity.job_snapshot_file(session.project, session.event.session_id)
    snapshot, since = files.load_state(path), files.modified_at(path)
    files.remove(path)
    if snapshot:
        difference = Surveyor(session.workspace, session.protection, session.log).compare(snapshot, since)
        images = {path: image for path, image in difference.images.items() if path not in difference.explained}
        protected = _not_judged(difference, session.turn.judged_since(since))
        session.turn.add(images=images, merged=difference.merged, protected=protected)


def end_of_turn(session: Session) -> Reply:
    """The turn is held at most once. What is still open after that is for the human."""
    from covenant.hosts.replies import reply
    from covenant.report.agent import left_open

    event = session.event
    _collect_job(session)
    ledger = session.turn.read()
    session.base = ledger.base
    verdict = _judge_turn(session, ledger)
    session.open_if_witnessed(verdict)
    activity.sweep(session.project, event.session_id)
    if event.background_running is False:
        files.remove(activity.job_file(session.project, event.session_id, host_knows=True))
    notice = left_open(verdict)
    if verdict.exit_code and not (event.stop_repeated or ledger.held):
        session.turn.add(held=True)
        return session.answer(verdict, notice=notice)
    session.turn.end()
    session.record(verdict)
    broken = f"pdks: {session.force.error}\n" if session.force.error else ""
    return reply(event, notice=broken + notice)


def _judge_turn(session: Session, ledger: Ledger) -> Verdict:
    now = watch.scan(ledger.protected, {})
    still_changed = [path for path, was in ledger.protected.items() if watch.fingerprint(now, path) != was]
    verdict = Verdict(changed_protected(session, still_changed, "during this turn"))
    assembly = Assembly(session.force.policies, "turn")
    judged_before = {each.rule.label for each in assembly.registrations if "after" in each.rule.levels}
    for root in dict.fromkeys(map(session.workspace.root_of, ledger.images)):
        images = {path: image for path, image in ledger.images.items() if session.workspace.root_of(path) == root}
        seen = Aftermath(session.workspace.project_at(root), "turn", images)
        try:
            part = judge_safely(assembly, seen)
            seen.forgive_merged_lines(part, ledger.merged)
            seen.spare_ignored_files(part, assembly)
        finally:
            seen.close()
        verdict.rulings += part.rulings
        for labels, subject in part.passed.groups:
            verdict.passed.add(tuple(label for label in labels if label not in judged_before), subject)
    for finding in verdict.refusals():
        if finding_key(finding) in ledger.opened:
            finding.open("a witness earlier in this turn")
    return verdict
