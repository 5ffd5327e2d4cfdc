"""Where a text has the shape of a key, found without the library, which takes long to load.

Trying 400 patterns on all of a text would be slower still. So long runs are found first, then the formats' clues
around those runs, and a pattern is compiled and tried only where its clue stands.
"""

import functools
import re
from collections.abc import Iterator
from operator import itemgetter

from msgspec import Struct

from covenant.core.credentials import Span
from covenant.secrets.formats import Format, all_formats
from covenant.secrets.runs import LONG_RUN, REACH, has_run, is_base64, widened

COMPANION_REACH = 16_384  # How far from a key its account's id is looked for.
_LONGEST_MATCH = 4096
_BLOB_EDGE = 256
_LAYOUT = b" \t\r\n\"'(),=[]{};#*<>"  # Half of source code, and next to nothing of any clue.
_LOWER = bytes(range(256)).lower()
_ESCAPE = re.compile(rb"(?:\\[nrt]|%[0-9A-Fa-f]{2}|_)\Z")
_REST_OF_TOKEN = re.compile(rb"[\w-]*")


class Shape(Struct, frozen=True):
    format: Format
    match: Span  # With the name in front, if the format has one.
    value: Span
    follows_escape: bool  # Such as `\n` or `%3D`, which the pattern takes for part of a word.


def shapes(data: bytes, regions: list[Span], runs: list[Span], path: str) -> Iterator[Shape]:
    """`runs` are the long runs of the regions."""
    tried_to: dict[Format, int] = {}
    windows = widened(_without_blobs(data, runs), REACH, 2 * LONG_RUN)
    for position, each in sorted([*_clues_in(data, windows), *_loose_clues(data, regions, path)], key=itemgetter(0)):
        if position < tried_to.get(each, 0) or (each.path and not re.search(each.path, path)):
            continue
        shape = _shape_at(data, position, each) if _has_room(data, position, each) else None
        if shape and _has_companions(data, position, each):
            tried_to[each] = shape.value[1]
            yield shape


def _without_blobs(data: bytes, runs: list[Span]) -> list[Span]:
    """What looks like a key in the middle of an embedded picture is chance."""
    kept = []
    for start, end in runs:
        if end - start > 4 * _BLOB_EDGE and is_base64(data[start + _BLOB_EDGE : end - _BLOB_EDGE]):
            kept += [(start, start + _BLOB_EDGE), (end - _BLOB_EDGE, end)]
        else:
            kept.append((start, end))
    return kept


def _clues_in(data: bytes, windows: list[Span]) -> Iterator[tuple[int, Format]]:
    for start, end in windows:
        window = data[start:end].lower()
        found = _any_clue().search(window)
        while found:
            for each in _formats_by_clue(found[0]):
                yield start + found.start(), each
            found = _any_clue().search(window, found.start() + 1)


def _loose_clues(data: bytes, regions: list[Span], path: str) -> Iterator[tuple[int, Format]]:
    """Those of the few formats that need no long run. Each costs a pass, so the passes are over a shorter text."""
    by_stem = _formats_for_anywhere(tuple(each for each, paths in _formats_for_some_paths() if paths.search(path)))
    for start, end in regions:
        squeezed = data[start:end].translate(_LOWER, _LAYOUT)
        for stem in filter(squeezed.__contains__, by_stem):
            region = data[start:end].lower()
            for finder, each in by_stem[stem]:
                for found in finder.finditer(region):
                    yield start + found.start(), each


def _has_room(data: bytes, position: int, each: Format) -> bool:
    """Whether the text there has the plain parts of a match. That spares compiling most patterns."""
    near = data[max(position - each.lead[1], 0) : position + min(each.width or _LONGEST_MATCH, _LONGEST_MATCH)]
    return has_run(near, each.run) and each.text.encode() in near.lower()


def _shape_at(data: bytes, position: int, each: Format) -> Shape | None:
    least, most = each.lead
    start = max(position - most, 0)
    follows_escape = least == most and _ESCAPE.search(data, max(start - 3, 0), start) is not None
    offset = start if follows_escape else max(start - 4, 0)  # A pattern may look behind.
    match = each.compiled.match(data[offset : position + _LONGEST_MATCH], start - offset)
    if match is None:
        return None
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


@functools.cache
def _formats_for_some_paths() -> list[tuple[Format, re.Pattern[str]]]:
    return [(each, re.compile(each.path)) for each in all_formats() if each.anywhere and each.path]


@functools.cache
def _formats_for_anywhere(for_this_path: tuple[Format, ...]) -> dict[bytes, list[tuple[re.Pattern[bytes], Format]]]:
    """By the shortest clue that is part of theirs, as it stands in squeezed text."""
    formats = [each for each in all_formats() if each.anywhere and not each.path]
    clues = [(clue.encode(), run, each) for each in (*formats, *for_this_path) for clue, run in each.clues.items()]
    stems = sorted((clue.translate(None, _LAYOUT) for clue, _, _ in clues), key=len)
    by_stem: dict[bytes, list[tuple[re.Pattern[bytes], Format]]] = {}
    for clue, run, each in clues:
        stem = next(filter(clue.translate(None, _LAYOUT).__contains__, stems))
        by_stem.setdefault(stem, []).append((re.compile(_source(clue, run)), each))
    return by_stem


@functools.cache
def _formats_by_clue(found: bytes) -> list[Format]:
    """The longest clue at a place is the one that is found, and a shorter one can be part of it."""
    starts = {found[:length].decode() for length in range(1, len(found) + 1)}
    return [each for each in all_formats() if not each.anywhere and not starts.isdisjoint(each.clues)]


@functools.cache
def _any_clue() -> re.Pattern[bytes]:
    runs: dict[bytes, int] = {}
    for each in all_formats():
        if not each.anywhere:
            for clue, run in each.clues.items():
                runs[clue.encode()] = min(run, runs.get(clue.encode(), run))
    return re.compile(_tree(runs))


def _tree(runs: dict[bytes, int]) -> bytes:
    """One pattern for all the clues, in which those that start alike share a branch."""
    rests: dict[bytes, dict[bytes, int]] = {}
    for clue, run in runs.items():
        if clue:
            rests.setdefault(clue[:1], {})[clue[1:]] = run
    branches = [re.escape(first) + _tree(rest) for first, rest in rests.items()]
    if b"" in runs:
        branches.append(_source(b"", runs[b""]))
    if len(branches) == 1:
        return branches[0]
    return b"(?:%b)" % b"|".join(branches)


def _source(clue: bytes, run: int) -> bytes:
    if run:
        return re.escape(clue) + rb"(?=[\w+/=-]{%d})" % run
    return re.escape(clue)
