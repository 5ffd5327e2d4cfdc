"""How far a change reaches into the syntax tree. Beyond that, the two sides of a file have the same matches.

Every doubt is settled for the whole file, which only costs a second parse.
"""

import enum
import functools
import itertools
import re
from collections.abc import Iterable

from msgspec import Struct

from covenant.core.credentials import Span
from covenant.core.diff import Run
from covenant.core.text import with_lf

_C_LIKE = r"/\*|\*/|\\$"
_TEMPLATES = rf"{_C_LIKE}|`|\$\{{"
_LONE_QUOTE = r'^(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+"'
# What can turn other lines from code into a string or a comment, or back.
DELIMITERS = {
    "python": r"\"\"\"|'''|\\$",
    "go": rf"{_C_LIKE}|`",
    "java": rf'{_C_LIKE}|"""',
    "kotlin": rf'{_C_LIKE}|"""|\$\{{',
    "csharp": rf'{_C_LIKE}|"""|@\$?"|^[ \t]*#|{_LONE_QUOTE}',
    "rust": rf'{_C_LIKE}|#"|"#|\\"|\'"\'|{_LONE_QUOTE}',
    "typescript": _TEMPLATES,
    **dict.fromkeys(["c", "cpp"], rf'{_C_LIKE}|R"|\)\w*"|^[ \t]*#[ \t]*(?:if|el|endif)'),
    **dict.fromkeys(["javascript", "tsx"], rf"{_TEMPLATES}|</?[\w>]|^[ \t]*[{{}}][ \t]*$"),
}
# On lines of their own, and with nothing in them that could end or hide another delimiter.
_DOCSTRING = r'^[ \t]*"""(?:(?:[^"\'\\\n]|\'(?!\'\'))*+\n)*+[^"\'\\#\n]*+"""[ \t]*$'
_BLOCK_COMMENT = r'^[ \t]*/\*(?:[^*/`"]|\*(?!/)|/(?!\*))*+\*/[ \t]*$'
_LINES_LOOKED_AT = 1000


class Sight(enum.StrEnum):
    """What a rule looks at."""

    NODE = "node"  # A node and what it holds.
    ANCESTORS = "ancestors"  # Also the nodes around it, but not the root.
    FILE = "file"


# Two such lines keep a match apart from a change. The first can be the head of its block, with a decorator above it.
_NEW_START = {Sight.NODE: re.compile(r"\s*[^\W\d]"), Sight.ANCESTORS: re.compile(r"[^\W\d]")}


class _Hunk(Struct):
    own: str = ""
    other: str = ""


def keeps_strings_and_comments(language: str, runs: Iterable[Run]) -> bool:
    """Whether all other lines are code, string or comment as they would be without these."""
    if language not in DELIMITERS:
        return False
    whole_comment = _DOCSTRING if language == "python" else _BLOCK_COMMENT
    rests = (re.sub(whole_comment, "", with_lf(text), flags=re.MULTILINE) for _, text in runs)
    return not any(re.search(DELIMITERS[language], rest, re.MULTILINE) for rest in rests)


class Reach:
    """Of one change, in the text of one side. `own` are that side's differing lines."""

    def __init__(self, language: str, text: str, own: list[Run], other: list[Run]) -> None:
        self._language, self._text = language, text
        self._own, self._other = own, other
        self._spans: dict[Sight, list[Span]] = {Sight.FILE: [(0, len(text))]}

    def takes_in(self, matches: Iterable[Span], sight: Sight) -> bool:
        """Whether the other side could lack one of these."""
        if sight not in self._spans:
            self._spans[sight] = self._reached(sight)
        return any(start <= last and end >= first for start, end in matches for first, last in self._spans[sight])

    def _reached(self, sight: Sight) -> list[Span]:
        if not self._changes_whole_statements:
            return self._spans[Sight.FILE]
        spans = []
        for first, end, _ in self._hunks:
            above = self._second_start(range(first - 1, -1, -1), sight) or 0
            below = self._second_start(range(end, len(self._lines)), sight) or len(self._lines) - 1
            spans.append((self._offsets[above], self._offsets[below + 1]))
        return spans

    def _second_start(self, numbers: range, sight: Sight) -> int | None:
        starts = (number for number in numbers[:_LINES_LOOKED_AT] if _NEW_START[sight].match(self._lines[number]))
        return next(itertools.islice(starts, 1, None), None)

    @functools.cached_property
    def _changes_whole_statements(self) -> bool:
        if not keeps_strings_and_comments(self._language, [*self._own, *self._other]):
            return False
        for _, end, hunk in self._hunks:
            following = next(filter(_is_code, self._lines[end : end + _LINES_LOOKED_AT]), "")
            if not (_stands_alone(hunk.own, following) and _stands_alone(hunk.other, following)):
                return False
        return True

    @functools.cached_property
    def _hunks(self) -> list[tuple[int, int, _Hunk]]:
        """Each behind its first line and its end, counted from 0. They are the same where lines were only removed."""
        after_common_lines: dict[int, _Hunk] = {}
        for common, text in _placed(self._own):
            after_common_lines.setdefault(common, _Hunk()).own += text
        for common, text in _placed(self._other):
            after_common_lines.setdefault(common, _Hunk()).other += text
        hunks, differing = [], 0
        for common, hunk in sorted(after_common_lines.items()):
            first = common + differing
            differing += hunk.own.count("\n")
            hunks.append((first, common + differing, hunk))
        return hunks

    @functools.cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    @functools.cached_property
    def _offsets(self) -> list[int]:
        lengths = itertools.accumulate(map(len, self._lines), initial=0)
        return [length + breaks for breaks, length in enumerate(lengths)]


def _placed(runs: list[Run]) -> list[tuple[int, str]]:
    """Each run's text, behind the number of common lines above it."""
    placed, differing = [], 0
    for first, text in runs:
        placed.append((first - 1 - differing, text))
        differing += text.count("\n")
    return placed


def _stands_alone(text: str, following: str) -> bool:
    """Whether these lines close each bracket that they open and no other, and are not the head of what follows."""
    depths = list(itertools.accumulate(1 if each in "([{" else -1 for each in re.findall(r"[][(){}]", text)))
    if depths and (min(depths) < 0 or depths[-1]):
        return False
    return all(_indentation(line) >= _indentation(following) for line in filter(_is_code, text.split("\n")))


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("#", "//"))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
