"""Before a tool call: judge what it would do, and remember the state that it starts from."""

from __future__ import annotations

import os

from covenant.core import files
from covenant.core.marks import differing_words
from covenant.core.observation import UNKNOWN, NoText
from covenant.core.verdict import WITNESSED, Stage, Verdict
from covenant.git import nested
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.session.baseline import Baseline
from covenant.session.calls import CallObservation
from covenant.session.images import take_image, text_digest
from covenant.session.turn import finding_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.gates.session import Session
    from covenant.git.status import Survey
    from covenant.hosts.replies import Reply
    from covenant.shell.effects import Effects

_HUMAN_ONLY = ("protected-path", "config-missing", "config-invalid")


def before_call(session: Session, effects: Effects | None, survey: Survey | None) -> Reply:
    """`effects` are those of a shell call, and `survey` is of the repository around its working folder."""
    call = _observe(session, effects)
    if session.is_probe:
        return session.answer(_judge(session, call))
    baseline = Baseline(session.workspace, session.protection)
    verdict = _judge_with_witness(session, call)
    if changed := baseline.unexplained():
        from covenant.gates.after import changed_protected

        session.record(Verdict(changed_protected(session, changed, "between calls")), aside=True)
    session.tree = call.project
    if not verdict.exit_code:
        witnessed = any(finding.code in _HUMAN_ONLY for finding in verdict.findings(WITNESSED))
        baseline.excuse(call.written if witnessed else [])
        _add_to_turn(session, call, verdict)
        snapshots = _snapshots(session, call, baseline, survey) if call.may_write_more else []
        if snapshots or session.event.background or call.leaves_job:
            _keep_call(session, call, snapshots, witnessed)
    baseline.save()
    return session.answer(verdict)


def _observe(session: Session, effects: Effects | None) -> CallObservation:
    event, edits = session.event, []
    if event.action == "edit":
        from covenant.hosts.edits import predict

        edits = predict(event)
    call = CallObservation(session.workspace, session.protection, edits[0].path if edits else event.cwd)
    for edit in edits:
        call.add_edit(edit.path, *((edit.pre, edit.post) if edit.known else (UNKNOWN, UNKNOWN)), whole=edit.whole)
    if effects:
        call.add_command(event.command or "", effects)
    elif event.action in ("foreign-shell", "mcp"):
        call.command = event.command
        call.add_mentions("self-mod" if event.action == "mcp" else "shell-mod", event.mentions, event.tool)
    call.actor, call.made_this_turn = event.actor, session.turn.creations(call.project, "HEAD")
    if any(each.rule.reads_history for each in session.rulebook.rules) and session.history:
        call.history, call.read_sidecar = session.history, session.history.sidecar
    call.always_protected = session.workspace.guards(session.log, event.transcript_path) if call.targets else []
    return call


def _judge(session: Session, call: CallObservation) -> Verdict:
    if session.force.error:
        return Verdict.failed(session.force.error)
    written = [path for target in call.targets for path in target.paths]
    below = nested.policies_on_disk(session.project, nested.folders_above(written))
    if below:
        return decide(judge(session.project.rulebook([*session.force.policies, *below], Stage.BEFORE), call))
    return decide(judge(session.rulebook, call, session.protection))


def _judge_with_witness(session: Session, call: CallObservation) -> Verdict:
    """The transcript lags the hook, so evidence that is missing is looked for once more."""
    verdict = _judge(session, call)
    verdict = session.open_if_witnessed(verdict)
    if (verdict.lacks_evidence or (verdict.exit_code and session.token_works)) and session.history:
        session.history.catch_up(session.event.call_id)
        verdict = _judge(session, call) if verdict.lacks_evidence else verdict
        verdict = session.open_if_witnessed(verdict)
    return verdict


def _add_to_turn(session: Session, call: CallObservation, verdict: Verdict) -> None:
    root, opened = call.project.root, [finding_key(finding) for finding in verdict.findings(WITNESSED)]
    # What a snapshot covers joins the turn afterwards, as it really came out.
    edits = (
        [] if call.may_write_more else [change for change in call.changes if f"{root}/{change.path}" in call.results]
    )
    words = {f"{root}/{change.path}": differing_words(change) for change in edits}
    session.turn.add(root, images={path: take_image(path) for path in words}, words=words, opened=opened)
    known = {path: text for path, text in call.results.items() if not isinstance(text, NoText)}
    digests = {path: "" if text is None else text_digest(text) for path, text in known.items()}
    session.turn.note_judged(digests, in_advance=True)


def _snapshots(
    session: Session, call: CallObservation, baseline: Baseline, survey: Survey | None
) -> list[dict[str, Any]]:
    """Of the work tree that the call runs in, and of any other that it writes to or names."""
    from covenant.session.snapshot import Surveyor

    workspace, words = session.workspace, call.command or ""
    named = [root for root in workspace.roots if workspace.name_of(root) in words and os.path.isdir(root)]
    roots = dict.fromkeys([call.project.root, *map(workspace.root_of, call.results), *named])
    surveyor = Surveyor(workspace, session.protection, session.log)
    return [surveyor.take(root, baseline.state, list(call.results), survey) for root in roots]


def _keep_call(session: Session, call: CallObservation, snapshots: list[dict[str, Any]], witnessed: bool) -> None:
    from covenant.session.activity import call_file, note_job

    event = session.event
    for starter in ["host"] * event.background + ["shell"] * call.leaves_job:
        note_job(session.project, event.session_id, starter)
    if snapshots:
        kept: dict[str, Any] = {"id": event.call_id, "transcript": event.transcript_path if event.has_history else None}
        kept |= {"snapshots": snapshots, "roots": session.workspace.roots}
        kept |= {"witnessed": witnessed, "background": event.background or call.leaves_job}
        files.save_state(call_file(session.project, event), kept)
