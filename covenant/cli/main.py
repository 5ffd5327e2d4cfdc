"""The entry point. Whatever happens, the exit code is 0 or 2."""

import contextlib
import gc
import os
import signal
import sys
from typing import NoReturn

from covenant.cli.console import tell
from covenant.core.errors import Interruption
from covenant.core.resources import host_names
from covenant.core.supervisor import as_failure
from covenant.core.verdict import Verdict
from covenant.report.text import by_rule

_FATAL_SIGNALS = (
    *(signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT),
    *(signal.SIGALRM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU),
)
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
    for number in _FATAL_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it is ignored, no child's exit status can be had.


def _interrupt(number: int, frame: object) -> None:
    for each in _FATAL_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    raise Interruption("interrupted", f"stopped by signal {number} before it finished")


def _dispatch(args: list[str]) -> int:
    """Each gate loads only itself. The forms that hooks use skip click, whose import takes longer than they do."""
    if len(args) == 2 and args[0] == "hook" and args[1] in host_names():
        from covenant.cli import hook

        return hook.run(args[1])
    if args[:2] == ["covenant", "check"] and tuple(args[2:]) in _PLAIN_CHECKS:
        from covenant.check.request import CheckRequest, Domain
        from covenant.cli import check

        return check.run(CheckRequest(os.getcwd(), Domain(_PLAIN_CHECKS[tuple(args[2:])])))
    from covenant.cli import commands

    return commands.run(args)


def _report(error: BaseException) -> None:
    try:
        tell("".join(by_rule(Verdict.failed(as_failure(error)).findings()).values()))
    except BaseException:
        with contextlib.suppress(OSError):
            os.write(2, f"pdks: failed with {type(error).__name__}, and could not say more\n".encode())
