"""One call in the resident. An attendant and its worker are forked ahead of it, and end with it.

The worker takes the call and runs the very command that the caller would. The attendant is its supervisor.
"""

import contextlib
import os
import re
import selectors
import signal
import socket
import sys
from collections.abc import Callable
from typing import Protocol

import psutil

from covenant.core import caller, supervisor
from covenant.core.errors import Failure, NeedsCaller
from covenant.core.watchdog import DEADLINE_SECONDS
from covenant.resident import client
from covenant.resident.journal import CLIENT_READER, Journal, lines_before
from covenant.resident.memory import PageUse
from covenant.resident.request import CallRequest, read_request
from covenant.resident.rights import Rights, passed_variables

_RING_BYTES = 16  # A client rings with the name of its files, padded to this length.
_ARRIVAL_SECONDS = 0.5
_HOOK_SECONDS = DEADLINE_SECONDS + 3
_MISSED_LOOKS = 30  # A client that waits says so ten times a second.
_UNPRINTABLE = re.compile(rb"[^ -\[\]-~]")


class Service(Protocol):
    """What an attendant needs of the resident that forked it."""

    project: str
    desk: str
    rights: Rights
    pages: PageUse
    bell: int
    lifeline: int  # Readable once the resident has ended.
    run: Callable[[list[str]], int]

    def is_current(self) -> bool: ...


class RemoteCaller(caller.Caller):
    """Output is kept until the end, so that a call which is handed back has printed nothing."""

    def __init__(self, journal: Journal, request: CallRequest, rights: Rights) -> None:
        self._journal = journal
        self._request = request
        self._program_variables = rights.variables | passed_variables(request.variables)
        self._output = {1: b"", 2: b""}
        self._claims: dict[bytes, bool] = {}

    def given_input(self, seconds: float | None) -> bytes:
        return self._journal.input(seconds)

    def require(self) -> None:
        raise NeedsCaller

    def program_environment(self) -> dict[str, str]:
        return dict(self._program_variables)

    def is_terminal(self, descriptor: int) -> bool:
        return descriptor == 2 and self._request.has_terminal

    def write(self, descriptor: int, data: bytes) -> None:
        self._output[descriptor] += data

    def before_storing(self) -> None:
        self._claim(b"storing")

    def may_record(self) -> bool:
        return self._claim(b"recording")

    def _claim(self, line: bytes) -> bool:
        """Whether this process is the first to say so."""
        if line not in self._claims:
            self._journal.add(line)
            lines = self._journal.lines()
            if lines_before(b"withdrawn", lines).count(line) != lines.count(line):
                os._exit(0)  # The caller has given up and judges the call itself, so nothing more may happen here.
            self._claims[line] = lines.count(line) == 1
        return self._claims[line]

    def answer(self, run: Callable[[list[str]], int]) -> None:
        caller.current = self
        # A plain mapping, so that the process's real environment, which a program inherits, stays the resident's.
        os.environ = self._request.variables  # type: ignore[assignment]  # noqa: B003
        sys.argv = self._request.argv
        try:
            code = run(sys.argv[1:])
        except NeedsCaller:
            _conclude(self._journal, b"declined")
            return
        reply = self._output[1].strip().replace(b"\n", b" ")  # It is JSON, which needs no lines.
        _conclude(self._journal, _for_printf(self._output[2]), b"out " + reply, b"exit %d" % code)


def _for_printf(text: bytes) -> bytes:
    return b"err " + _UNPRINTABLE.sub(lambda found: b"\\0%03o" % ord(found[0]), text)


def _conclude(journal: Journal, *lines: bytes) -> None:
    journal.add(*lines)
    sleeper = _sleeper(journal)
    if sleeper:
        with contextlib.suppress(OSError):
            os.kill(sleeper, signal.SIGKILL)


