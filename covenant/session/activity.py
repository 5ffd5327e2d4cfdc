"""Whether an agent can be at work in a project: its calls in flight, and the jobs that it has left running."""

from __future__ import annotations

import time

from covenant.core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.git.project import Project

# A call that the user denies, or that dies with its host, sends no closing event. These bound the wait for one.
_CALL_SECONDS = 15 * 60
_JOB_SECONDS = 12 * 3600


def call_file(project: Project, session: str, call_id: str) -> str:
    """Where a call in flight keeps its snapshot."""
    return f"{project.state}/calls/{files.digest(session)[:12]}-{files.digest(call_id)[:12]}"


def job_snapshot_file(project: Project, session: str) -> str:
    return f"{project.state}/turns/{files.digest(session)[:12]}-job"


def job_file(project: Project, session: str, *, host_knows: bool) -> str:
    """Marks a background job. The host says when those that it started have ended; nobody can for a shell's."""
    return f"{project.state}/jobs/{files.digest(session)[:12]}-{'host' if host_knows else 'shell'}"


def _started(project: Project, kind: str) -> dict[str, float]:
    paths = [f"{project.state}/{kind}/{name}" for name in files.names_in(f"{project.state}/{kind}")]
    return {path: files.modified_at(path) for path in paths}


def agent_was_active(project: Project, moment: float) -> bool:
    calls, jobs = _started(project, "calls"), _started(project, "jobs")
    in_call = any(moment - start <= _CALL_SECONDS for start in calls.values())
    return in_call or any(moment - start <= _JOB_SECONDS for start in jobs.values())


def sweep(project: Project, ended_session: str | None = None) -> None:
    """Delete the snapshots of a session whose turn has ended, and whatever has been abandoned."""
    own = f"{project.state}/calls/{files.digest(ended_session)[:12]}-" if ended_session is not None else None
    for kind in ("calls", "jobs", "turns", "notes"):
        for path, start in _started(project, kind).items():
            if time.time() - start > _JOB_SECONDS or (own and path.startswith(own)):
                files.remove(path)
    files.prune(f"{project.state}/calls", 64)
    files.prune(f"{project.state}/notes", 256)
