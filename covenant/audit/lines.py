"""The whole lines of a rotated file, read as a stream in either direction."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from typing import BinaryIO

from covenant.report.logfile import generations

_BLOCK_BYTES = 1 << 18


def read_lines(path: str, *, newest_first: bool = False) -> Iterator[str]:
    """A last line with no line end is being written, or was torn, and is left out."""
    with ExitStack() as stack:
        files = _open_generations(path, stack)
        if newest_first:
            lines = chain.from_iterable(map(_backwards, files))
        else:
            lines = chain.from_iterable(reversed(files))
        for line in lines:
            if line.endswith(b"\n"):
                yield line.decode(errors="replace").rstrip("\r\n")


def _open_generations(path: str, stack: ExitStack) -> list[BinaryIO]:
    """Newest first and all at once: a rotation meanwhile can then show a file twice, but never hide one."""
    files: dict[int, BinaryIO] = {}
    for name in filter(os.path.isfile, reversed(generations(path))):
        try:
            file = stack.enter_context(open(name, "rb"))  # noqa: SIM115
        except FileNotFoundError:
            continue
        files.setdefault(os.fstat(file.fileno()).st_ino, file)
    return list(files.values())


def _backwards(file: BinaryIO) -> Iterator[bytes]:
    end = file.seek(0, os.SEEK_END)
    tail = b""  # Of a line that starts before the blocks read so far.
    while end:
        size = max(_BLOCK_BYTES, len(tail))  # Doubling keeps a very long line linear.
        start = file.seek(max(end - size, 0))
        *ended, unended = (file.read(end - start) + tail).split(b"\n")
        lines = [line + b"\n" for line in ended] + [unended]
        if start:
            tail = lines.pop(0)
        end = start
        yield from reversed(lines)
