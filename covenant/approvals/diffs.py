"""A change as a human reads it before approving, with no secret in it."""

import difflib
import operator
import re

from covenant.core.credentials import MASK, TextKind, is_credential, kind_of_file
from covenant.core.observation import NoText, Side
from covenant.core.text import count, printable, with_lf
from covenant.judge.masking import Mask

_CONTEXT = 2
_MAX_LINES = 1000
_FILE_OF_SECRETS = (
    r"(?i)(?:^|/)(?:\.env(?:\.(?!example|sample|template)[^/]+)?|\.(?:netrc|pgpass|htpasswd)|id_(?:rsa|ecdsa|ed25519)"
    r"|\.?(?:secret|credential|password)s?(?:\.(?:ya?ml|json|toml|ini|txt))?)$|\.(?:env|key|pem|secret)$"
)
_LONE_PASSWORD = r"(?=.{0,200}\d)(?=.{0,200}[A-Za-z])[^\s.=:/{]{10,200}\s*"  # As all that a file holds.
_NAME_IN_FRONT = r"""\s*(?:export )?"?[A-Za-z_][\w.-]{0,63}"?(?: ?=(?=[^=])|: |:$)"""
_OPENS_BLOCK = r"([\s-]*)([\w.-]+): *[|>][+-]?\s*"
_NAME_OR_VALUE = r"""([\s-]*"?(name|key|value)"?: *)["']?([\w.-]*)"""


def masked_diff(path: str, before: Side, after: Side, mask: Mask) -> str:
    if after is None:
        return "(the file is deleted)\n"
    if isinstance(after, NoText):
        return "(the new content is not text, or is too large to show)\n"
    old = _lines(before) if isinstance(before, str) else []
    rows = _hunks(old, _lines(after))
    if not rows:
        return "(the text stays the same)\n"
    shown, kind, curtain = [], kind_of_file(path), _Curtain(path, after)
    for row in rows[:_MAX_LINES]:
        text = row if row.startswith("@") else row[0] + mask.hide([curtain.cover(row[1:])], kind)[0]
        shown.append(printable(text.expandtabs(4)) + "\n")
    if len(rows) > _MAX_LINES:
        shown.append(f"({count(len(rows) - _MAX_LINES, 'more line')} of this change cannot be shown here)\n")
    return "".join(shown)


class _Curtain:
    """Hides the values that one line alone does not show to be secret. It is given a diff's lines in order."""

    def __init__(self, path: str, text: str) -> None:
        self._hides_all = bool(re.search(_FILE_OF_SECRETS, path) or re.fullmatch(_LONE_PASSWORD, text))
        self._block_indent: int | None = None  # Of `password: |`, while its lines last.
        self._hides_value = False  # After `name: DB_PASSWORD`.

    def cover(self, line: str) -> str:
        if not line.strip():
            return line
        if self._hides_all:
            name = re.match(_NAME_IN_FRONT, line)
            return name[0] + MASK if name else MASK

        indent = len(line) - len(line.lstrip())
        if self._block_indent is not None and indent > self._block_indent:
            return line[:indent] + MASK
        opener = re.fullmatch(_OPENS_BLOCK, line[:200])
        self._block_indent = len(opener[1]) if opener and _names_a_secret(opener[2]) else None

        member = re.match(_NAME_OR_VALUE, line)
        if member and member[2] != "value":
            self._hides_value = _names_a_secret(member[3])
        elif member and self._hides_value:
            return member[1] + MASK
        return line


def _names_a_secret(name: str) -> bool:
    return is_credential(name, "a1b2c3d4", TextKind.OTHER)


def _lines(text: str) -> list[str]:
    return with_lf(text).removesuffix("\n").split("\n") if text else []


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines both start with."""
    return [*map(operator.eq, old, new), False].index(False)


def _hunks(old: list[str], new: list[str]) -> list[str]:
    """difflib takes quadratic time, so it gets only the middle that differs, and only if that is short."""
    start = max(_alike(old, new) - _CONTEXT, 0)
    end = max(_alike(old[start:][::-1], new[start:][::-1]) - _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) + len(new) > 4 * _MAX_LINES:
        return [f"@@ line {start + 1}", *(f"+{line}" for line in new), *(f"-{line}" for line in old)]
    rows = list(difflib.unified_diff(old, new, n=_CONTEXT, lineterm=""))[2:]
    for number, row in enumerate(rows):
        header = re.match(r"@@ \S+ \+(\d+)", row)
        if header:
            rows[number] = f"@@ line {start + int(header[1])}"
    return rows
