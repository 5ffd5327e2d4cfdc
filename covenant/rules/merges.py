"""Assertions and tests that moved into a helper or a table, where one match now does the work of several.

A lost match is merged if all of its words, and so its values, still stand in the helper and its call, or in the table
and the code that runs it. The helper or that code must hold a match itself.
"""

import bisect
import functools
import re
from collections import Counter
from collections.abc import Iterator

from covenant.core import watchdog
from covenant.core.diff import Run
from covenant.core.observation import Change
from covenant.rules.hunks import NEAR_LINES, Hunks
from covenant.rules.items import Item
from covenant.rules.sources.parsed import runs_of, text_of
from covenant.rules.words import without_comments, words_of

_MAX_HEADING = 200  # Characters, so that a minified line costs little.
_MAX_BLOCK = 500  # Lines.
_DEFINITION = re.compile(
    r"""\b(?:def|fn|fun|function|func(?:\ \([^)]*\))?)\ (\w+)
    | \b(\w+)\ :?=\ (?:async\ )?(?:func|function\b|\(.*=>|\|)
    | \b(?:void|Task|private\ [^=(]*)\ (\w+)\(""",
    re.VERBOSE,
)
_CALL = re.compile(r"\b(\w+)\(|^[ \t]*(\w+)(?= [\w:@'\"]|$)")  # Ruby needs no brackets.
_REPETITION = re.compile(
    r"""^\s*(?:for|foreach)\b | \.(?:each|forEach|for)\b
    | ^\s*(?:@|\#?\[)[\w.]*(?:[pP]aramet|Theory|TestCase|rstest|test_case|DataProvider|DataRow)""",
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(r"(\w+)(?::[^=]*)? :?= ")
_ANNOTATION = ("@", "[", "#[")
_CONTINUATION = (")", "]", "}", "{")


class _NewSide:
    """A changed file as it is now, and the matches that it has."""

    def __init__(self, change: Change, matches: list[Item]) -> None:
        self._lines = without_comments(text_of(change, "post")).split("\n")
        self._removed = runs_of(change, "pre")
        self._added = runs_of(change, "post")
        spans = sorted(match.lines() for match in matches)
        self._firsts = [first for first, _ in spans]
        self._lasts = [last for _, last in spans]
        change.release()

    def helpers(self) -> Iterator[tuple[str, set[str]]]:
        """The name and the words of each function that holds a match."""
        for number, definition in _lines_with(_DEFINITION, [(1, "\n".join(self._lines))]):
            block = self._block(number)
            if self._has_match(block):
                yield "".join(definition.groups("")), self._words(block)

    def table_words(self) -> set[str]:
        """Those of the new loops and tables that hold a match, and of the new variables that hold their rows."""
        headings = list(_lines_with(_REPETITION, self._added))
        if len(headings) <= len(list(_lines_with(_REPETITION, self._removed))):
            return set()
        words: set[str] = set()
        names: set[str] = set()
        for number, heading in headings:
            block = self._block(number)
            if self._has_match(block):
                words |= self._words(block)
                names.update(re.findall(r"\w+", heading.string))
        for number, assignment in _lines_with(_ASSIGNMENT, self._added):
            if assignment[1] in names:
                words |= self._words(self._block(number))
        return words

    def new_calls(self) -> set[str]:
        """The functions that it calls more often than before."""
        added = _calls("".join(text for _, text in self._added))
        removed = _calls("".join(text for _, text in self._removed))
        return set(added - removed)

    def replacements(self, lost: list[Item]) -> Iterator[tuple[Item, str]]:
        """Each lost match with the new lines that stand in its place, or close by."""
        old_hunks = Hunks(self._removed)
        new_hunks = Hunks(self._added)
        places = [new_hunks.common_line(first) for first, _ in self._added]
        for item in lost:
            watchdog.tick()
            place = old_hunks.common_line(item.lines()[0])
            first = bisect.bisect_left(places, place - NEAR_LINES)
            end = bisect.bisect_right(places, place + NEAR_LINES)
            yield item, "".join(text for _, text in self._added[first:end])

    def _block(self, first: int) -> range:
        """The numbers of the lines of the statement that starts on this one, by indentation."""
        watchdog.tick()
        heading, *below = self._lines[first - 1 : first + _MAX_BLOCK] or [""]
        is_annotating = heading.lstrip().startswith(_ANNOTATION)
        end = first + 1
        for line in below:
            code = line.strip()
            if code and _indentation(line) <= _indentation(heading) and not code.startswith(_CONTINUATION):
                if not is_annotating:
                    break
                is_annotating = code.startswith(_ANNOTATION)
            end += 1
        return range(first, end)

    def _has_match(self, block: range) -> bool:
        latest = bisect.bisect_left(self._firsts, block.stop) - 1
        return latest >= 0 and self._lasts[latest] >= block.start

    def _words(self, block: range) -> set[str]:
        return words_of("\n".join(self._lines[block.start - 1 : block.stop - 1]))


def unmerged(files: list[tuple[Change, list[Item], list[Item]]]) -> list[list[Item]]:
    """Given each file's lost and present matches, those of the lost that no helper or table took over."""
    sides = [_NewSide(change, present) for change, _, present in files]
    helpers: dict[str, set[str]] = {}
    for side in sides:
        for name, words in side.helpers():
            helpers.setdefault(name, set()).update(words)
    return [_left_over(side, lost, helpers) for side, (_, lost, _) in zip(sides, files, strict=True)]


def _left_over(side: _NewSide, lost: list[Item], helpers: dict[str, set[str]]) -> list[Item]:
    if not lost:
        return []
    table_words = side.table_words()
    newly_called = side.new_calls() & helpers.keys()

    @functools.lru_cache(1)  # The matches of one hunk follow each other.
    def helper_words(replacement: str) -> set[str]:
        called = newly_called & _calls(replacement).keys()
        if not called:
            return set()
        return words_of(replacement).union(*(helpers[name] for name in called))

    left = []
    for item, replacement in side.replacements(lost):
        if not item.is_spelled_by(table_words) and not item.is_spelled_by(helper_words(replacement)):
            left.append(item)
    return left


def _calls(code: str) -> Counter[str]:
    names: Counter[str] = Counter()
    for line in without_comments(code).split("\n"):
        without_heading = _DEFINITION.sub("", line[:_MAX_HEADING])
        names.update("".join(groups) for groups in _CALL.findall(without_heading))
    return names


def _lines_with(regex: re.Pattern[str], runs: list[Run]) -> Iterator[tuple[int, re.Match[str]]]:
    for first, text in runs:
        for number, line in enumerate(without_comments(text).split("\n"), first):
            match = regex.search(line[:_MAX_HEADING])
            if match:
                yield number, match


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
