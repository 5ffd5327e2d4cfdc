"""After a call: judge what really happened. Nothing is ever undone."""

from __future__ import annotations

from msgspec.structs import replace

from covenant.core import files
from covenant.core.errors import Failure, Interruption
from covenant.core.verdict import UNATTRIBUTED, WITNESSED, Finding, Passes, Ruling, Stage, Verdict
from covenant.judge.approval import approve, decide
from covenant.judge.judge import judge
from covenant.judge.protection import WHY_PROTECTED
from covenant.judge.rulebook import Rulebook
from covenant.session import activity, watch
from covenant.session.aftermath import Aftermath
from covenant.session.baseline import Baseline
from covenant.session.calls import unseen_effect
from covenant.session.images import take_image
from covenant.session.snapshot import Surveyor, of_new_work_tree
from covenant.session.turn import finding_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from covenant.gates.session import Session
    from covenant.hosts.replies import Reply


def changed_protected(session: Session, paths: Iterable[str], when: str) -> tuple[Ruling, ...]:
    findings: dict[str, list[Finding]] = {}
    for path in map(session.workspace.spell, dict.fromkeys(paths)):
        entry = session.protection.covering(path)
        subject, defined_at = (entry.name, entry.defined_at) if entry else (path, "")
        message = f"this protected file changed {when}"
        finding = Finding("baseline", "protected-path", message, path, event=UNATTRIBUTED, why=WHY_PROTECTED)
        findings.setdefault(subject, []).append(replace(finding, defined_at=defined_at))
    return tuple(Ruling("baseline", subject, tuple(each)) for subject, each in findings.items())


def without(verdict: Verdict, mistaken: Callable[[Finding], bool]) -> Verdict:
    kept = [(each, tuple(f for f in each.findings if not mistaken(f))) for each in verdict.rulings]
    rulings = tuple(replace(each, findings=left) for each, left in kept if left or not each.findings)
    passed = Passes.of(((each.label,), each.subject) for each, left in kept if each.findings and not left)
    return replace(verdict, rulings=rulings) + Verdict(passed=passed)


def after_call(session: Session, call: dict[str, Any] | None, since: float, advice: str) -> Reply:
    """`call` is what was kept before it ran, at the time `since`."""
    baseline = Baseline(session.workspace, session.protection)
    if call is None:
        verdict = _judge_by_baseline(session, baseline)
    else:
        verdict = Verdict()
        new_roots = filter(session.workspace.is_checked_out, sorted(set(session.workspace.roots) - set(call["roots"])))
        snapshots = call["snapshots"] + [of_new_work_tree(root, call["snapshots"][0]) for root in new_roots]
        for snapshot in filter(session.workspace.still_has, snapshots):
            verdict += _judge_tree(session, snapshot, since, witnessed=call["witnessed"])
        if call["background"]:
            _watch_job(session, call["snapshots"][0]["root"], baseline)
    baseline.save()
    return session.answer(verdict, advice=advice + session.unchecked, notice=session.unchecked)


def _judge_by_baseline(session: Session, baseline: Baseline) -> Verdict:
    """With no snapshot, this is all that is left to go by."""
    verdict = Verdict((*changed_protected(session, baseline.unexplained(), "during this call"), unseen_effect()))
    verdict = session.open_if_witnessed(verdict)
    if not session.project.can_keep_state:
        session.could_not_check(f"{session.project.state} cannot be written")
    elif not baseline.existed:
        session.could_not_check(f"its state in {session.project.state} is gone")
    return verdict


def _judge_tree(session: Session, snapshot: dict[str, Any], since: float, *, witnessed: bool) -> Verdict:
    command, judged = session.event.command or "", session.turn.judged_since(since)
    difference = Surveyor(session.workspace, session.protection, session.log).compare(snapshot, since, command)
    session.tree, session.base = difference.project, snapshot["head"]
    # A file that was only put back is no finding, but the turn has touched it.
    images = difference.unexplained_images() if difference.head_moved else difference.images
    stash = snapshot["stashes"][-1:] if "stash" in command else []
    with Aftermath(difference.project, Stage.AFTER, images) as seen:
        words, seen.made_this_turn = seen.differing_words(), session.turn.creations(session.tree, snapshot["head"])
        parallel = {path for path, digest in seen.digests.items() if (path, digest) in judged}
        seen.leave_out(parallel | difference.explained | difference.conflicted)
        verdict = judge_result(session, session.project.rulebook(session.force.policies, Stage.AFTER), seen)
        verdict = without(verdict, seen.merged_in(dict.fromkeys(images, difference.merged + stash)))
    protected = difference.protected_digests(judged)
    verdict += Verdict(changed_protected(session, protected, "during this call"))
    if witnessed:
        verdict = approve(verdict, "the witness that opened this call")
        session.force.accept()
    verdict = session.open_if_witnessed(verdict)
    session.turn.add(
        root=difference.project.root,
        images={path: images[path] for path in seen.digests},
        words=words,
        merged=difference.merged,
        base=snapshot["head"] if difference.head_moved and session.tree.root == session.project.root else None,
        stash=stash,
        stashed=difference.stashed,
        protected={path: difference.protected[path] for path in protected} if verdict.exit_code else {},
        blamed=[finding_key(finding) for finding in verdict.refusals()],
        opened=[finding_key(finding) for finding in verdict.findings(WITNESSED)],
    )
    if difference.set_aside and not witnessed:
        _watch_until_stop(session, difference.project.root, difference.set_aside)
    session.turn.note_judged(seen.digests | protected, in_advance=False)
    return verdict


def _watch_until_stop(session: Session, root: str, paths: list[str]) -> None:
    """A later call could merge what this one has committed out of sight, and that commit would pass for another's."""
    protected = [path for path in paths if session.protection.covering(session.workspace.spell(path))]
    state = watch.scan(protected, {})
    fingerprints = {path: watch.fingerprint(state, path) for path in protected}
    session.turn.add(root, images={path: take_image(path) for path in paths}, protected=fingerprints)


def judge_result(session: Session, rulebook: Rulebook, seen: Aftermath) -> Verdict:
    """A rule that cannot be judged must not hide what else has happened."""
    try:
        if session.runaway:
            raise session.runaway
        return decide(judge(rulebook, seen))
    except (Failure, Interruption) as error:
        session.could_not_check(str(error.failure if isinstance(error, Interruption) else error))
        return Verdict()


def _watch_job(session: Session, root: str, baseline: Baseline) -> None:
    """A job goes on writing after its call has returned. The end of the turn looks again, from here."""
    activity.extend_shell_job(session.project, session.event.session_id)
    path = activity.job_snapshot_file(session.project, session.event.session_id)
    if not files.modified_at(path):
        snapshot = Surveyor(session.workspace, session.protection, session.log).take(root, baseline.state)
        files.save_state(path, snapshot)
