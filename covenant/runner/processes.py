"""Running a shell script so that nothing of it outlives its time, or us."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence

from msgspec import Struct

SHELL_NAME = "pdks-run"  # The shell starts its own messages with this.
MAX_OUTPUT_BYTES = 16 << 20
_BATCH_BYTES = 100_000  # Launchers such as npx join all arguments into one, which Linux limits to 128 KiB.
_LOOK_SECONDS = 0.05

# Standard input closes when we end, however that happens, and a watcher then kills the whole process group.
_WATCHED = """
exec 3<&0 </dev/null
( (read -r line <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec "$@" 3<&-
"""


class Ending(Struct, frozen=True):
    status: int | None  # None if its time ran out.
    output: bytes
    is_cut: bool


def batches(names: Sequence[str]) -> Iterator[list[str]]:
    """As many names at a time as a command line can hold."""
    batch: list[str] = []
    room = _BATCH_BYTES
    for name in names:
        size = len(os.fsencode(name)) + 9  # With its NUL and its pointer.
        if batch and size > room:
            yield batch
            batch, room = [], _BATCH_BYTES
        batch.append(name)
        room -= size
    yield batch


def run_script(
    prefix: Sequence[str], script: str, arguments: Sequence[str], cwd: str, env: dict[str, str], until: float
) -> Ending:
    """`prefix` are words to put before the shell, and `until` is a moment of the monotonic clock."""
    words = ["/bin/sh", "-c", _WATCHED, "sh", *prefix, "/bin/sh", "-c", script, SHELL_NAME, *arguments]
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        words, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, start_new_session=True
    )
    assert process.stdout
    output = bytearray()
    with process, selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        try:
            # A job in the background can keep the pipe open, so its end does not show that the script has ended.
            while time.monotonic() < until:
                has_ended = process.poll() is not None
                chunk = None
                if selector.select(0 if has_ended else _LOOK_SECONDS):
                    chunk = os.read(process.stdout.fileno(), 1 << 16)
                if chunk and len(output) <= MAX_OUTPUT_BYTES:
                    output += chunk
                elif has_ended:
                    break
                elif chunk == b"":
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(_LOOK_SECONDS)
            status = process.poll()
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return Ending(status, bytes(output), len(output) > MAX_OUTPUT_BYTES)
