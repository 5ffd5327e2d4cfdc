"""Long runs of the characters that keys are made of. They are rare in ordinary text, and very quick to find."""

import string

from covenant.core.credentials import Span

TOKEN_CHARACTERS = string.ascii_letters + string.digits + "_-+/="
LONG_RUN = 27  # Few names in code are as long, and most keys are. So are twenty characters in base64.
REACH = 80  # How far in front of its run a key's name can start.

# With all such characters made one, a run is a plain string, which is found many times as fast as a class.
_AS_X = bytes(ord("x") if chr(code) in TOKEN_CHARACTERS else ord(" ") for code in range(256))
_SHORTEST_RUN = b"x" * LONG_RUN
_BASE64 = (string.ascii_letters + string.digits + "+/").encode()


def is_base64(data: bytes) -> bool:
    return not data.translate(None, _BASE64)


def has_run(data: bytes, length: int) -> bool:
    return b"x" * length in data.translate(_AS_X)


def long_runs(data: bytes, regions: list[Span]) -> list[Span]:
    runs = []
    for start, end in regions:
        simplified = data[start:end].translate(_AS_X) + b" "
        first = simplified.find(_SHORTEST_RUN)
        while first >= 0:
            last = simplified.index(b" ", first)
            runs.append((start + first, start + last))
            first = simplified.find(_SHORTEST_RUN, last)
    return runs


def widened(spans: list[Span], before: int, after: int) -> list[Span]:
    """Spans, in order, each with a margin, and joined where they then touch."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and start - before <= joined[-1][1]:
            joined[-1] = joined[-1][0], end + after
        else:
            joined.append((max(start - before, 0), end + after))
    return joined


def without(spans: list[Span], holes: list[Span]) -> list[Span]:
    """Both are in order, and each hole lies within a span."""
    edges = sorted(edge for span in (*spans, *holes) for edge in span)
    return list(zip(edges[::2], edges[1::2], strict=True))
