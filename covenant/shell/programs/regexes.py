"""POSIX regular expressions, tried only where the match is sure to be quick and to mean the same here."""

import re
import warnings
from itertools import pairwise

from covenant.shell.invocation import Invocation
from covenant.shell.values import any_true, known

_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": r"\s"}
_TOKEN = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^]])*+\]|\\.|.", re.DOTALL)
_MAX_PATTERN = 1000
_MAX_STEPS = 2_000_000
_BOUNDS = {"": "(?:{})", "word": r"(?<!\w)(?:{})(?!\w)", "line": "^(?:{})$"}


class Regex:
    """Every answer is None where it cannot be given safely."""

    def __init__(
        self,
        call: Invocation,
        source: str,
        extended: bool = False,
        fixed: bool = False,
        fold: bool = False,
        bounds: str = "",
    ) -> None:
        self._budget = call.overlay.budget
        tokens = [re.escape(source)] if fixed else _translate(source[:_MAX_PATTERN], extended)
        self._repeats = sum(token in ("*", "+", "{") for token in tokens)
        forks = tokens.count("?") + min(tokens.count("|"), tokens.count("("))
        self._choices = 2 ** min(30, forks)
        repeats_a_group = any(token == ")" and following in "*+{" for token, following in pairwise(tokens))
        self._compiled = None
        if known(source) and len(source) <= _MAX_PATTERN and not repeats_a_group:
            self._compiled = _compile(_BOUNDS[bounds].format("".join(tokens)), fold)

    def _affordable(self, line: str) -> re.Pattern[str] | None:
        steps = self._choices * max(1, len(line)) ** (min(self._repeats, 8) + 1)
        if steps > _MAX_STEPS * 20 or not known(line):
            return None
        self._budget.spend(steps // _MAX_STEPS)
        return self._compiled

    def test(self, line: str) -> bool | None:
        if compiled := self._affordable(line):
            return bool(compiled.search(line))
        return None

    def in_any_line(self, text: str) -> bool | None:
        if self._compiled and not self._repeats and self._choices < 16:
            return bool(self._compiled.search(text))
        return any_true([self.test(line) for line in text.split("\n")])

    def matches(self, line: str) -> list[str] | None:
        if compiled := self._affordable(line):
            return [found[0] for found in compiled.finditer(line)]
        return None

    def replace(self, line: str, replacement: str, everywhere: bool) -> str | None:
        compiled = self._affordable(line)
        if not compiled or len(line) * len(replacement) > _MAX_STEPS:
            return None
        template = "".join(map(_replacement_token, re.findall(r"\\.|.", replacement, re.DOTALL)))
        try:
            return compiled.sub(template, line, count=0 if everywhere else 1)
        except (re.error, IndexError):
            return None


def _replacement_token(token: str) -> str:
    if token == "&":
        return r"\g<0>"
    is_escaped_mark = len(token) == 2 and not token[1].isalnum() and token[1] != "\\"
    if is_escaped_mark:
        return token[1]
    return token


def _translate(source: str, extended: bool) -> list[str]:
    tokens = []
    for token in _TOKEN.findall(source):
        if token in (r"\<", r"\>"):
            token = r"\b"
        elif token.startswith("["):
            token = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], r"\q"), token)  # `\q` fails to compile.
        elif not extended and token[-1] in "(){}|+?":
            token = token[1:] or "\\" + token
        tokens.append(token)
    return tokens


def _compile(source: str, fold: bool) -> re.Pattern[str] | None:
    with warnings.catch_warnings(action="error"):
        try:
            return re.compile(source, re.MULTILINE | (re.IGNORECASE if fold else 0))
        except (re.error, Warning, OverflowError):
            return None
