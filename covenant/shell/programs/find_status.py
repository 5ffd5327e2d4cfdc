"""The tests of `find` that look at a file's size, age or mode."""

import math
import os
import time
from collections.abc import Callable

from covenant.shell.disk import FOLDER, LINK
from covenant.shell.invocation import Invocation
from covenant.shell.values import integer

_UNITS = {"c": 1, "w": 2, "b": 512, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}


def _compare(actual: int, wanted: str) -> bool | None:
    number = integer(wanted.lstrip("+-"))
    if number is None:
        return None
    if wanted.startswith("+"):
        return actual > number
    if wanted.startswith("-"):
        return actual < number
    return actual == number


def _size(status: os.stat_result, value: str) -> bool | None:
    unit = _UNITS.get(value[-1:], 512)
    return _compare(math.ceil(status.st_size / unit), value.rstrip("".join(_UNITS)))


def _age(unit: int, rounding: int) -> Callable[[os.stat_result, str], bool | None]:
    def test(status: os.stat_result, value: str) -> bool | None:
        units = int((time.time() - status.st_mtime) // unit)
        if not value.startswith("-"):
            units += rounding
        return _compare(units, value)

    return test


def _permissions(status: os.stat_result, value: str) -> bool | None:
    wanted = _bits(value.lstrip("-/"))
    mode = status.st_mode & 0o7777
    if not wanted:
        return None
    if value.startswith("-"):
        return mode & wanted == wanted
    if value.startswith("/"):
        return bool(mode & wanted)
    return mode == wanted


def _bits(mode: str) -> int:
    """Of an octal mode or one clause such as `u+x`; 0 for any other."""
    if mode and not mode.strip("01234567"):
        return int(mode[:6], 8)
    who, _, what = mode.replace("=", "+").partition("+")
    if who.strip("ugoa") or what.strip("rwx") or "," in mode:
        return 0
    shifts = {shift for letter, shift in (("u", 6), ("g", 3), ("o", 0)) if letter in who or who in ("", "a")}
    return sum(bit << shift for letter, bit in (("r", 4), ("w", 2), ("x", 1)) if letter in what for shift in shifts)


_TESTS: dict[str, Callable[[os.stat_result, str], bool | None]] = {
    "-empty": lambda status, _: not status.st_size,
    "-executable": lambda status, _: bool(status.st_mode & 0o111),
    "-mmin": _age(60, 1),
    "-mtime": _age(86400, 0),
    "-perm": _permissions,
    "-size": _size,
}


def status_test(call: Invocation, name: str, value: str, path: str, kind: str) -> bool | None:
    if name == "-empty" and kind == FOLDER:
        if any(below != FOLDER for _, below in call.overlay.walk(call.real(path))):
            return False
        return None  # It is empty once `-delete` has removed the folders in it.
    if name in ("-lname", "-ilname") or (name, value) == ("-xtype", "l"):
        return None if kind == LINK else False
    status = call.overlay.status(call.real(path, follow=False))
    if status and name == "-newer" and (reference := call.overlay.status(call.real(value))):
        return status.st_mtime_ns > reference.st_mtime_ns
    if status and name in _TESTS:
        return _TESTS[name](status, value)
    return None
