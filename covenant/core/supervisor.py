"""Running work in a child process, so that a stall, a crash or a kill still ends in one clear failure."""

import contextlib
import os
import pickle
import selectors
import signal
import time
import traceback
from collections.abc import Callable
from typing import Generic, NoReturn, TypeVar

from covenant.core import watchdog
from covenant.core.caller import write_all
from covenant.core.credentials import hide_credentials
from covenant.core.errors import Failure, Interruption, NeedsCaller, RunawayRule
from covenant.core.files import write_atomically
from covenant.core.watchdog import Board

T = TypeVar("T")
OnWait = Callable[[bytes], None]  # Called ten times a second, with what would update a terminal's progress line.

_LOOK_SECONDS = 0.1
_PATIENCE_SECONDS = 1.0
_LENGTH_BYTES = 8
_ERASE = "\r\x1b[K"

# A resident forks its worker before the command runs. These tell `supervised` which of the two processes this is.
_is_worker = False
_known_failure: Failure | None = None
_on_wait: OnWait | None = None


def supervised(work: Callable[[], T], *, deadline: float | None = None, progress: bool = False) -> T:
    """The result of `work`, which may be any record. Raises Failure if there is none.

    With `progress`, a terminal shows what the work says it is doing once it has taken a second.
    """
    global _known_failure
    if _known_failure:
        failure, _known_failure = _known_failure, None
        raise failure

    def in_time() -> T:
        if deadline:
            _end_within(deadline)
        try:
            return work()
        except Exception as error:
            raise as_failure(error) from None

    if _is_worker:
        return in_time()
    on_wait = _on_wait
    if progress and os.isatty(2):
        on_wait = _draw
    worker = Worker(in_time)
    try:
        return worker.result(deadline=deadline, on_wait=on_wait)
    finally:
        worker.end()


def is_worker() -> None:
    """This process has a supervisor already, so `supervised` does its work in place."""
    global _is_worker
    _is_worker = True


def has_failed(failure: Failure, on_wait: OnWait | None = None) -> None:
    """The command's work was begun elsewhere and ended so. The next `supervised` raises this at once."""
    global _is_worker, _known_failure, _on_wait
    _is_worker, _known_failure, _on_wait = False, failure, on_wait


def _draw(progress: bytes) -> None:
    write_all(2, progress)


