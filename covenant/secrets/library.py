"""Asking Kingfisher's scanner whether a shape is a key. Its validator, which tries a key online, is never made."""

import functools
import os
from typing import TYPE_CHECKING

from covenant.core import watchdog
from covenant.secrets.screen import COMPANION_REACH, Shape
from covenant.secrets.selection import short_id

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_LINE_REACH = 200
# A made-up token in two parts. A cache that does not find it has been tampered with.
_CANARY = "npm" + "_q7Lw2Zt9Rk4Hn8Vd3Xb6Jm1Pc5Yf0SgUe7Ta"


def confirms(shape: Shape, data: bytes, path: str, cache: str | None) -> bool:
    """`cache` is a folder for the compiled rules, which take ten times as long to compile as to load."""
    from kingfisher_sdk import ScanInput  # Slow to load, and rarely needed.

    start, end = shape.match
    reach = COMPANION_REACH if shape.format.beside else _LINE_REACH
    before = data[max(start - reach, 0) : start]
    if shape.follows_escape:
        before += b"\n"
    # The line break ends the key for patterns that know too few endings.
    excerpt = before + data[start:end] + b"\n" + data[end : end + reach]
    # The library leaves out whole folders and kinds of file by name, and we excuse no path.
    name = os.path.basename(path) if shape.format.path else "text"
    for finding in _scanner(cache).scan_input(ScanInput(path=name, data=excerpt)):
        place = finding.location
        overlaps = place["start_offset"] < len(before) + end - start and place["end_offset"] > len(before)
        if overlaps and short_id(finding.rule_id) == shape.format.id:
            return True
    return False


@functools.cache
def _scanner(cache: str | None) -> "Scanner":
    """With a folder of our own or none, the library's shared cache and its variable have no say."""
    from kingfisher_sdk import Rules, Scanner

    watchdog.rest()  # Compiling is no pattern's stall.
    scanner = Scanner(Rules(cache=cache is not None, cache_dir=cache), base64=False)
    if cache is not None and not scanner.scan(_CANARY):
        return _scanner(None)
    watchdog.tick()
    return scanner
