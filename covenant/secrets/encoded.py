"""Text that is written in base64, as in a Kubernetes Secret or a CI variable."""

import binascii
import re
from collections.abc import Iterator

from covenant.core.credentials import Span

_START = re.compile(rb"(?<!\\)[A-Za-z0-9+/]{27,64}")  # At least twenty characters, the length of an AWS key id.
_FULL_LINE = 60
_REST_OF_LINE = re.compile(rb"[A-Za-z0-9+/]*")
_NEXT_LINE = re.compile(rb"(?:\r?\n[ \t]*|\\n)([A-Za-z0-9+/]+)(?![\w.:-])")
_TEXT = re.compile(rb"[\t\n\r -~]{18}")


def encoded_texts(data: bytes, runs: list[Span]) -> Iterator[tuple[Span, str]]:
    """Each stretch of base64 that holds text, and that text. `runs` are the long runs of the data."""
    done = 0
    for start, end in runs:
        if start < done:
            continue
        head = _START.search(data, start, end)
        if head is None or not _TEXT.match(_decoded(head[0])):
            continue
        lines, done = _lines_from(data, head.start())
        yield (head.start(), done), _decoded(b"".join(lines)).decode(errors="replace")


def _lines_from(data: bytes, start: int) -> tuple[list[bytes], int]:
    """The lines of base64 that a tool has wrapped, and where they end."""
    lines = []
    line = _REST_OF_LINE.match(data, start)
    while line:
        lines.append(line[line.lastindex or 0])
        start = line.end()
        if len(lines[-1]) < _FULL_LINE or len(lines[-1]) % 4:
            break
        line = _NEXT_LINE.match(data, start)
    return lines, start


def _decoded(encoded: bytes) -> bytes:
    if len(encoded) % 4 == 1:
        encoded = encoded[:-1]
    return binascii.a2b_base64(encoded + b"==")
