"""The whole lines of a rotated file, read as a stream in either direction."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

from covenant.report.logfile import generations

_BLOCK_BYTES = 1 << 18


def read_lines(path: str, *, newest_first: bool = False) -> Iterator[str]:
    """A last line with no line end is being written, or was torn, and is left out."""
    with ExitStack() as stack:
        files = _open_generations(path, stack)
        for file in files if newest_first else reversed(files):
            for line in _backwards(file) if newest_first else file:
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
    end, unfinished = file.seek(0, os.SEEK_END), b""
    while end:
        start = file.seek(max(end - max(_BLOCK_BYTES, len(unfinished)), 0))
        *whole, torn = (file.read(end - start) + unfinished).split(b"\n")
        lines = [line + b"\n" for line in whole] + [torn]
        end, unfinished = start, lines.pop(0) if start else b""
        yield from reversed(lines)
