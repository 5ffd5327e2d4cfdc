"""`python -m covenant.cli.resident PROJECT LOCK`: the resident's program, which a hook call starts."""

import gc
import importlib
import os
import pkgutil
import signal
import sys

import covenant
from covenant.cli.main import run
from covenant.resident.server import Resident

_NOT_FOR_HOOKS = ("__main__", "api", "audit", "claude_code", "cli", "commands", "install", "launcher")
_ALSO_FOR_HOOKS = ("covenant.cli.check", "covenant.cli.hook")


def _import_ahead() -> None:
    for name in _ALSO_FOR_HOOKS:
        importlib.import_module(name)
    for module in pkgutil.walk_packages(covenant.__path__, "covenant."):
        if module.name.split(".")[1] not in _NOT_FOR_HOOKS:
            importlib.import_module(module.name)


def _rehearse() -> None:
    pass


def _serve(project: str, lock: int) -> None:
    os.environ.pop("PYTHONPATH", None)
    os.set_inheritable(lock, False)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGALRM, signal.SIGCHLD, signal.SIGINT, signal.SIGTERM):  # Its starter may ignore them.
        signal.signal(number, signal.SIG_DFL)
    gc.set_threshold(100_000)
    resident = Resident(project, lock, run, _rehearse)
    _import_ahead()
    resident.serve()


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
