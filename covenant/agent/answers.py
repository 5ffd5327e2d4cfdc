"""The last two steps of an event: recording its verdict, and wording it for the host."""

import os
import time

from msgspec.structs import replace

from covenant.agent.session import Session, note_file
from covenant.core import files
from covenant.core.verdict import Event, Passes, Ruling, Verdict
from covenant.git.project import Project
from covenant.hosts.events import HookEvent
from covenant.hosts.model import EventKind
from covenant.hosts.replies import Reply, ask, reply
from covenant.report import agent, telemetry

_ECHO_SECONDS = 10


def answer(session: Session, verdict: Verdict, *, advice: str = "", notice: str = "") -> Reply:
    """`advice` is for the model, and `notice` for the human."""
    event = session.event
    if verdict.exit_code:
        message = agent.refusal(
            verdict, event.kind, ways=session.approvals.ways(verdict), contested=session.policy.is_contested
        )
        record(session, verdict, message.shown)
        return reply(event, refusal=advice + message.text, notice=notice)
    if event.kind == EventKind.BEFORE and verdict.findings(Event.ASKED):
        message = agent.question(verdict)
        record(session, verdict, message.shown)
        return ask(event, message.text)
    if not verdict.findings(Event.ADVISED):
        record(session, verdict)
        return reply(event, advice=advice, notice=notice)
    message = agent.advice(verdict)
    if not record(session, verdict, message.shown):
        return reply(event, advice=advice, notice=notice)
    if event.kind == EventKind.BEFORE and not (event.advises_before or session.is_probe):
        files.save_state(note_file(session.project, "advice", event.session_id, event.call_id), advice + message.text)
        return reply(event)
    return reply(event, advice=advice + message.text, notice=notice)


def take_advice(project: Project, event: HookEvent) -> str:
    """Advice from before the call, for a host that passes it on only afterwards."""
    if event.advises_before:
        return ""
    path = note_file(project, "advice", event.session_id, event.call_id)
    advice = files.load_state(path, str)
    files.remove(path)
    return advice or ""


def record(session: Session, verdict: Verdict, shown: dict[str, int] | None = None) -> bool:
    """False if another registration of the hook has just recorded this same event."""
    if session.is_probe or not (verdict.rulings or verdict.passed.groups):
        return True
    if _is_echo(session.project, session.event):
        return False
    _write(session, verdict, f"{session.event.host} {session.event.kind}", shown or {})
    return True


def record_aside(session: Session, verdict: Verdict) -> None:
    """What was noticed in passing, and is no answer to the event."""
    if verdict.rulings:
        _write(session, verdict, "baseline", {})


def _write(session: Session, verdict: Verdict, surface: str, shown: dict[str, int]) -> None:
    """A decision for each work tree that has findings."""
    by_root: dict[str, list[Ruling]] = {}
    for ruling in verdict.rulings:
        for root in dict.fromkeys(finding.root for finding in ruling.findings) or [""]:
            findings = tuple(finding for finding in ruling.findings if finding.root == root)
            by_root.setdefault(root or session.project.root, []).append(replace(ruling, findings=findings))
    digest = next((policy.digest for policy in session.policy.policies), None)
    passed = verdict.passed
    for root, rulings in (by_root or {session.project.root: []}).items():
        part = Verdict(tuple(rulings), passed)
        base = next((finding.base for finding in part.findings() if finding.base), None)
        if part.findings() and base is None:
            base = _head(session.work_trees.project_at(root))
        telemetry.record(session.log, part, telemetry.RunContext(surface, root, base, digest, shown))
        passed, shown = Passes(), {}


def _head(project: Project) -> str | None:
    """Only for the record. Git is asked again once a file has changed that a move of HEAD rewrites."""
    git, cache = project.repository, f"{project.state}/head"
    if git is None:
        return None
    logs = [files.signature(f"{git.git_dir}/{name}") for name in ("logs/HEAD", "reftable/tables.list")]
    key = [*logs, files.signature(f"{git.git_dir}/HEAD"), files.signature(f"{git.common_dir}/refs/heads")]
    cached = files.load_state(cache, tuple[list[str | None], str | None])
    if cached and cached[0] == key and any(logs):
        return cached[1]
    head = git.commit("HEAD")
    files.save_state(cache, (key, head))
    return head


def _is_echo(project: Project, event: HookEvent) -> bool:
    """Only Claude Code never runs two registrations."""
    if event.host == "claude-code":
        return False
    marker, route = note_file(project, event.kind, event.session_id, event.fingerprint), files.digest(event.route)
    try:
        if time.time() - files.modified_at(marker) > _ECHO_SECONDS:
            files.remove(marker)
        os.makedirs(os.path.dirname(marker), 0o700, exist_ok=True)
        os.symlink(route, marker)  # Atomic, so of two that run at once exactly one is first.
    except FileExistsError:
        return os.readlink(marker) != route
    except OSError:
        pass
    return False