def _sleeper(journal: Journal) -> int | None:
    """The `sleep` that the client waits for. It holds the journal open, by which Linux can vouch for the number."""
    pid = journal.latest(b"waiting ", _ARRIVAL_SECONDS)
    if sys.platform != "linux":
        return pid
    with contextlib.suppress(OSError):
        if os.path.samestat(os.stat(f"/proc/{pid}/fd/{CLIENT_READER}"), os.fstat(journal.reader)):
            return pid
    return None


def attend(service: Service, on_call: Callable[[], object]) -> None:
    ours, theirs = socket.socketpair()

    def work() -> None:
        ours.close()
        _take_call(service, theirs)

    worker = supervisor.Worker(work)
    theirs.close()
    os.close(service.bell)
    try:
        kind, descriptors, _, _ = socket.recv_fds(ours, 1, 2)
        if descriptors:
            on_call()
            journal = Journal(descriptors[0], *descriptors)
            _supervise(service, worker, journal, _HOOK_SECONDS if kind == b"h" else None)
    finally:
        worker.end()


def _supervise(service: Service, worker: supervisor.Worker[None], journal: Journal, deadline: int | None) -> None:
    sleepers: list[int | None] = []

    def say_working(progress: bytes) -> None:
        sleepers.append(journal.latest(b"waiting "))
        if _is_stopped(worker.pid) or sleepers[-_MISSED_LOOKS:] == sleepers[-1:] * _MISSED_LOOKS:
            raise Failure("interrupted", "the worker or its client was stopped")
        journal.add(b"working")
        if progress and read_request(journal.request()).has_terminal:
            journal.add(_for_printf(progress))

    try:
        worker.result(deadline=deadline, on_wait=say_working)
    except Failure as failure:
        worker.end()
        if failure.code == "interrupted":  # The caller knows whether it can start again.
            _conclude(journal, b"lost")
            return
        request = read_request(journal.request())
        os.chdir(request.cwd)
        supervisor.has_failed(failure, on_wait=lambda progress: journal.add(b"working"))
        RemoteCaller(journal, request, service.rights).answer(service.run)


def _is_stopped(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.Error:
        return False


def _take_call(service: Service, attendant: socket.socket) -> None:
    with selectors.PollSelector() as selector:
        for source in (service.bell, service.lifeline, attendant):
            selector.register(source, selectors.EVENT_READ)
        service.pages.claim(until=lambda: selector.select(0))
        ready = [key.fileobj for key, _ in selector.select()]
    if ready != [service.bell]:
        return
    name = f"{service.desk}/{int(os.read(service.bell, _RING_BYTES))}"
    os.close(service.bell)
    try:
        journal = _take_files(name)
    except OSError:
        return  # The client has given up.
    request = _admitted(service, journal)
    if request is None:
        _conclude(journal, b"declined")
        return
    kind = b"h" if client.is_agent_hook(request.argv[1:]) else b"c"
    socket.send_fds(attendant, [kind], [journal.reader, journal.input_copy])
    supervisor.is_worker()
    RemoteCaller(journal, request, service.rights).answer(service.run)
    service.pages.note()


def _take_files(name: str) -> Journal:
    descriptor = os.open(name, os.O_RDWR | os.O_APPEND | os.O_NOFOLLOW)
    input_copy = os.open(f"{name}.in", os.O_RDONLY | os.O_NOFOLLOW)
    os.unlink(f"{name}.in")
    os.unlink(name)
    return Journal(descriptor, descriptor, input_copy)


def _admitted(service: Service, journal: Journal) -> CallRequest | None:
    try:
        request = read_request(journal.request())
        os.chdir(request.cwd)
    except (ValueError, OSError):
        return None
    request.variables.pop(client.HANDED_BACK, None)
    if not client.is_served(request.argv[1:]) or client.project_around(os.getcwd()) != service.project:
        return None
    if not service.rights.cover_variables(request.variables) or not service.is_current():
        return None
    sleeper = _sleeper(journal)
    if sleeper is None or not service.rights.cover_process(sleeper):
        return None
    return request
