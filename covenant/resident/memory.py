"""A forked process copies each page at its first use, which is half of a call's time. A spare worker does it ahead."""

import ctypes
import sys
from collections.abc import Callable
from pathlib import Path

_MADV_POPULATE_READ, _MADV_POPULATE_WRITE = 22, 23  # Linux before 5.14 refuses them, which does no harm.
_STEP_BYTES = 1 << 20

_madvise = ctypes.CDLL(None).madvise
_madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def claim_pages(until: Callable[[], object]) -> None:
    """No byte of memory changes."""
    maps = Path("/proc/self/maps")
    if sys.platform != "linux" or not maps.exists():
        return
    for line in maps.read_bytes().splitlines():
        addresses, access = line.split()[:2]
        start, end = (int(address, 16) for address in addresses.split(b"-"))
        advice = _MADV_POPULATE_WRITE if access == b"rw-p" else _MADV_POPULATE_READ
        if end - start > 64 * _STEP_BYTES or not access.startswith(b"r"):
            continue
        for step in range(start, end, _STEP_BYTES):
            if until():
                return
            _madvise(step, min(_STEP_BYTES, end - step), advice)
