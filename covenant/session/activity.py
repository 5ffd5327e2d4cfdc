"""Whether an agent can be at work in a project: its calls in flight, and the jobs that it has left running."""

from __future__ import annotations

import time

from covenant.core import files
from covenant.core.files import short_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.git.project import Project
    from covenant.hosts.events import HookEvent

# A call that dies with its host sends no closing event, and no host says when a shell's job ends. These bound the wait.
_CALL_SECONDS = 15 * 60
_JOB_SECONDS = 12 * 3600
_CLOCK_SLACK_SECONDS = 2


def call_file(project: Project, event: HookEvent) -> str:
    """Where a call in flight keeps its snapshots."""
    caller = "subagent" if event.agent_id else "main"
    return f"{project.state}/calls/{short_name(event.session_id)}-{caller}-{short_name(event.call_id)}"


def job_snapshot_file(project: Project, session: str) -> str:
    return f"{project.state}/turns/{short_name(session)}-job"


def _job_file(project: Project, session: str, starter: str) -> str:
    return f"{project.state}/jobs/{short_name(session)}-{starter}"


def note_job(project: Project, session: str, starter: str) -> None:
    """`starter` is "host" or "shell". The record is the span of time in which the job's processes were started."""
    path = _job_file(project, session, starter)
    files.save_state(path, [(files.load_state(path) or [time.time()])[0], time.time()])


def extend_shell_job(project: Project, session: str) -> None:
    if files.modified_at(_job_file(project, session, "shell")):
        note_job(project, session, "shell")


def _started(project: Project, kind: str) -> dict[str, float]:
    paths = [f"{project.state}/{kind}/{name}" for name in files.names_in(f"{project.state}/{kind}")]
    return {path: files.modified_at(path) for path in paths}


def agent_was_active(project: Project, moment: float) -> bool:
    calls = [path for path, start in _started(project, "calls").items() if moment - start <= _CALL_SECONDS]
    jobs = [start for start in _started(project, "jobs").values() if moment - start <= _JOB_SECONDS]
    return bool(jobs) or not all(map(_was_denied, calls))


def _was_denied(path: str) -> bool:
    """A call that the user or another hook refuses sends no closing event either, but the transcript shows it."""
    from covenant.session.transcript import was_denied

    call = files.load_state(path)
    return bool(call and call["transcript"] and was_denied(call["transcript"], call["id"]))


def close_turn(project: Project, session: str, background_running: bool | None) -> None:
    """The main agent's calls are over. Those of a subagent may go on in the background."""
    for path in _started(project, "calls"):
        if path.startswith(f"{project.state}/calls/{short_name(session)}-main-") and not background_running:
            files.remove(path)
    if background_running is False:
        files.remove(_job_file(project, session, "host"))
    sweep(project)


def sweep(project: Project) -> None:
    """Forget what has been abandoned, and the shell jobs of which no process can be left."""
    for kind in ("calls", "jobs", "turns", "notes"):
        for path, start in _started(project, kind).items():
            if time.time() - start > _JOB_SECONDS or (path.endswith("-shell") and _has_ended(files.load_state(path))):
                files.remove(path)
    files.prune(f"{project.state}/calls", 64)
    files.prune(f"{project.state}/notes", 256)


def _has_ended(span: list[float] | None) -> bool:
    """Whether no process on the machine dates from that span."""
    import subprocess

    if not span:
        return False
    try:
        listed = subprocess.run(["ps", "-A", "-o", "etime="], capture_output=True, text=True, check=True).stdout
        starts = [time.time() - _seconds(age) for age in listed.split()]
    except (OSError, ValueError, subprocess.CalledProcessError):
        return False
    return not any(span[0] - _CLOCK_SLACK_SECONDS <= start <= span[1] + _CLOCK_SLACK_SECONDS for start in starts)


def _seconds(age: str) -> int:
    """From ps's [[DAYS-]HOURS:]MINUTES:SECONDS."""
    parts = reversed(age.replace("-", ":").split(":"))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
