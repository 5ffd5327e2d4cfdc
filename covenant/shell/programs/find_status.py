"""The tests of `find` that look at a file's size, age or mode."""

from __future__ import annotations

import time

from covenant.shell.values import integer

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Callable

_UNITS = {"c": 1, "w": 2, "b": 512, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}


def _compare(actual: int, wanted: str) -> bool | None:
    number = integer(wanted.lstrip("+-"))
    if number is None:
        return None
    return actual > number if wanted[0] == "+" else actual < number if wanted[0] == "-" else actual == number


def _size(status: os.stat_result, value: str) -> bool | None:
    unit = _UNITS.get(value[-1:], 512)
    return _compare(-(-status.st_size // unit), value.rstrip("".join(_UNITS)))


def _age(unit: int, rounding: int) -> Callable[[os.stat_result, str], bool | None]:
    def test(status: os.stat_result, value: str) -> bool | None:
        units = int((time.time() - status.st_mtime) // unit)
        return _compare(units + (0 if value.startswith("-") else rounding), value)

    return test


STATUS_TESTS: dict[str, Callable[[os.stat_result, str], bool | None]] = {
    "-empty": lambda status, _: not status.st_size,
    "-executable": lambda status, _: bool(status.st_mode & 0o111),
    "-mmin": _age(60, 1),
    "-mtime": _age(86400, 0),
    "-size": _size,
}
