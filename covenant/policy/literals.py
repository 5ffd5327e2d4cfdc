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
_INVISIBLE = re.compile(r"[$^]|\\[bBst]|\[(?: |\\[st])+\]|\(\?<?[=!]")  # White space, or a test that takes no text.
_OPTIONAL = re.compile(r"[*?]|\{0+[,}]")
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


def all_required(source: str) -> list[list[str]]:
    """Every match holds one string of each list."""
    if _folds_case(source) or _has_own_syntax(source):
        return []
    return _alternatives(_tokens(source))


def opening_literals(source: str) -> list[str]:
    """Every match starts with one of these, after white space and perhaps in another case. Empty if none are known."""
    openings = [] if _has_own_syntax(source) else _openings(_tokens(source))
    if len(openings) > _MAX_ALTERNATIVES or not all(each and each.isascii() for each in openings):
        return []
    return openings


def _folds_case(source: str) -> bool:
    return bool(re.search(r"\(\?[a-z]*i", source))


@functools.cache
def required_choices(source: str) -> Choices:
    """Every match holds one of these, though perhaps in another case."""
    if _has_own_syntax(source):
        return None
    return _rarest(_alternatives(_tokens(source)))


def _has_own_syntax(source: str) -> bool:
    r"""The engine reads \u{...} and \p{...} in its own way, so nothing is concluded from a pattern with one."""
    return bool(re.search(r"\\[upP]\{", source))


def _tokens(source: str) -> list[re.Match[str]]:
    """Last first, since they are consumed from the end."""
    return list(_TOKEN.finditer(source))[::-1]


def _alternatives(tokens: list[re.Match[str]]) -> list[list[str]]:
    """Consume tokens up to the end of the current group."""
    branches = [_sequence(tokens)]
    while tokens and tokens.pop()[0] == "|":
        branches.append(_sequence(tokens))
    if len(branches) == 1:
        return branches[0]
    choices = [choice for branch in branches for choice in _rarest(branch) or ()]
    if not all(branches) or len(choices) > _MAX_ALTERNATIVES:
        return []
    return [choices]


def _sequence(tokens: list[re.Match[str]]) -> list[list[str]]:
    """Consume one alternative, for the runs of plain characters and the groups that it requires."""
    candidates: list[list[str]] = []
    run = ""
    while tokens and not tokens[-1]["mark"]:
        token = tokens.pop()
        inner = []
        if token["open"]:
            inner = _alternatives(tokens)
        repeat = _repeat(tokens)
        required = not _OPTIONAL.match(repeat)
        plain = token["char"] not in (None, "\n")
        if plain and required:
            run += token["char"]
        if not plain or repeat:
            candidates.append([run])
            run = ""
        if required and token[0] not in ("(?!", "(?<!"):
            candidates += inner
    candidates.append([run])
    return [choices for choices in candidates if all(choices)]


def _repeat(tokens: list[re.Match[str]]) -> str:
    """Consume the quantifier, if one comes next."""
    return tokens.pop()[0] if tokens and tokens[-1]["repeat"] else ""


def _openings(tokens: list[re.Match[str]]) -> list[str]:
    """Consume the current group. There are none if it matches nothing visible. An empty one stands for any."""
    branches = [_openings_of_sequence(tokens)]
    while tokens and tokens.pop()[0] == "|":
        branches.append(_openings_of_sequence(tokens))
    if any(branches) and not all(branches):
        return [""]
    return [opening for branch in branches for opening in branch]


def _openings_of_sequence(tokens: list[re.Match[str]]) -> list[str]:
    openings: list[str] = []
    is_in_first_run = False
    while tokens and not tokens[-1]["mark"]:
        token = tokens.pop()
        own = _openings(tokens) if token["open"] else [token["char"] or ""]
        repeat = _repeat(tokens)
        if _OPTIONAL.match(repeat) and own:
            own = [""]
        if is_in_first_run and token["char"]:
            openings[0] += own[0]
        elif openings or _INVISIBLE.fullmatch(token[0]) or (token["char"] or "").isspace():
            is_in_first_run = False
            continue
        else:
            openings = own
        is_in_first_run = bool(token["char"]) and not repeat
    return openings


def _rarest(required: list[list[str]]) -> Choices:
    return max(required, key=_rarity, default=None)


def _rarity(choices: list[str]) -> tuple[int, int]:
    return min(map(len, choices)), -len(choices)
