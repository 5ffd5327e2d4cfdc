"""Starting, finding and ending a project's resident. It runs for as long as it holds its lock file."""

import contextlib
import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path

from covenant.core.files import within
from covenant.policy.discovery import find_root
from covenant.resident import client, rights

_MODULE = "covenant.cli.resident"
_STOP_SECONDS = 5


def _lock_file(project: str) -> Path:
    return Path(client.desk_of(project), "lock")


def start() -> None:
    """For the project around the current folder, unless it has one. Waits for nothing, and fails in silence."""
    with contextlib.suppress(OSError):
        cwd = os.getcwd()
        project = client.project_around(cwd)
        if find_root(cwd, project) and not rights.has_git_settings(os.environ) and _prepare_folder(project):
            _start(project)


def _prepare_folder(project: str) -> bool:
    home = os.environ.get("HOME", "")
    if not os.path.isabs(home) or os.stat(home).st_uid != os.geteuid():
        return False
    if within(os.path.realpath(client.folder()), project):
        return False
    for folder in (client.folder(), client.desk_of(project)):
        os.makedirs(folder, 0o700, exist_ok=True)
    return rights.is_private(client.folder())


def _start(project: str) -> None:
    with _lock_file(project).open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        command = os.path.realpath(sys.argv[0])
        resident = subprocess.Popen(
            [sys.executable, "-P", "-m", _MODULE, command, project, str(lock.fileno())],
            env=rights.resident_variables(os.environ) | {"PYTHONPATH": os.pathsep.join(_import_path())},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
        lock.truncate(0)
        lock.write(os.fsencode(f"{resident.pid}\n{command}\n"))


def _import_path() -> list[str]:
    return [entry for entry in sys.path if os.path.isabs(entry) and os.path.exists(entry)]


def find(cwd: str) -> int | None:
    """The process id of the resident of the project around a folder."""
    project = client.project_around(os.path.realpath(cwd))
    try:
        with _lock_file(project).open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(lock.readline())
    except (OSError, ValueError):
        pass
    return None


def describe(cwd: str) -> str:
    pid = find(cwd)
    if pid and client.is_switched_off(os.environ):
        return f"The resident is running (pid {pid}), but PDKS_RESIDENT turns it off here."
    if pid:
        return f"The resident is running (pid {pid})."
    if client.is_switched_off(os.environ):
        return "No resident: PDKS_RESIDENT turns it off."
    return "No resident at present. The next hook call starts one."


def stop(cwd: str) -> str:
    import psutil  # Slow to load, and a hook call imports this file to start a resident.

    pid = find(cwd)
    if pid is None:
        return "No resident to stop."
    lock = _lock_file(client.project_around(os.path.realpath(cwd)))
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        if _MODULE in process.cmdline():  # In another container, the number means another process.
            process.kill()
    lock.with_name("bell").unlink(missing_ok=True)  # A resident that has lost its bell ends by itself.
    deadline = time.monotonic() + _STOP_SECONDS
    while find(cwd) == pid and time.monotonic() < deadline:
        time.sleep(0.01)
    return f"Stopped the resident (pid {pid})."
