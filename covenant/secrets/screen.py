"""Where a text has the shape of a key, found without the library, which takes long to load.

Trying 400 patterns on all of a text would be slower still, so one is compiled and tried only where its clue stands.
Most clues are looked for only around long runs, since some are everyday words.
"""

import re
from collections.abc import Iterator
from operator import itemgetter

from msgspec import Struct

from covenant.core.credentials import Span
from covenant.secrets.clues import clues_for
from covenant.secrets.formats import Format
from covenant.secrets.runs import LONG_RUN, REACH, has_run, is_base64, widened, without

COMPANION_REACH = 16_384  # How far from a key its account's id is looked for.
_LONGEST_MATCH = 4096
_BLOB_EDGE = 256
_ESCAPE = re.compile(rb"\\[nrt]|%[0-9A-Fa-f]{2}")
_REST_OF_TOKEN = re.compile(rb"[\w-]*")


class Shape(Struct, frozen=True):
    format: Format
    match: Span  # With the name in front, if the format has one.
    value: Span
    follows_escape: bool  # Such as `\n` or `%3D`, which the pattern takes for part of a word.


def shapes(data: bytes, regions: list[Span], runs: list[Span], path: str) -> Iterator[Shape]:
    """`runs` are the long runs of the regions."""
    blobs = _blobs(data, runs)
    windows = widened(runs, REACH, 2 * LONG_RUN)
    candidates = list(clues_for(path, anywhere=True).found_in(data, without(regions, blobs)))
    if windows:
        candidates += clues_for(path, anywhere=False).found_in(data, without(windows, blobs))
    tried_to: dict[Format, int] = {}
    for position, each in sorted(candidates, key=itemgetter(0)):
        if position < tried_to.get(each, 0) or not _has_room(data, position, each):
            continue
        shape = _shape_at(data, position, each)
        if shape and _has_companions(data, position, each):
            tried_to[each] = shape.value[1]
            yield shape


def _blobs(data: bytes, runs: list[Span]) -> list[Span]:
    """What looks like a key in the middle of an embedded picture is chance."""
    middles = [(start + _BLOB_EDGE, end - _BLOB_EDGE) for start, end in runs if end - start > 4 * _BLOB_EDGE]
    return [(start, end) for start, end in middles if is_base64(data[start:end])]


def _has_room(data: bytes, position: int, each: Format) -> bool:
    """Whether the text there has the plain parts of a match. That spares compiling most patterns."""
    near = data[max(position - each.lead[1], 0) : position + min(each.width or _LONGEST_MATCH, _LONGEST_MATCH)]
    return has_run(near, each.run) and each.text.encode() in near.lower()


def _shape_at(data: bytes, position: int, each: Format) -> Shape | None:
    earliest, end = max(position - each.lead[1], 0), position + _LONGEST_MATCH
    for start in _starts_after_escapes(data, earliest, max(position - each.lead[0], 0)):
        match = each.compiled.match(data[start:end])
        if match and match.start(1) == 0:
            return _shape_of(match, start, each, follows_escape=True)
    offset = max(earliest - 4, 0)  # A pattern may look behind.
    match = each.compiled.match(data[offset:end], earliest - offset)
    if match is None:
        return None
    return _shape_of(match, offset, each, follows_escape=False)


def _starts_after_escapes(data: bytes, earliest: int, latest: int) -> list[int]:
    """An underscore counts too, but only where a key can have no other start, since names are full of them."""
    if earliest == latest and data.endswith(b"_", 0, earliest):
        return [earliest]
    escapes = _ESCAPE.finditer(data, max(earliest - 3, 0), latest)
    return [escape.end() for escape in escapes if escape.end() >= earliest]


def _shape_of(match: re.Match[bytes], offset: int, each: Format, *, follows_escape: bool) -> Shape:
    """`offset` is where the matched text starts in the data."""
    groups = [each.group + 1] if each.group else range(2, each.compiled.groups + 1)
    first, last = match.span(next((group for group in groups if match[group]), 1))
    rest = _REST_OF_TOKEN.match(match.string, last)  # Some patterns are content with a token's first part.
    if rest:
        last = rest.end()
    whole = offset + match.start(1), offset + max(match.end(1), last)
    return Shape(each, whole, (offset + first, offset + last), follows_escape)


def _has_companions(data: bytes, position: int, each: Format) -> bool:
    near = data[max(position - COMPANION_REACH, 0) : position + COMPANION_REACH].lower() if each.beside else b""
    return all(any(text.encode() in near for text in texts) for texts in each.beside)
