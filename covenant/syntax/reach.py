"""How far a change reaches into the syntax tree. Beyond that, the two sides of a file have the same matches.

Any doubt makes the reach wider, which only costs a second parse.
"""

import enum
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from covenant.core.credentials import Span
from covenant.core.diff import Run
from covenant.core.text import with_lf
from covenant.syntax.languages import SCRIPTS

_C_LIKE = r"/\*|\*/|\\$"
_TEMPLATES = rf"{_C_LIKE}|`|\$\{{"
_LONE_QUOTE = r'^(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+"'
_OF_RUBY = (
    _LONE_QUOTE,
    _LONE_QUOTE.replace('"', "'"),
    r"\\['\"]|\\$|`|^[ \t]*=(?:begin|end)",
    r"<<[~-]?[\w'\"]|^[ \t]*(?!(?:end|else|begin|ensure|rescue|private|protected)$)\w+$",  # The ends of a heredoc.
    r"/[ \t]*$|^[ \t]*/|/[a-z]*x\b|%\w?[|!/]",  # Of a regex or a `%` string. One in brackets is caught by counting.
    # Those of a block whose body was not indented again.
    r"(?:^[ \t]*(?:module|class|def|if|unless|while|begin)\b.*+|\bdo(?: \|[^|\n]*+\|)?|\A\s*+end)\s*+\Z",
)
# What can turn other lines from code into a string or a comment, or back.
DELIMITERS = {
    "python": r"\"\"\"|'''|\\$",
    "go": rf"{_C_LIKE}|`",
    "java": rf'{_C_LIKE}|"""',
    "kotlin": rf'{_C_LIKE}|"""',
    "csharp": rf'{_C_LIKE}|"""|@\$?"|^[ \t]*#|{_LONE_QUOTE}',
    "rust": rf'{_C_LIKE}|#"|"#|\\"|\'"\'|{_LONE_QUOTE}',
    "ruby": "|".join(_OF_RUBY),
    "typescript": _TEMPLATES,
    **dict.fromkeys(["c", "cpp"], rf'{_C_LIKE}|R"|\)\w*"|^[ \t]*#[ \t]*(?:if|el|endif)'),
    **dict.fromkeys(["javascript", "tsx"], rf"{_TEMPLATES}|</?[\w>]|^[ \t]*[{{}}][ \t]*$"),
}
# With nothing in them or in front of them that could end or hide another delimiter. The group is the code in front.
_TRIPLE_QUOTED = r'^([^"\'\\#\n]*+)"""(?:(?:[^"\'\\\n]|\'(?!\'\'))*+\n)*+[^"\'\\#\n]*+"""(?!")'
_BLOCK_COMMENT = r'^([ \t]*)/\*(?:[^*/`"]|\*(?!/)|/(?!\*))*+\*/[ \t]*$'
_TEMPLATE_IN_A_LINE = r"^([^`\"'/\n]*+)`(?:[^`\\/$\n]|\$\{[^`{}\n]*+\}|\$(?!\{)|/(?![/*]))*+`"
_LINES_LOOKED_AT = 1000


class Sight(enum.StrEnum):
    """What a rule looks at."""

    NODE = "node"  # A node and what it holds.
    ANCESTORS = "ancestors"  # Also the nodes around it, but not the root.
    FILE = "file"


# Two such lines keep a match apart from a change. The first can be the head of its block, with a decorator above it.
# A label such as `public:` stands at the margin, but inside its block.
_NEW_START = {Sight.NODE: re.compile(r"\s*[^\W\d]"), Sight.ANCESTORS: re.compile(r"(?!\w+:$)[^\W\d]")}


class _Hunk(Struct, frozen=True):
    first: int  # Its lines in the own side, counted from 0. It has none there if they were only removed.
    end: int
    own: str
    other: str


def is_self_contained(language: str, lines: str) -> bool:
    """Whether all other lines are code, string or comment, and in the same brackets, as without these."""
    if language not in DELIMITERS:
        return False
    closed = _TRIPLE_QUOTED if language == "python" else _BLOCK_COMMENT
    rest = re.sub(closed, r"\1", with_lf(lines), flags=re.MULTILINE)
    if language in ("go", *SCRIPTS):
        rest = re.sub(_TEMPLATE_IN_A_LINE, r"\1", rest, flags=re.MULTILINE)
    return not re.search(DELIMITERS[language], rest, re.MULTILINE) and _closes_its_brackets(rest)


def _closes_its_brackets(text: str) -> bool:
    """Each that it opens, and no other."""
    depths = list(itertools.accumulate(1 if each in "([{" else -1 for each in re.findall(r"[][(){}]", text)))
    return not depths or (min(depths) == 0 and depths[-1] == 0)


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
        """A parser reads on, so what lies well above a change is out of reach whatever the change is."""
        spans: list[Span] = []
        for hunk in self._hunks:
            if not self._is_whole_statements(hunk):
                return [*spans, (self._edge_above(hunk, Sight.ANCESTORS), len(self._text))]
            spans.append((self._edge_above(hunk, sight), self._edge_below(hunk, sight)))
        return spans

    def _edge_above(self, hunk: _Hunk, sight: Sight) -> int:
        line = self._second_start(range(hunk.first - 1, -1, -1), sight)
        return self._offset(line or 0)

    def _edge_below(self, hunk: _Hunk, sight: Sight) -> int:
        line = self._second_start(range(hunk.end, len(self._lines)), sight)
        return self._offset(line + 1 if line else len(self._lines))

    def _second_start(self, numbers: range, sight: Sight) -> int | None:
        starts = (number for number in numbers[:_LINES_LOOKED_AT] if _NEW_START[sight].match(self._lines[number]))
        return next(itertools.islice(starts, 1, None), None)

    def _is_whole_statements(self, hunk: _Hunk) -> bool:
        following = next(filter(_is_code, self._lines[hunk.end : hunk.end + _LINES_LOOKED_AT]), "")
        return all(
            is_self_contained(self._language, text) and _stands_alone(text, following)
            for text in (hunk.own, hunk.other)
        )

    @functools.cached_property
    def _hunks(self) -> list[_Hunk]:
        own, other = _by_common_lines_above(self._own), _by_common_lines_above(self._other)
        hunks, differing = [], 0
        for common in sorted(own.keys() | other.keys()):
            first = common + differing
            differing += own[common].count("\n")
            hunks.append(_Hunk(first, common + differing, own[common], other[common]))
        return hunks

    @functools.cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    @functools.cached_property
    def _lengths_above(self) -> list[int]:
        return list(itertools.accumulate(map(len, self._lines), initial=0))

    def _offset(self, line: int) -> int:
        return self._lengths_above[line] + line


def _by_common_lines_above(runs: list[Run]) -> dict[int, str]:
    texts: dict[int, str] = defaultdict(str)
    differing = 0
    for first, text in runs:
        texts[first - 1 - differing] += text
        differing += text.count("\n")
    return texts


def _stands_alone(text: str, following: str) -> bool:
    """Whether these lines are not the head of what follows."""
    lines = list(filter(_is_code, text.split("\n")))
    if lines and following.lstrip().startswith("{"):
        return False
    outermost = min(map(_indentation, lines), default=_indentation(following))
    starts = [line.lstrip()[0] for line in lines if _indentation(line) == outermost]
    ends_with_decorator = "".join(starts).rstrip(")").endswith("@")
    return outermost >= _indentation(following) and not ends_with_decorator


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("#", "//"))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
