"""Running work in a child process, so that a stall, a crash or a kill still ends in one clear failure."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import marshal
import mmap
import os
import select
import time

from covenant.core import watchdog
from covenant.core.errors import Failure, Interruption
from covenant.core.files import write_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn, TypeVar

    T = TypeVar("T")

_PATIENCE_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_ERASE = b"\r\x1b[K"


def supervised(work: Callable[[], T], *, deadline: float | None = None, progress: bool = False) -> T:
    """The result of `work`, which must be plain data. Raises Failure for anything else.

    With `progress`, a terminal shows what the work says it is doing once it has taken a second.
    """
    with mmap.mmap(-1, watchdog.BOARD_SIZE) as board:
        ours, theirs = os.pipe()
        child = os.fork()
        if child == 0:
            _serve(work, board, theirs, deadline)
        os.close(theirs)
        try:
            answer = _listen(ours, board if progress and os.isatty(2) else None)
        except BaseException:
            os.kill(child, _signal.SIGKILL)
            raise
        finally:
            os.close(ours)
            status = os.waitpid(child, 0)[1]
        if status or not answer:
            raise _death(status, watchdog.read(board)[0], deadline)
    succeeded, result = marshal.loads(answer)
    if not succeeded:
        raise Failure(*result)
    return result  # type: ignore[no-any-return]


def _serve(work: Callable[[], object], board: mmap.mmap, pipe: int, deadline: float | None) -> NoReturn:
    status = 1
    try:
        watchdog.attach(board)
        if deadline:  # If its supervisor is killed, the worker still ends, and no reader of our output waits for it.
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            _signal.signal(_signal.SIGALRM, _signal.SIG_DFL)
            _signal.setitimer(_signal.ITIMER_REAL, deadline)
        try:
            answer = marshal.dumps((True, work()))  # type: ignore[arg-type]
        except BaseException as error:
            failure = as_failure(error)
            answer = marshal.dumps((False, (failure.code, failure.message, failure.details)))
        write_all(pipe, answer)
        status = 0
    finally:
        os._exit(status)


def _listen(pipe: int, board: mmap.mmap | None) -> bytes:
    chunks: list[bytes] = []
    started, shown = time.monotonic(), False
    while not chunks or chunks[-1]:
        if board is None or select.select([pipe], [], [], _REDRAW_SECONDS)[0]:
            chunks.append(os.read(pipe, 1 << 16))
        elif time.monotonic() - started > _PATIENCE_SECONDS and (text := watchdog.read(board)[1]):
            os.write(2, _ERASE + f"pdks: {text}\r".encode())
            shown = True
    if shown:
        os.write(2, _ERASE)
    return b"".join(chunks)


def _death(status: int, rule: str, deadline: float | None) -> Failure:
    signal = os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0
    if signal == _signal.SIGPROF:
        stalled = f"{rule} stalled for {watchdog.STALL_SECONDS} s and was stopped"
        return Failure("pattern-stalled", f"{stalled}; rewrite its pattern without nested repetition")
    if signal == _signal.SIGALRM and deadline:
        where = f", last at {rule}" if rule else ""
        return Failure("deadline", f"no verdict within {deadline:.0f} s{where}; try again, or run `pdks doctor`")
    return Failure("interrupted", f"the judge was stopped{f' by signal {signal}' if signal else ''}; try again")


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
    import traceback

    from covenant.core.files import write_atomically

    try:
        import platformdirs

        path = os.path.join(platformdirs.user_log_dir("pdks"), "crash.log")
        write_atomically(path, "".join(traceback.format_exception(error)).encode(errors="backslashreplace"))
    except (OSError, ImportError, RuntimeError):
        return f": {error}"
    return f"; the traceback is in {path}"
