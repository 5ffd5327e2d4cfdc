"""Asking the resident for a verdict.

Every hook call pays for what this file imports, in an interpreter that starts without `site`. So this one file uses
the modules behind `os`, `signal` and `socket`, which together would take longer to load than the whole call takes.

A message is a length and a marshalled value. The worker says READY, and gets the request. It asks before it first
stores and first records, so the client always knows what a lost worker may have done. It ends with ANSWER or DECLINED.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import gc
import marshal
import posix
import sys

READY, WORKING, MAY_STORE, MAY_RECORD, ANSWER, DECLINED = range(6)

_READY_SECONDS = 0.25
_SILENCE_SECONDS = 3  # A resident at work says so ten times a second.
_INPUT_SECONDS = 1
_INPUT_BYTES = 8 << 20
_STAGED_CHECKS = (["covenant", "check"], ["covenant", "check", "--staged"], ["check"], ["check", "--staged"])


class Unanswered:
    """How far a call has got that this process must finish itself."""

    input = b""
    input_is_whole = False
    stored = False
    recorded = False
    declined = False


def is_served(args: list[str]) -> bool:
    return is_agent_hook(args) or args in _STAGED_CHECKS or (len(args) == 3 and args[:2] == ["check", "--message"])


def is_agent_hook(args: list[str]) -> bool:
    return len(args) == 2 and args[0] == "hook" and args[1][:1].isalpha()


def is_switched_off() -> bool:
    return posix.environ.get(b"PDKS_RESIDENT", b"").strip().lower() in (b"0", b"false", b"no", b"off")


def folder() -> str:
    """It is under HOME, since an agent's sandbox may write to /tmp. The hook scripts spell it too."""
    home = posix.environ.get(b"HOME", b"").decode(sys.getfilesystemencoding(), "surrogateescape")
    return f"{home}/.local/state/pdks/resident"


def is_private(path: str) -> bool:
    status = posix.stat(path)
    return status.st_uid == posix.geteuid() and not status.st_mode & 0o077


def project_around(cwd: str) -> str:
    """The top of the work tree, or the folder itself outside git."""
    top = cwd
    while top and not posix.access(f"{top}/.git", posix.F_OK):
        top = top.rpartition("/")[0]
    return top or cwd


def socket_name(project: str) -> str:
    number = int.from_bytes(project.encode(errors="surrogateescape"))
    return f"{number % 0xC4CEB9FE1A85EC53:016x}"


def send(connection: _socket.socket, value: object) -> None:
    data = marshal.dumps(value)  # type: ignore[arg-type]
    connection.sendall(len(data).to_bytes(4) + data)


def receive(connection: _socket.socket) -> bytes:
    size = int.from_bytes(_read(connection, 4))
    return _read(connection, size)


def _read(connection: _socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        chunk = connection.recv(min(size - len(data), 1 << 20))
        if not chunk:
            raise ConnectionResetError
        data += chunk
    return bytes(data)


def ask(hook_seconds: int = 0) -> Unanswered:
    """Ends the process if the resident answers. An agent's hook that outlasts `hook_seconds` is killed."""
    call, args = Unanswered(), sys.argv[1:]
    if is_served(args) and not is_switched_off():
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            cwd = posix.getcwd()
            if connection.fileno() > 2:  # Or a standard stream was closed, and this has taken its place.
                _connect(connection, cwd)
                _converse(connection, call, args, cwd, hook_seconds)
        except (OSError, EOFError, ValueError):
            pass
        except KeyboardInterrupt:
            call.stored, call.declined = True, False  # Refuse, and do not start again.
        finally:
            connection.close()
    if is_agent_hook(args):
        _signal.alarm(hook_seconds)
    gc.set_threshold(100_000)  # The imports that follow make many objects and no garbage.
    return call


def _connect(connection: _socket.socket, cwd: str) -> None:
    if not is_private(folder()):
        raise PermissionError
    name = socket_name(project_around(cwd))
    connection.settimeout(_READY_SECONDS)
    posix.chdir(folder())  # A socket's whole path may have only a hundred bytes.
    try:
        connection.connect(name)
    finally:
        posix.chdir(cwd)


def _converse(connection: _socket.socket, call: Unanswered, args: list[str], cwd: str, hook_seconds: int) -> None:
    if is_agent_hook(args):
        _read_input(call)
        _signal.alarm(hook_seconds)
    for number in (_signal.SIGTERM, _signal.SIGHUP, _signal.SIGQUIT):
        if _signal.getsignal(number) == _signal.SIG_DFL:
            _signal.signal(number, _signal.default_int_handler)
    terminals = [descriptor for descriptor in (1, 2) if posix.isatty(descriptor)]
    installation = [__file__, sys.version, sys.getfilesystemencoding()]
    while True:
        kind, content = marshal.loads(receive(connection))
        if kind == READY:
            connection.settimeout(_SILENCE_SECONDS)
            send(connection, (installation, sys.argv, cwd, posix.environ, terminals, call.input))
        elif kind == WORKING and content:
            posix.write(2, content)
        elif kind == MAY_STORE:
            call.stored = True
            send(connection, True)
        elif kind == MAY_RECORD:
            is_first, call.recorded = not call.recorded, True
            send(connection, is_first)
        elif kind == DECLINED:
            call.declined = True
            return
        elif kind == ANSWER:
            _finish(*content)


def _read_input(call: Unanswered) -> None:
    """Raises OSError for input that is slow or large. The ordinary reader then takes the rest."""

    def give_up(number: int, frame: object) -> None:
        raise TimeoutError

    chunks: list[bytes] = []
    _signal.signal(_signal.SIGALRM, give_up)
    _signal.alarm(_INPUT_SECONDS)
    try:
        size = 0
        while size < _INPUT_BYTES:
            chunks.append(posix.read(0, 1 << 16))
            if not chunks[-1]:
                call.input_is_whole = True
                return
            size += len(chunks[-1])
        raise OSError
    finally:
        _signal.alarm(0)
        _signal.signal(_signal.SIGALRM, _signal.SIG_DFL)
        call.input = b"".join(chunks)


def _finish(code: int, output: list[tuple[int, bytes]]) -> None:
    try:
        for descriptor, data in output:
            while data:
                data = data[posix.write(descriptor, data) :]
    except OSError:
        code = 2
    posix._exit(2 if code else 0)
