"""Bytes to text, and text that is safe to show."""

import itertools
from collections.abc import Iterator

import webencodings

from covenant.core.errors import Failure

MAX_TEXT_BYTES = 64 << 20
SNIFF_BYTES = 1 << 16

# What String.prototype.trim removes, which is not what str.strip does.
_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
_UNPRINTABLE = (
    (0x00, 0x20),
    (0x7F, 0xA0),
    (0x2028, 0x202F),  # Line separators, and overrides that reorder what a reader sees.
    (0x2066, 0x206A),
)


def decode(data: bytes) -> str | None:
    """The text of a file, or None for a binary: one with both a NUL and bytes that do not decode."""
    try:
        text: str = webencodings.decode(data, "utf-8", "strict" if b"\0" in data else "replace")[0]
    except UnicodeDecodeError:
        return None
    return text


def too_large(name: str) -> Failure:
    return Failure("too-large", f"{name} is above 64 MiB, the limit for text that a rule must read")


def starts_binary(head: bytes) -> bool:
    """Whether the first bytes of a file that is too large to read show it to be binary."""
    return all(decode(head[: len(head) - cut]) is None for cut in range(4))  # A character may be cut in two.


def trim(text: str) -> str:
    return text.strip(_SPACE)


def trimmed_lines(text: str) -> Iterator[str]:
    return map(str.strip, text.split("\n"), itertools.repeat(_SPACE))


def well_formed(text: str) -> str:
    """Without the lone surrogates that non-UTF-8 file names and JSON escapes can hold. The length is kept."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    if text.isprintable():
        return text
    escapes = {code: ascii(chr(code))[1:-1] for span in _UNPRINTABLE for code in range(*span)}
    return text.translate(escapes).encode(errors="backslashreplace").decode()


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_lf(text: str) -> str:
    """With plain line endings. Looking for one character is many times faster than a replacement that finds nothing."""
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n")
