"""`$((...))`, far enough to follow counters. Anything else is unknown, and so is every variable that it may set."""

from __future__ import annotations

from covenant.shell.syntax.words import NAME
from covenant.shell.values import UNKNOWN, integer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from covenant.shell.expansion.words import Expander

_MAX_LENGTH = 400


def _divide(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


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
_PAIRS = (*_BINARY, *_ASSIGNING, "++", "--")


def calculate(expander: Expander, expression: str) -> str:
    tokens = _tokens(expression)
    try:
        if len(expression) > _MAX_LENGTH:
            raise ValueError
        return str(_Calculator(expander, tokens).result()) if tokens else "0"
    except (ValueError, ZeroDivisionError):
        if any(token in (*_ASSIGNING, "++", "--") for token in tokens):
            expander.state.variables |= dict.fromkeys(filter(str.isidentifier, tokens), UNKNOWN)
        return UNKNOWN


def _tokens(expression: str) -> list[str]:
    tokens = [""]
    for char in expression[: 10 * _MAX_LENGTH]:
        last = tokens[-1]
        if last and ((char in NAME + "#" and last[-1] in NAME + "#") or last + char in _PAIRS):
            tokens[-1] += char
        else:
            tokens.append(char.strip(' \t\n"'))
    return [token for token in tokens if token]


class _Calculator:
    """Raises ValueError for what it does not know."""

    def __init__(self, expander: Expander, tokens: list[str]) -> None:
        self.expander, self.pending = expander, ["", "", *reversed(tokens)]

    def _take(self, *tokens: str) -> str:
        return self.pending.pop() if self.pending[-1] in tokens else ""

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
        name, operator = self.pending.pop(), self.pending.pop()
        value = self._assignment()
        return self._store(name, value if operator == "=" else _BINARY[operator[0]][1](self._load(name), value))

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
        before, name = self._take("++", "--"), self._take(self.pending[-1] or "end")
        value = self._load(name)
        if step := before or self._take("++", "--"):
            stored = self._store(name, value + (1 if step == "++" else -1))
            return stored if before else value
        return value

    def _load(self, token: str) -> int:
        text = self.expander.scalar(token) or "0" if token.isidentifier() else token
        value = integer(text.removeprefix("10#"))
        if value is None:
            raise ValueError
        return int(text, 8) if text.startswith("0") else value

    def _store(self, name: str, value: int) -> int:
        self.expander.state.variables[name] = str(value)
        return value
