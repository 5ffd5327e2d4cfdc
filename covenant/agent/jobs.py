"""Whether an agent can be at work in a project: its calls in flight, and the jobs that it has left running."""

import os
import subprocess
import time

from msgspec import Struct

from covenant.agent.call_text import CallText
from covenant.agent.history import Refs
from covenant.agent.snapshots import Snapshot, empty_stores, locked
from covenant.agent.transcript import was_denied
from covenant.agent.watched import Fingerprint, Fingerprints
from covenant.core import caller, files
from covenant.core.files import short_name
from covenant.core.scratch import remove_leftovers
from covenant.git.project import Project
from covenant.hosts.events import HookEvent

# A call that dies with its host sends no closing event, and no host says when a shell's job ends. These bound the wait.
_CALL_SECONDS = 15 * 60
_JOB_SECONDS = 12 * 3600
_CLOCK_SLACK_SECONDS = 2


class Moment(Struct, frozen=True):
    """A work tree at one time."""

    snapshot: Snapshot
    refs: Refs
    fingerprints: Fingerprints


class OpenCall(Struct):
    """A call that may write more than can be foreseen, from its start until it has been checked."""

    id: str
    text: CallText
    transcript: str | None
    time: float
    roots: list[str]  # Every work tree that there was.
    before: dict[str, Moment] = {}  # By root.
    after: dict[str, Moment] = {}
    has_run: bool = False
    leaves_job: bool = False
    may_restore: dict[str, list[Fingerprint]] = {}
    fault: str = ""  # Why a snapshot is missing.


def call_file(project: Project, event: HookEvent) -> str:
    if event.is_unclosed:
        return f"{_unclosed_prefix(project, event)}{short_name(event.call_id)}"
    kind = "subagent" if event.agent_id else "main"
    return f"{project.state}/calls/{short_name(event.session_id)}-{kind}-{short_name(event.call_id)}"


def _unclosed_prefix(project: Project, event: HookEvent) -> str:
    return f"{project.state}/calls/{short_name(event.session_id)}-unclosed-{short_name(event.agent_id or 'main')}-"


def _open_calls(project: Project, prefix: str) -> dict[str, OpenCall]:
    calls = {path: files.load_state(path, OpenCall) for path in _started(project, "calls") if path.startswith(prefix)}
    return {path: call for path, call in calls.items() if call}


def unclosed_calls(project: Project, event: HookEvent) -> dict[str, OpenCall]:
    """This agent's calls, by file, whose end no event announces and which have not been ended yet."""
    calls = _open_calls(project, _unclosed_prefix(project, event))
    return {path: call for path, call in calls.items() if not call.after}


def note_that_call_ran(path: str) -> OpenCall | None:
    """If its check then runs out of time, the end of the turn knows whose changes those are."""
    call = files.load_state(path, OpenCall)
    if call and not call.has_run:
        call.has_run = True
        files.save_state(path, call)
    return call


def unchecked_calls(project: Project, event: HookEvent) -> dict[str, OpenCall]:
    """The session's calls that are over when its turn is, by file. A subagent's may go on in the background."""
    session, calls = f"{project.state}/calls/{short_name(event.session_id)}", {}
    for path, call in _open_calls(project, session).items():
        if _was_denied(call):
            files.remove(path)
        elif call.has_run or (path.startswith(f"{session}-main-") and not event.background_running):
            calls[path] = call
    return calls


def _job_file(project: Project, session: str, starter: str) -> str:
    return f"{project.state}/jobs/{short_name(session)}-{starter}"


def note_job(project: Project, session: str, starter: str) -> None:
    """`starter` is "host" or "shell". The record is the span of time in which the job's processes were started."""
    path, now = _job_file(project, session, starter), time.time()
    first, _ = files.load_state(path, tuple[float, float]) or (now, now)
    files.save_state(path, (first, now))


def has_job(project: Project, session: str) -> bool:
    return any(os.path.exists(_job_file(project, session, starter)) for starter in ("host", "shell"))


def forget_host_jobs(project: Project, session: str) -> None:
    files.remove(_job_file(project, session, "host"))


def _started(project: Project, kind: str) -> dict[str, float]:
    paths = [f"{project.state}/{kind}/{name}" for name in files.names_in(f"{project.state}/{kind}")]
    return {path: files.modified_at(path) for path in paths}


def had_job(project: Project, moment: float) -> bool:
    return any(moment - start <= _JOB_SECONDS for start in _started(project, "jobs").values())


def had_call(project: Project, moment: float) -> bool:
    recent = [path for path, start in _started(project, "calls").items() if moment - start <= _CALL_SECONDS]
    calls = [files.load_state(path, OpenCall) for path in recent]
    return not all(call and (call.after or _was_denied(call)) for call in calls)


def _was_denied(call: OpenCall) -> bool:
    """A call that the user or another hook refuses sends no closing event, but the transcript shows it."""
    return bool(call.transcript and not call.has_run and was_denied(call.transcript, call.id))


def sweep(project: Project) -> None:
    """Forget what has been abandoned, and the copies of files that no call or turn needs any more."""
    for kind in ("calls", "jobs", "turns", "notes", "undo"):
        for path, start in _started(project, kind).items():
            if time.time() - start > _JOB_SECONDS or (path.endswith("-shell") and _has_ended(path)):
                files.remove(path)
    files.prune(f"{project.state}/calls", 64)
    files.prune(f"{project.state}/notes", 256)
    if project.can_keep_state:
        with locked(project):
            turns = _started(project, "turns")
            if not _started(project, "calls") and all(path.endswith("-ended") for path in turns):
                files.remove(f"{project.state}/turns")
                empty_stores(project)
    remove_leftovers(project.state_home)


def _has_ended(job_file: str) -> bool:
    """Whether no process on the machine dates from the job's span of time."""
    span = files.load_state(job_file, tuple[float, float])
    if span is None:
        return False
    try:
        ages = subprocess.check_output(["ps", "-A", "-o", "etime="], text=True, env=caller.program_environment())
        starts = [time.time() - _seconds(age) for age in ages.split()]
    except (OSError, ValueError, subprocess.CalledProcessError):
        return False
    return not any(span[0] - _CLOCK_SLACK_SECONDS <= start <= span[1] + _CLOCK_SLACK_SECONDS for start in starts)


def _seconds(age: str) -> int:
    """From ps's [[DAYS-]HOURS:]MINUTES:SECONDS."""
    parts = reversed(age.replace("-", ":").split(":"))
    return sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
