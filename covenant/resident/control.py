"""Starting, finding and ending a project's resident. It runs for as long as it holds its lock file."""

import contextlib
import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path

from covenant.core.files import within, write_atomically
from covenant.core.resources import data_path
from covenant.policy.discovery import find_root
from covenant.resident import client, rights

_MODULE = "covenant.cli.resident"
_STOP_SECONDS = 5


def _lock_file(project: str) -> Path:
    return Path(client.folder(), f"{client.socket_name(project)}.lock")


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
    os.makedirs(client.folder(), 0o700, exist_ok=True)
    return client.is_private(client.folder())


def _start(project: str) -> None:
    with _lock_file(project).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _write_quick_start()
        resident = subprocess.Popen(
            [sys.executable, "-P", "-m", _MODULE, project, str(lock.fileno())],
            env=rights.resident_variables(os.environ) | {"PYTHONPATH": os.pathsep.join(_import_path())},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
        lock.truncate(0)
        lock.write(f"{resident.pid}\n")


def _import_path() -> list[str]:
    return [entry for entry in sys.path if os.path.isabs(entry) and os.path.exists(entry)]


def _write_quick_start() -> None:
    """The hook scripts run this in place of the `pdks` that it is named after, which spares them Python's `site`."""
    command = os.path.abspath(sys.argv[0])
    if os.path.basename(command) != "pdks":
        return
    template = Path(data_path("hooks", "quick-start.py.in")).read_text("utf-8")
    client_folder = os.path.dirname(client.__file__)
    script = template.format(python=sys.executable, command=command, client_folder=client_folder, path=_import_path())
    write_atomically(f"{client.folder()}/start{command}", os.fsencode(script))


def find(cwd: str) -> int | None:
    """The process id of the resident of the project around a folder."""
    project = client.project_around(os.path.realpath(cwd))
    try:
        with _lock_file(project).open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(lock.read())
    except (OSError, ValueError):
        pass
    return None


def describe(cwd: str) -> str:
    pid = find(cwd)
    if pid and client.is_switched_off():
        return f"The resident is running (pid {pid}), but PDKS_RESIDENT turns it off here."
    if pid:
        return f"The resident is running (pid {pid})."
    if client.is_switched_off():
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
    lock.with_suffix("").unlink(missing_ok=True)  # A resident that has lost its socket ends by itself.
    deadline = time.monotonic() + _STOP_SECONDS
    while find(cwd) == pid and time.monotonic() < deadline:
        time.sleep(0.01)
    return f"Stopped the resident (pid {pid})."
