"""`$((...))`, far enough to follow counters. Anything else is unknown, and so is every variable that it may set."""

import re
from collections.abc import Callable
from contextlib import suppress

from covenant.shell.expansion.pieces import Expanding
from covenant.shell.values import UNKNOWN, integer

_MAX_LENGTH = 400
_TOKEN = re.compile(r'[\w#]+|\|\||&&|\+\+|--|[-+*/%=!<>]=|[^ \t\n"]', re.ASCII)
_STEPS = {"++": 1, "--": -1}


def _divide(left: int, right: int) -> int:
    """Rounds towards zero, as C does."""
    quotient = abs(left) // abs(right)
    if (left < 0) != (right < 0):
        return -quotient
    return quotient


_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda left, right: bool(left or right)),
    "&&": (2, lambda left, right: bool(left and right)),
    "==": (3, int.__eq__),
    "!=": (3, int.__ne__),
    "<": (4, int.__lt__),
    "<=": (4, int.__le__),
    ">": (4, int.__gt__),
    ">=": (4, int.__ge__),
    "+": (5, int.__add__),
    "-": (5, int.__sub__),
    "*": (6, int.__mul__),
    "/": (6, _divide),
    "%": (6, lambda left, right: left - right * _divide(left, right)),
}
_ASSIGNING = ("=", "+=", "-=", "*=", "/=", "%=")


def calculate(expander: Expanding, expression: str) -> str:
    tokens = _TOKEN.findall(expression[: 10 * _MAX_LENGTH])
    if len(expression) <= _MAX_LENGTH:
        if not tokens:
            return "0"
        with suppress(ValueError, ZeroDivisionError):
            return str(_Calculator(expander, tokens).result())
    if any(token in (*_ASSIGNING, "++", "--") for token in tokens):
        expander.state.variables |= dict.fromkeys(filter(str.isidentifier, tokens), UNKNOWN)
    return UNKNOWN


class _Calculator:
    """Raises ValueError for what it does not know."""

    def __init__(self, expander: Expanding, tokens: list[str]) -> None:
        self.expander = expander
        self.pending = ["", "", *reversed(tokens)]  # The empty ones let it look two ahead at the end.

    def _take(self, *tokens: str) -> str:
        if self.pending[-1] in tokens:
            return self.pending.pop()
        return ""

    def result(self) -> int:
        value = self._assignment()
        while self._take(","):
            value = self._assignment()
        if self.pending[-1]:
            raise ValueError
        return value

    def _assignment(self) -> int:
        if self.pending[-2] not in _ASSIGNING:
            return self._binary(0)
        name = self.pending.pop()
        operator = self.pending.pop().removesuffix("=")
        value = self._assignment()
        if operator:
            _, apply = _BINARY[operator]
            value = apply(self._load(name), value)
        return self._store(name, value)

    def _binary(self, floor: int) -> int:
        value = self._operand()
        while self.pending[-1] in _BINARY and _BINARY[self.pending[-1]][0] > floor:
            rank, apply = _BINARY[self.pending.pop()]
            value = int(apply(value, self._binary(rank)))
        return value

    def _operand(self) -> int:
        if self._take("("):
            value = self._assignment()
            self._take(")")
            return value
        if sign := self._take("-", "+", "!"):
            value = self._operand()
            return {"-": -value, "+": value, "!": int(not value)}[sign]
        step_before = self._take("++", "--")
        if not self.pending[-1]:
            raise ValueError
        name = self.pending.pop()
        value = self._load(name)
        if step_before:
            return self._store(name, value + _STEPS[step_before])
        if step_after := self._take("++", "--"):
            self._store(name, value + _STEPS[step_after])
        return value

    def _load(self, token: str) -> int:
        text = token
        if token.isidentifier():
            text = self.expander.scalar(token) or "0"
        value = integer(text.removeprefix("10#"))
        if value is None:
            raise ValueError
        if text.startswith("0"):
            return int(text, 8)
        return value

    def _store(self, name: str, value: int) -> int:
        self.expander.state.variables[name] = str(value)
        return value