def _end_within(seconds: float) -> None:
    """In a worker: end even if the supervisor is killed, and keep no reader of its output waiting."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.close(nowhere)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds)


class Worker(Generic[T]):
    """A forked child that starts on its work at once. Whoever makes one calls `end`."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._board = Board()
        self._pipe, their_pipe = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            os.close(self._pipe)
            self._serve(work, their_pipe)
        os.close(their_pipe)
        self._status: int | None = None
        self._has_answered = False
        self._step = ""
        self._memory_at_step = 0
        self._shown = ""

    def _serve(self, work: Callable[[], T], pipe: int) -> NoReturn:
        try:
            watchdog.attach(self._board)
            try:
                answer = pickle.dumps(work())
            except NeedsCaller as need:
                answer = pickle.dumps(need)
            except BaseException as error:
                answer = pickle.dumps(as_failure(error))
            watchdog.rest()
            write_all(pipe, len(answer).to_bytes(_LENGTH_BYTES) + answer)
        finally:
            os._exit(0)

    def result(self, *, deadline: float | None = None, on_wait: OnWait | None = None) -> T:
        try:
            answer = self._listen(deadline, on_wait)
        finally:
            if on_wait and self._shown:
                on_wait(self._redraw(""))
        self._has_answered = True
        outcome: T = pickle.loads(answer)  # From our own child.
        if isinstance(outcome, (Failure, NeedsCaller)):
            raise outcome
        return outcome

    def end(self) -> None:
        if self._status is not None:
            return
        self._status = 0
        os.close(self._pipe)
        with contextlib.suppress(ProcessLookupError, ChildProcessError):  # A caller of the API may ignore SIGCHLD.
            if not self._has_answered:
                os.kill(self.pid, signal.SIGKILL)
            self._status = os.waitpid(self.pid, 0)[1]

    def _listen(self, deadline: float | None, on_wait: OnWait | None) -> bytearray:
        """The answer starts with its length, since a fork in another thread of an API caller can hold the pipe open."""
        heard = bytearray()
        started = time.monotonic()
        with selectors.PollSelector() as selector:
            selector.register(self._pipe, selectors.EVENT_READ)
            while len(heard) < _LENGTH_BYTES + int.from_bytes(heard[:_LENGTH_BYTES]):
                if selector.select(_LOOK_SECONDS):
                    chunk = os.read(self._pipe, 1 << 16)
                    if not chunk:
                        raise self._cause_of_death()
                    heard += chunk
                    continue
                waited = time.monotonic() - started
                if deadline and waited > deadline:
                    raise self._out_of_time()
                if on_wait:
                    progress = self._board.read(Board.PROGRESS) if waited > _PATIENCE_SECONDS else ""
                    on_wait(self._redraw(progress))
                self._check_memory()
        return heard[_LENGTH_BYTES:]

    def _redraw(self, text: str) -> bytes:
        if text == self._shown:
            return b""
        self._shown = text
        line = f"pdks: {text}\r" if text else ""
        return (_ERASE + line).encode()

    def _check_memory(self) -> None:
        """From outside, since a resource limit would pass to the programs that the worker starts."""
        step = self._board.read(Board.STEP)
        if not step:
            return
        import psutil  # Slow to load, and most work is done before the first look.

        try:
            memory = psutil.Process(self.pid).memory_info().rss
        except (psutil.Error, OSError):
            return
        if step != self._step:
            self._step, self._memory_at_step = step, memory
        elif memory - self._memory_at_step > watchdog.STEP_MEBIBYTES << 20:
            stopped = f"{self._board.read(Board.RULE)} took over {watchdog.STEP_MEBIBYTES} MiB and was stopped"
            raise RunawayRule("too-large", f"{stopped}; bound its repetition, as in {{0,999}}, or exclude the file")

    def _cause_of_death(self) -> Failure:
        self.end()
        number = -os.waitstatus_to_exitcode(self._status or 0)
        if number == signal.SIGPROF:
            stalled = f"{self._board.read(Board.RULE)} stalled for {watchdog.STALL_SECONDS} s and was stopped"
            return RunawayRule("pattern-stalled", f"{stalled}; rewrite its pattern without nested repetition")
        if number == signal.SIGALRM:
            return self._out_of_time()
        cause = f" by signal {number}" if number > 0 else ""
        return Failure("interrupted", f"the judge was stopped{cause}; try again")

    def _out_of_time(self) -> Failure:
        rule = self._board.read(Board.RULE)
        where = f", last at {rule}" if rule else ""
        return Failure("deadline", f"no verdict in time{where}; try again, or run `pdks doctor`")


def as_failure(error: BaseException) -> Failure:
    """Any error as one line. The traceback of an unexpected one goes to a log."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, Interruption):
        return error.failure
    if isinstance(error, KeyboardInterrupt):
        return Failure("interrupted", "interrupted")
    if isinstance(error, OSError):
        return Failure("io-failed", ": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    if isinstance(error, (MemoryError, RecursionError)):
        return Failure("too-large", "the input is too large or nested too deeply to judge")
    return Failure("internal-error", f"unexpected {type(error).__name__}{_log_traceback(error)}")


def _log_traceback(error: BaseException) -> str:
    try:
        import platformdirs  # Slow to load, and only a crash needs it.

        path = os.path.join(platformdirs.user_log_dir("pdks"), "crash.log")
        trace = hide_credentials("".join(traceback.format_exception(error)))
        write_atomically(path, trace.encode(errors="backslashreplace"))
    except (OSError, ImportError, RuntimeError):
        return f": {error}"
    return f"; the traceback is in {path}"
