"""The entry point. Whatever happens, the exit code is 0 or 2."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import os
import sys

from covenant.core.errors import Interruption

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_FATAL_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGALRM", "SIGUSR1", "SIGUSR2", "SIGXCPU")
_PLAIN_CHECKS = {(): "staged", ("--staged",): "staged", ("--worktree",): "worktree"}


def main() -> NoReturn:
    code = 2
    try:
        _prepare_process()
        code = _dispatch(sys.argv[1:])
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except BaseException as error:
        code = 2
        _report(error)
    finally:
        os._exit(2 if code else 0)  # Tearing the interpreter down would only add to the wait.


def _prepare_process() -> None:
    gc.set_threshold(100_000)  # Start-up makes many objects and no garbage.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:  # A closed standard stream's number must not be reused.
        pass
    os.close(spare)
    for name in _FATAL_SIGNALS:
        if _signal.getsignal(getattr(_signal, name)) != _signal.SIG_IGN:
            _signal.signal(getattr(_signal, name), _interrupt)
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)  # If it is ignored, no child's exit status can be had.


def _interrupt(number: int, frame: object) -> None:
    for name in _FATAL_SIGNALS:
        _signal.signal(getattr(_signal, name), _signal.SIG_IGN)
    raise Interruption("interrupted", f"stopped by signal {number} before it finished")


def _dispatch(args: list[str]) -> int:
    """The forms that hooks use skip click, whose import takes longer than they do."""
    if len(args) == 2 and args[0] == "hook" and _is_host(args[1]):
        from covenant.cli import hook

        return hook.run(args[1])
    if args[:2] == ["covenant", "check"] and tuple(args[2:]) in _PLAIN_CHECKS:
        from covenant.cli import check
        from covenant.gates.request import Request

        return check.run(Request(os.getcwd(), domain=_PLAIN_CHECKS[tuple(args[2:])]))
    from covenant.cli import commands

    return commands.run(args)


def _is_host(name: str) -> bool:
    from covenant.core.resources import host_names

    return name in host_names()


def _report(error: BaseException) -> None:
    from covenant.cli.console import tell
    from covenant.core.verdict import Verdict
    from covenant.gates.supervisor import as_failure
    from covenant.report.text import by_rule

    tell("".join(by_rule(Verdict.failed(as_failure(error)).findings()).values()))
