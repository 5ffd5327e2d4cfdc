"""One call in the resident. An attendant and its worker are forked ahead of it, and end with it.

The worker takes the call and runs the very command that the caller would. The attendant is its supervisor.
"""

import marshal
import os
import selectors
import signal
import socket
import sys
from collections.abc import Callable
from typing import Protocol

import msgspec
import psutil

from covenant.core import caller, supervisor
from covenant.core.errors import Failure, NeedsCaller
from covenant.resident import client
from covenant.resident.memory import claim_pages
from covenant.resident.rights import Rights, passed_variables

INSTALLATION = [client.__file__, sys.version, sys.getfilesystemencoding()]
_REQUEST_SECONDS = 5


class CallRequest(msgspec.Struct, frozen=True, array_like=True):
    installation: list[str]
    argv: list[str]
    cwd: str
    variables: dict[bytes, bytes]
    terminals: list[int]
    input: bytes


class Service(Protocol):
    """What an attendant needs of the resident that forked it."""

    project: str
    rights: Rights
    listener: socket.socket
    lifeline: int  # Readable once the resident has ended.
    run: Callable[[list[str]], int]

    def is_current(self) -> bool: ...


class RemoteCaller(caller.Caller):
    """Output is kept until the end, so that a call which is handed back has printed nothing."""

    def __init__(self, connection: socket.socket, request: CallRequest, rights: Rights) -> None:
        super().__init__(request.input, input_is_whole=True)
        self.variables = {os.fsdecode(name): os.fsdecode(value) for name, value in request.variables.items()}
        self._connection = connection
        self._request = request
        self._program_variables = rights.variables | passed_variables(self.variables)
        self._output: list[tuple[int, bytes]] = []
        self._permissions: dict[int, bool] = {}

    def require(self) -> None:
        raise NeedsCaller

    def program_environment(self) -> dict[str, str]:
        return dict(self._program_variables)

    def is_terminal(self, descriptor: int) -> bool:
        return descriptor in self._request.terminals

    def write(self, descriptor: int, data: bytes) -> None:
        self._output.append((descriptor, data))

    def before_storing(self) -> None:
        self._ask(client.MAY_STORE)

    def may_record(self) -> bool:
        return self._ask(client.MAY_RECORD)

    def _ask(self, question: int) -> bool:
        if question not in self._permissions:
            try:
                client.send(self._connection, (question, None))
                self._permissions[question] = marshal.loads(client.receive(self._connection)) is True
            except OSError:
                os._exit(0)  # The caller has given up and judges the call itself, so nothing more may happen here.
        return self._permissions[question]

    def answer(self, run: Callable[[list[str]], int]) -> None:
        caller.current = self
        # A plain mapping, so that the process's real environment, which a program inherits, stays the resident's.
        os.environ = self.variables  # type: ignore[assignment]  # noqa: B003
        sys.argv = self._request.argv
        try:
            code = run(sys.argv[1:])
        except NeedsCaller:
            client.send(self._connection, (client.DECLINED, None))
        else:
            client.send(self._connection, (client.ANSWER, (code, self._output)))


def attend(service: Service, on_call: Callable[[], object]) -> None:
    ours, theirs = socket.socketpair()

    def work() -> None:
        ours.close()
        _take_call(service, theirs)

    worker = supervisor.Worker(work)
    theirs.close()
    service.listener.close()
    try:
        descriptors = socket.recv_fds(ours, 1, 1)[1]
        if descriptors:
            message = client.receive(ours)
            on_call()
            os.set_inheritable(descriptors[0], False)
            _supervise(service, worker, socket.socket(fileno=descriptors[0]), message)
    finally:
        worker.end()


def _supervise(service: Service, worker: supervisor.Worker[None], connection: socket.socket, message: bytes) -> None:
    request = _request(message)

    def say_working(progress: bytes) -> None:
        if _is_stopped(worker.pid):
            raise Failure("interrupted", "the worker was stopped")
        client.send(connection, (client.WORKING, progress if 2 in request.terminals else b""))

    try:
        worker.result(on_wait=say_working)
    except Failure as failure:
        worker.end()
        if failure.code == "interrupted":  # The caller knows whether it can start again.
            return
        os.chdir(request.cwd)
        supervisor.has_failed(failure, on_wait=lambda progress: client.send(connection, (client.WORKING, b"")))
        RemoteCaller(connection, request, service.rights).answer(service.run)


def _is_stopped(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.Error:
        return False


def _take_call(service: Service, attendant: socket.socket) -> None:
    with selectors.PollSelector() as selector:
        for source in (service.listener, service.lifeline, attendant):
            selector.register(source, selectors.EVENT_READ)
        claim_pages(until=lambda: selector.select(0))
        ready = [key.fileobj for key, _ in selector.select()]
    if ready != [service.listener]:
        return
    connection = service.listener.accept()[0]
    service.listener.close()
    signal.alarm(_REQUEST_SECONDS)
    client.send(connection, (client.READY, None))
    is_trusted = service.rights.cover_peer(connection) and service.is_current()
    message = client.receive(connection)
    remote = _admitted(service, connection, message) if is_trusted else None
    if remote is None:
        client.send(connection, (client.DECLINED, None))
        return
    socket.send_fds(attendant, [b"."], [connection.fileno()])
    client.send(attendant, marshal.loads(message))
    signal.alarm(0)
    supervisor.is_worker()
    remote.answer(service.run)


def _admitted(service: Service, connection: socket.socket, message: bytes) -> RemoteCaller | None:
    request = _request(message)
    if request.installation != INSTALLATION or not client.is_served(request.argv[1:]):
        return None
    os.chdir(request.cwd)
    if client.project_around(os.getcwd()) != service.project:
        return None
    remote = RemoteCaller(connection, request, service.rights)
    if not service.rights.cover_variables(remote.variables):
        return None
    return remote


def _request(message: bytes) -> CallRequest:
    return msgspec.convert(marshal.loads(message), CallRequest)
