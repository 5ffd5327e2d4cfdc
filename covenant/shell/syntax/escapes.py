"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

import re

from covenant.shell.values import UNKNOWN

_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_ESCAPE = re.compile(r"\\([0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|.)")
_RAW_BYTES = re.compile("[\udc80-\udcff]+")


def unescape(text: str) -> str:
    return _RAW_BYTES.sub(_decoded, _ESCAPE.sub(_character, text))


def _byte(code: int) -> str:
    return bytes([code]).decode(errors="surrogateescape")


def _decoded(run: re.Match[str]) -> str:
    """Octal and `\\x` escapes give bytes, several of which can make one character."""
    return run[0].encode(errors="surrogateescape").decode(errors="surrogateescape")


def _character(escape: re.Match[str]) -> str:
    body = escape[1]
    if body[0] in "01234567":
        return _byte(int(body, 8) & 0xFF)
    if len(body) == 1:
        return _LETTERS.get(body, escape[0])
    code = int(body[1:], 16)
    if body[0] == "x":
        return _byte(code)
    if 0xD800 <= code < 0xE000 or code > 0x10FFFF:
        return UNKNOWN
    return chr(code)
