"""`python -m covenant.cli.resident COMMAND PROJECT LOCK`: the resident's program, which a hook call starts."""

import contextlib
import gc
import importlib
import json
import os
import pkgutil
import signal
import sys
from pathlib import Path

import covenant
from covenant.cli.main import run
from covenant.core import caller, supervisor
from covenant.core.errors import Failure
from covenant.core.scratch import scratch_folder
from covenant.git.process import query
from covenant.policy.discovery import CONFIG_NAMES
from covenant.resident.server import Resident

_NOT_FOR_HOOKS = ("__main__", "api", "audit", "claude_code", "cli", "commands", "install", "launcher")
_PRACTICE_POLICY = """
use: [secrets, git-safety]
disciplines:
  - {id: text, enforce: block, in: '**/*.py', forbid: '\\bwrong\\('}
  - {id: code, enforce: block, in: '**/*.py', forbidCode: wrong($$$)}
  - {id: message, commitMessage: {forbid: wrong}}
"""
_PRACTICE_CALLS = [
    ("Edit", {"file_path": "a.py", "old_string": "one", "new_string": "two"}),
    ("Edit", {"file_path": "a.py", "old_string": "one", "new_string": "wrong()"}),
    ("Bash", {"command": 'git status --short && grep -n "$HOME" *.py | head -3'}),
    ("Bash", {"command": "python -m pytest -q > out 2>&1"}),
]


class _PracticeCaller(caller.Caller):
    def __init__(self, payload: bytes) -> None:
        self._payload = payload

    def given_input(self, seconds: float | None) -> bytes:
        return self._payload


def _serve(command: str, project: str, lock: int) -> None:
    os.environ.pop("PYTHONPATH", None)
    os.set_inheritable(lock, False)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGALRM, signal.SIGCHLD, signal.SIGINT, signal.SIGTERM):  # Its starter may ignore them.
        signal.signal(number, signal.SIG_DFL)
    gc.set_threshold(100_000)
    resident = Resident(command, project, lock, run)
    for module in pkgutil.walk_packages(covenant.__path__, "covenant."):
        if module.name.split(".")[1] not in _NOT_FOR_HOOKS:
            importlib.import_module(module.name)
    with contextlib.suppress(OSError, Failure):
        _practise()
    resident.serve()


def _practise() -> None:
    """Judge fixed calls in a throw-away project, so that no real call pays for compiling a regex or a record's type."""
    with scratch_folder() as folder, contextlib.chdir(folder):
        Path(CONFIG_NAMES[0]).write_text(_PRACTICE_POLICY)
        Path("a.py").write_text("one\n")
        query(folder, "init", "--template=")
        query(folder, "add", ".")
        supervisor.is_worker()
        run(["covenant", "check"])
        run(["check", "--message", "a.py"])
        for tool, tool_input in _PRACTICE_CALLS:
            for event in ("PreToolUse", "PostToolUse"):
                call = {"hook_event_name": event, "session_id": "practice", "cwd": folder, "tool_use_id": "practice"}
                payload = json.dumps(call | {"tool_name": tool, "tool_input": tool_input})
                caller.current = _PracticeCaller(payload.encode())
                run(["hook", "claude-code"])


if __name__ == "__main__":
    _serve(sys.argv[1], sys.argv[2], int(sys.argv[3]))
