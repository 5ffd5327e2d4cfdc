"""Plain strings of which every match of a pattern must hold one. Searching for them first is far quicker."""

from __future__ import annotations

import re
from collections.abc import Iterable

from covenant.core.patterns import escape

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


def required_literals(sources: Iterable[tuple[str, bool]]) -> list[str] | None:
    """For patterns with their ignore-case switch: source and flags of a pattern that matches wherever any does."""
    choices: list[str] = []
    folded = False
    for source, ignore_case in sources:
        own = _choices(source)
        if not own:
            return None
        choices += own
        folded = folded or ignore_case or _folds_case(source)
    return ["|".join(map(escape, dict.fromkeys(choices))), "i" if folded else ""]


def required_text(source: str) -> str:
    """One string that every match holds. It is empty if none is known."""
    choices = _choices(source)
    return choices[0] if choices and len(choices) == 1 and not _folds_case(source) else ""


def _folds_case(source: str) -> bool:
    return bool(re.search(r"\(\?[a-z]*i", source))


def _choices(source: str) -> Choices:
    # The engine reads \u{...} and \p{...} in its own way, so nothing is concluded from a pattern with one.
    return None if re.search(r"\\[upP]\{", source) else _alternatives([*_TOKEN.finditer(source)][::-1])


def _alternatives(tokens: list[re.Match[str]]) -> Choices:
    """Consume tokens up to the end of the current group."""
    branches = [_sequence(tokens)]
    while tokens and tokens.pop()[0] == "|":
        branches.append(_sequence(tokens))
    choices = [choice for branch in branches for choice in branch or ()]
    return choices if all(branches) and len(choices) <= _MAX_ALTERNATIVES else None


def _sequence(tokens: list[re.Match[str]]) -> Choices:
    candidates: list[Choices] = []
    run = ""
    while tokens and not tokens[-1]["mark"]:
        token = tokens.pop()
        inner = _alternatives(tokens) if token["open"] else None
        repeat = tokens.pop()[0] if tokens and tokens[-1]["repeat"] else ""
        required = not re.match(r"[*?]|\{0+[,}]", repeat)
        plain = token["char"] is not None and token["char"] != "\n"
        if plain and required:
            run += token["char"]
        if not plain or repeat:
            candidates.append([run])
            run = ""
        if required and token[0] not in ("(?!", "(?<!"):
            candidates.append(inner)
    usable = [choices for choices in [*candidates, [run]] if choices and all(choices)]
    return max(usable, key=lambda choices: (min(map(len, choices)), -len(choices)), default=None)
