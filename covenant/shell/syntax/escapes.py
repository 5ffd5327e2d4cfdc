"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

from __future__ import annotations

_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_HEX_WIDTH = {"x": 2, "u": 4, "U": 8}


def unescape(text: str) -> str:
    pieces, position = [], 0
    while (found := text.find("\\", position)) >= 0:
        value, end = _escape(text, found + 1)
        pieces += [text[position:found], value]
        position = end
    return "".join(pieces) + text[position:]


def _escape(text: str, start: int) -> tuple[str, int]:
    letter = text[start : start + 1]
    if letter in _LETTERS:
        return _LETTERS[letter], start + 1
    if digits := _leading(text[start : start + 3], "01234567"):
        return chr(int(digits, 8) & 0xFF), start + len(digits)
    if digits := _leading(text[start + 1 : start + 1 + _HEX_WIDTH.get(letter, 0)], "0123456789abcdefABCDEF"):
        code = int(digits, 16)
        return chr(code if code < 0xD800 or 0xE000 <= code <= 0x10FFFF else 0xFFFD), start + 1 + len(digits)
    return "\\", start


def _leading(text: str, alphabet: str) -> str:
    return text[: len(text) - len(text.lstrip(alphabet))]
