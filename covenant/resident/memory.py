"""A forked process copies each page at its first write, which is half of a call's time. A spare worker does it ahead.

Copying them all would take longer than a call, so each worker notes for the next which ones it has. Only on Linux.
"""

import contextlib
import ctypes
import mmap
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

_MADV_POPULATE_READ, _MADV_POPULATE_WRITE = 22, 23  # Linux before 5.14 refuses them, which does no harm.
_LARGEST_BYTES = 64 << 20
_ENTRY_BYTES = 8  # In /proc/PID/pagemap. The lowest bit of the last byte says that no other process has the page.
_LOWEST_BIT = bytes(number & 1 for number in range(256))
_RUN = re.compile(b"\1{1,256}")
_RUNS_BETWEEN_LOOKS = 32

_madvise = ctypes.CDLL(None).madvise
_madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


class PageUse:
    """Of this process's memory as it is now. Nothing here changes a byte of it."""

    def __init__(self) -> None:
        self._code: list[tuple[int, int]] = []
        self._data: list[tuple[int, mmap.mmap]] = []  # A start, and a shared byte for each page from there on.
        maps = Path("/proc/self/maps")
        if sys.platform != "linux" or not maps.exists():
            return
        for line in maps.read_bytes().splitlines():
            addresses, access = line.split()[:2]
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            if end - start > _LARGEST_BYTES:
                continue
            if access == b"rw-p":
                self._data.append((start, mmap.mmap(-1, (end - start) // mmap.PAGESIZE)))
            elif access.startswith(b"r"):
                self._code.append((start, end - start))

    def note(self) -> None:
        with contextlib.suppress(OSError, IndexError), open("/proc/self/pagemap", "rb", buffering=0) as pagemap:
            for start, used in self._data:
                entries = os.pread(pagemap.fileno(), len(used) * _ENTRY_BYTES, start // mmap.PAGESIZE * _ENTRY_BYTES)
                used[:] = entries[_ENTRY_BYTES - 1 :: _ENTRY_BYTES].translate(_LOWEST_BIT)

    def claim(self, until: Callable[[], object]) -> None:
        ranges = [(start, size, _MADV_POPULATE_READ) for start, size in self._code]
        for start, used in self._data:
            for run in _RUN.finditer(used):
                ranges.append((start + run.start() * mmap.PAGESIZE, len(run[0]) * mmap.PAGESIZE, _MADV_POPULATE_WRITE))
        for number, arguments in enumerate(ranges):
            if number % _RUNS_BETWEEN_LOOKS == 0 and until():
                return
            _madvise(*arguments)
