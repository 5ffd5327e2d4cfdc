"""Plain strings of which every match of a pattern must hold one. Searching for them first is far quicker."""

import functools
import re
from collections.abc import Iterable

from covenant.core.patterns import Screen, escape

_TOKEN = re.compile(
    r"""(?P<open>\((?:\?(?:[=!]|<[=!]|<[^>]*>|[a-z-]*:))?)
      | (?P<mark>[|)])
      | (?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})\??)
      | (?P<other>\[(?:\\.|[^]\\])*\] | \\k(?:<[\w$]*>)? | \\(?:x\w{0,2}|u\w{0,4}|c\w?|\d+|[A-Za-z]) | [.^$\n])
      | \\?(?P<char>.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_MAX_ALTERNATIVES = 64

Choices = list[str] | None


def required_literals(sources: Iterable[tuple[str, bool]]) -> Screen | None:
    """For patterns with their ignore-case switch: a screen that matches wherever any of them does."""
    choices: list[str] = []
    folded = False
    for source, ignore_case in sources:
        own = required_choices(source)
        if not own:
            return None
        choices += own
        folded = folded or ignore_case or _folds_case(source)
    return Screen("|".join(map(escape, dict.fromkeys(choices))), ignore_case=folded)


def required_text(source: str) -> str:
    """One string that every match holds. It is empty if none is known."""
    choices = required_choices(source)
    if not choices or len(choices) > 1 or _folds_case(source):
        return ""
    return choices[0]


def _folds_case(source: str) -> bool:
    return bool(re.search(r"\(\?[a-z]*i", source))


@functools.cache
def required_choices(source: str) -> Choices:
    """Every match holds one of these, though perhaps in another case."""
    # The engine reads \u{...} and \p{...} in its own way, so nothing is concluded from a pattern with one.
    if re.search(r"\\[upP]\{", source):
        return None
    tokens = list(_TOKEN.finditer(source))
    tokens.reverse()  # They are consumed from the end.
    return _alternatives(tokens)


def _alternatives(tokens: list[re.Match[str]]) -> Choices:
    """Consume tokens up to the end of the current group."""
    branches = [_sequence(tokens)]
    while tokens and tokens.pop()[0] == "|":
        branches.append(_sequence(tokens))
    choices = []
    for branch in branches:
        if not branch:
            return None
        choices += branch
    if len(choices) > _MAX_ALTERNATIVES:
        return None
    return choices


def _sequence(tokens: list[re.Match[str]]) -> Choices:
    """Consume one alternative. Of the runs of plain characters and the groups that it requires, take the rarest."""
    candidates: list[Choices] = []
    run = ""
    while tokens and not tokens[-1]["mark"]:
        token = tokens.pop()
        inner = None
        if token["open"]:
            inner = _alternatives(tokens)
        repeat = ""
        if tokens and tokens[-1]["repeat"]:
            repeat = tokens.pop()[0]
        required = not re.match(r"[*?]|\{0+[,}]", repeat)
        plain = token["char"] not in (None, "\n")
        if plain and required:
            run += token["char"]
        if not plain or repeat:
            candidates.append([run])
            run = ""
        if required and token[0] not in ("(?!", "(?<!"):
            candidates.append(inner)
    candidates.append([run])
    usable = [choices for choices in candidates if choices and all(choices)]
    return max(usable, key=_rarity, default=None)


def _rarity(choices: list[str]) -> tuple[int, int]:
    return min(map(len, choices)), -len(choices)
