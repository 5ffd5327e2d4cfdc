"""Before a tool call: judge what it would do, and remember the state that it starts from."""

from __future__ import annotations

from covenant.core import files
from covenant.core.observation import UNKNOWN, NoText
from covenant.core.verdict import WITNESSED, Verdict
from covenant.gates.judging import judge_safely
from covenant.session.baseline import Baseline
from covenant.session.calls import CallObservation
from covenant.session.images import take_image, text_digest
from covenant.session.turn import finding_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from covenant.gates.session import Session
    from covenant.hosts.replies import Reply
    from covenant.session.watch import State

_HUMAN_ONLY = ("protected-path", "config-missing", "config-invalid")


def before_call(session: Session) -> Reply:
    if session.is_probe:
        return session.answer(_judge(session, _observe(session)))
    call = _observe(session)
    finish_snapshot = _begin_snapshot(session, call) if call.may_write_more else None  # Git works while we judge.
    baseline = Baseline(session.workspace, session.protection)
    verdict = _judge_with_witness(session, call)
    if changed := baseline.unexplained():
        from covenant.gates.outcome import changed_protected

        session.record(Verdict(changed_protected(session, changed, "between calls")), aside=True)
    session.tree = call.project
    if not verdict.exit_code:
        witnessed = any(finding.code in _HUMAN_ONLY for finding in verdict.findings(WITNESSED))
        baseline.excuse(call.written if witnessed else [])
        _add_to_turn(session, call, verdict)
        if finish_snapshot:
            _keep_snapshot(session, call, finish_snapshot(baseline.state) | {"witnessed": witnessed})
    baseline.save()
    return session.answer(verdict)


def _observe(session: Session) -> CallObservation:
    event, edits = session.event, []
    if event.action == "edit":
        from covenant.hosts.edits import predict

        edits = predict(event)
    call = CallObservation(session.workspace, session.protection, edits[0].path if edits else event.cwd)
    for edit in edits:
        call.add_edit(edit.path, *((edit.pre, edit.post) if edit.known else (UNKNOWN, UNKNOWN)), whole=edit.whole)
    if event.action == "shell":
        call.add_command(event.command or "", event.cwd)
    elif event.action in ("foreign-shell", "mcp"):
        call.command = event.command
        call.add_mentions("self-mod" if event.action == "mcp" else "shell-mod", event.mentions, event.tool)
    call.actor = event.actor
    if any(each.rule.reads_history for each in session.assembly.registrations) and session.history:
        call.history, call.read_sidecar = session.history, session.history.sidecar
    call.guards = session.workspace.guards(session.log, event.transcript_path) if call.targets else []
    return call


def _judge(session: Session, call: CallObservation) -> Verdict:
    if session.force.error:
        return Verdict.failed(session.force.error)
    verdict = judge_safely(session.assembly, call)
    if verdict.findings():
        call.spare_ignored_files(verdict, session.assembly)
    return verdict


def _judge_with_witness(session: Session, call: CallObservation) -> Verdict:
    """The transcript lags the hook, so evidence that is missing is looked for once more."""
    verdict = _judge(session, call)
    session.open_if_witnessed(verdict)
    if (verdict.lacks_evidence or (verdict.exit_code and session.token_works)) and session.history:
        session.history.catch_up(session.event.call_id)
        verdict = _judge(session, call) if verdict.lacks_evidence else verdict
        session.open_if_witnessed(verdict)
    return verdict


def _add_to_turn(session: Session, call: CallObservation, verdict: Verdict) -> None:
    images = {path: take_image(path) for path in call.results} if session.event.action == "edit" else {}
    session.turn.add(images=images, opened=[finding_key(finding) for finding in verdict.findings(WITNESSED)])
    known = {path: text for path, text in call.results.items() if not isinstance(text, NoText)}
    digests = {path: "" if text is None else text_digest(text) for path, text in known.items()}
    session.turn.note_judged(digests, in_advance=True)


def _begin_snapshot(session: Session, call: CallObservation) -> Callable[[State], dict[str, Any]]:
    from covenant.session.snapshot import Surveyor

    return Surveyor(session.workspace, session.protection, session.log).begin(call.project.root)


def _keep_snapshot(session: Session, call: CallObservation, snapshot: dict[str, Any]) -> None:
    from covenant.session.activity import call_file, job_file

    event = session.event
    snapshot["background"] = event.background or call.leaves_job
    files.save_state(call_file(session.project, event.session_id, event.call_id), snapshot)
    if event.background:
        files.save_state(job_file(session.project, event.session_id, host_knows=True), True)
    if call.leaves_job:
        files.save_state(job_file(session.project, event.session_id, host_knows=False), True)
