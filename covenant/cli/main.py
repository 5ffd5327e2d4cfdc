"""The entry point. Whatever happens, the exit code is 0 or 2."""

import contextlib
import os
import signal
import sys
from typing import NoReturn

from covenant.approvals.terminal import automation
from covenant.cli.console import tell
from covenant.core.errors import Interruption, NeedsCaller
from covenant.core.resources import host_names
from covenant.core.supervisor import as_failure
from covenant.core.verdict import Verdict
from covenant.report.text import by_rule
from covenant.resident import client, control
from covenant.resident.journal import take_back

_FATAL_SIGNALS = (
    *(signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT),
    *(signal.SIGALRM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU),
)


def main(*, as_command: bool = False) -> NoReturn:
    """Only the installed command works with a resident."""
    code = 2
    try:
        _prepare_process()
        take_back(os.environ.pop(client.HANDED_BACK, ""))
        code = run(sys.argv[1:])
        if as_command and _wants_resident(sys.argv[1:]):
            control.start()
    finally:
        os._exit(code)  # Tearing the interpreter down would only add to the wait.


def run(args: list[str]) -> int:
    try:
        code = _dispatch(args)
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except NeedsCaller:
        raise
    except BaseException as error:
        _report(error)
        return 2
    return 2 if code else 0


def _wants_resident(args: list[str]) -> bool:
    """A git hook under an agent or in CI may be inside a sandbox or a job, which nothing should outlive."""
    if client.is_switched_off(os.environ) or not client.is_served(args):
        return False
    return client.is_agent_hook(args) or not automation()


def _prepare_process() -> None:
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
    if "check" in args[:2]:
        from covenant.cli import check

        request = check.plain_request(args)
        if request:
            return check.run(request)
    from covenant.cli import commands

    return commands.run(args)


def _report(error: BaseException) -> None:
    try:
        tell("".join(by_rule(Verdict.failed(as_failure(error)).findings()).values()))
    except BaseException:
        with contextlib.suppress(OSError):
            os.write(2, f"pdks: failed with {type(error).__name__}, and could not say more\n".encode())
