"""Search and replace, as the hosts' editing tools do it."""

import re

from covenant.core.text import with_lf
from covenant.hosts.model import Quirk

STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


class Unpredictable(Exception):
    """The host will refuse the edit, or apply it in a way that we cannot work out."""


def replace(text: str | None, old: str, new: str, everywhere: bool, quirks: frozenset[Quirk]) -> str:
    if not old:
        if text and text.strip() and Quirk.EMPTY_OVERWRITES not in quirks:
            raise Unpredictable
        return new
    if text is None:
        raise Unpredictable
    plain = with_lf(text)
    if old not in plain and Quirk.FOLD_QUOTES in quirks:
        old, new = _as_quoted_in(plain, old, new)
    hits = plain.count(old)
    if not hits or (hits > 1 and not everywhere):
        raise Unpredictable
    if not new and Quirk.DELETE_LINE_END in quirks and not old.endswith("\n") and old + "\n" in plain:
        old += "\n"
    if Quirk.SPREAD_CRLF not in quirks:
        return _splice(text, plain.split(old), old, new)
    result = plain.replace(old, new)
    if Quirk.KEEP_FINAL_NEWLINE in quirks:
        if not plain.endswith("\n"):
            result = result.removesuffix("\n")
        elif not result.endswith("\n"):
            result += "\n"
    return with_endings_of(text, result)


def with_endings_of(model: str | None, text: str) -> str:
    """One CRLF in the model makes every line of the text end so."""
    return with_lf(text).replace("\n", "\r\n") if model and "\r\n" in model else text


def _splice(text: str, kept: list[str], old: str, new: str) -> str:
    """Join the kept parts, whose lines get their own endings back. New lines get the file's usual one."""
    if "\r" not in text:
        return new.join(kept)
    if 2 * text.count("\r\n") > text.count("\n"):
        new = with_endings_of(text, new)
    endings = ["\r\n" if line.endswith("\r") else "\n" for line in text.split("\n")]
    restored, first = [], 0
    for part in kept:
        *lines, rest = part.split("\n")
        restored.append("".join(line + endings[number] for number, line in enumerate(lines, first)) + rest)
        first += len(lines) + old.count("\n")
    return new.join(restored)


def _as_quoted_in(text: str, old: str, new: str) -> tuple[str, str]:
    """Find `old` whatever its quotes, and give `new` the kind of quotes that the file has there."""
    start = text.translate(STRAIGHT_QUOTES).find(old.translate(STRAIGHT_QUOTES))
    if start < 0:
        raise Unpredictable
    found = text[start : start + len(old)]
    for straight, opening, closing in (('"', "“", "”"), ("'", "‘", "’")):
        if opening in found or closing in found:
            new = _curled(new, straight, opening, closing)
    return found, new


def _curled(text: str, straight: str, opening: str, closing: str) -> str:
    """A quote opens at the start, and after white space, an opening bracket or a dash."""
    opened = re.sub(rf"(?<![^ \t\n\r(\[{{–—]){straight}", opening, text)
    return opened.replace(straight, closing)
