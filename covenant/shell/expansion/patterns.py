"""Shell patterns, extended ones included. Matching tracks sets of positions, so it never backtracks."""

import functools
from collections.abc import Callable

from covenant.shell.values import Exhausted

Step = Callable[[str, set[int]], set[int]]

_WILD = frozenset("*?[(\\")
_MAX_PATTERN = 1024
_MAX_GROUPS = 6
_CLASSES: dict[str, Callable[[str], bool]] = {
    "alnum": str.isalnum,
    "alpha": str.isalpha,
    "blank": " \t".__contains__,
    "digit": str.isdigit,
    "lower": str.islower,
    "punct": lambda char: char.isprintable() and not char.isalnum() and char != " ",
    "space": str.isspace,
    "upper": str.isupper,
    "xdigit": "0123456789abcdefABCDEF".__contains__,
}


def is_wild(pattern: str) -> bool:
    return not _WILD.isdisjoint(pattern)


def matches(pattern: str, text: str) -> bool:
    if not is_wild(pattern):
        return pattern == text
    if pattern.startswith("*") and not is_wild(pattern[1:]):
        return text.endswith(pattern[1:])
    return len(text) in match_ends(pattern, text, 0)


def match_ends(pattern: str, text: str, start: int) -> set[int]:
    """Every position at which a match that begins at `start` can end."""
    if len(pattern) > _MAX_PATTERN or len(text) > 4 * _MAX_PATTERN or pattern.count("(") > _MAX_GROUPS:
        raise Exhausted
    positions = {start}
    for step in _compile(pattern):
        positions = step(text, positions)
        if not positions:
            break
    return positions


@functools.lru_cache(maxsize=1024)
def _compile(pattern: str) -> list[Step]:
    steps = []
    position = 0
    while position < len(pattern):
        step, position = _group(pattern, position) or _bracket(pattern, position) or _single(pattern, position)
        steps.append(step)
    return steps


def _one(accepts: Callable[[str], bool]) -> Step:
    return lambda text, starts: {start + 1 for start in starts if start < len(text) and accepts(text[start])}


def _single(pattern: str, position: int) -> tuple[Step, int]:
    char = pattern[position]
    if char == "*":
        return lambda text, starts: set(range(min(starts), len(text) + 1)), position + 1
    if char == "?":
        return _one(lambda _: True), position + 1
    if char == "\\" and position + 1 < len(pattern):
        position += 1
    return _one(pattern[position].__eq__), position + 1


def _bracket(pattern: str, position: int) -> tuple[Step, int] | None:
    if pattern[position] != "[":
        return None
    negated = pattern.startswith(("!", "^"), position + 1)
    tests: list[Callable[[str], bool]] = []
    position += 1 + negated
    while position < len(pattern):
        if pattern[position] == "]" and tests:
            return _one(lambda char: any(test(char) for test in tests) != negated), position + 1
        test, position = _member(pattern, position)
        tests.append(test)
    return None


def _member(pattern: str, position: int) -> tuple[Callable[[str], bool], int]:
    name = pattern[position + 2 : position + 10].partition(":]")[0]
    if pattern.startswith("[:", position) and name in _CLASSES:
        return _CLASSES[name], position + len(name) + 4
    position += pattern[position] == "\\"
    low, dash, high = list(pattern[position : position + 3].ljust(3, "]"))
    if dash == "-" and high != "]":
        return lambda char: low <= char <= high, position + 3
    return low.__eq__, position + 1


def _group(pattern: str, position: int) -> tuple[Step, int] | None:
    if pattern[position] not in "?*+@!" or not pattern.startswith("(", position + 1):
        return None
    choices = []
    start = position + 2
    level = 0
    for index in range(start, len(pattern)):
        char = pattern[index]
        if pattern[index - 1] == "\\":
            continue
        if char in "|)" and not level:
            choices.append(pattern[start:index])
            start = index + 1
            if char == ")":
                return _repetition(pattern[position], choices), start
        elif char == "(":
            level += 1
        elif char == ")":
            level -= 1
    return None


def _repetition(operator: str, choices: list[str]) -> Step:
    nested = any("(" in choice for choice in choices)

    def once(text: str, starts: set[int]) -> set[int]:
        if len(text) > 255 or (nested and operator in "*+"):
            raise Exhausted
        return {end for start in starts for choice in choices for end in match_ends(choice, text, start)}

    def step(text: str, starts: set[int]) -> set[int]:
        if operator == "!":
            return {end for start in starts for end in set(range(start, len(text) + 1)) - once(text, {start})}
        ends = fresh = once(text, starts)
        while operator in "*+" and (fresh := once(text, fresh) - ends):
            ends = ends | fresh
        return ends | starts if operator in "*?" else ends

    return step
