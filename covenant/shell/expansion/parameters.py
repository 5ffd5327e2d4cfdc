"""`${name...}` with its operators, and arrays."""

from __future__ import annotations

from covenant.shell.expansion.words import BARE, GAP, QUOTED, SPLITTABLE
from covenant.shell.syntax.nodes import TextPart, plain
from covenant.shell.values import MAX_TEXT, OR, UNKNOWN, Exhausted, either, integer, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from covenant.shell.expansion.words import Expander, Piece
    from covenant.shell.syntax.nodes import Assignment, Parameter, Word

_MAX_MATCHED = 1024  # Longer values are not searched: the search is quadratic.
_CASES: dict[str, Callable[[str], str]] = {
    "^^": str.upper,
    ",,": str.lower,
    "^": lambda text: text[:1].upper() + text[1:],
    ",": lambda text: text[:1].lower() + text[1:],
}


def expand(expander: Expander, part: Parameter, kind: int) -> list[Piece]:
    spread = part.name if part.name in ("@", "*") else plain(part.index or [])
    values = _values(expander, part, spread in ("@", "*"))
    if part.operator.lstrip(":") in ("-", "=", "+"):
        if (chosen := _default(expander, part, values, kind)) is not None:
            return chosen
    elif part.operator == ":":
        values = _slice(expander, part, values or [], spread in ("@", "*"))
    elif part.operator:
        change = _change(expander, part)
        values = [either(map(change, value.split(OR))) for value in values or []]
    if spread != "@":
        return [(expander.scalar("IFS")[:1].join(values or []), kind)]
    return [piece for value in values or [] for piece in ((" ", GAP), (value, kind))][1:]


def _values(expander: Expander, part: Parameter, spread: bool) -> list[str] | None:
    """None if the parameter is unset."""
    value = expander.value(part.name)
    if part.prefix == "!" and not spread:
        value = expander.value(value) if isinstance(value, str) and known(value) else UNKNOWN
    key = "0" if part.index is None or spread else _key(expander, part.index, value)
    elements = _elements(value)
    if spread:
        found = list(elements if part.prefix == "!" else elements.values())
    elif not known(key) or UNKNOWN in elements.values():
        found = [either([*elements.values(), UNKNOWN])]
    else:
        found = [elements[key]] if key in elements else []
    if part.prefix == "#":
        return [str(len(found if spread else "".join(found))) if all(map(known, found)) else UNKNOWN]
    return found or None


def _elements(value: str | dict[str, str] | None) -> dict[str, str]:
    return value if isinstance(value, dict) else {} if value is None else {"0": value}


def _key(expander: Expander, index: Word, value: str | dict[str, str] | None) -> str:
    from covenant.shell.expansion.arithmetic import calculate

    text = expander.text(index)
    if text in _elements(value) or (text.isidentifier() and text not in expander.state.variables):
        return text
    key = calculate(expander, text)
    return str(len(_elements(value)) + int(key)) if key.startswith("-") else key


def _default(expander: Expander, part: Parameter, values: list[str] | None, kind: int) -> list[Piece] | None:
    """What `-`, `=` and `+` give, or None where the value itself stands."""
    value, alternate = " ".join(values or []), part.operator.endswith("+")
    missing = values is None or (part.operator.startswith(":") and not value)
    if value.startswith(UNKNOWN) or OR in value:
        pieces = [(either(["" if alternate else value, expander.text(part.operand)]), kind)]
    elif missing != alternate:
        bare = QUOTED if kind == QUOTED else SPLITTABLE
        pieces = [(text, bare if was in (BARE, SPLITTABLE) else was) for text, was in expander.pieces(part.operand)]
    else:
        return [("", kind)] if alternate else None
    if part.operator.endswith("="):
        expander.state.variables[part.name] = "".join(text for text, _ in pieces)
    return pieces or [("", kind)]


def _slice(expander: Expander, part: Parameter, values: list[str], spread: bool) -> list[str]:
    from covenant.shell.expansion.arithmetic import calculate

    offset, colon, length = expander.text(part.operand).partition(":")
    start, count = integer(calculate(expander, offset)), integer(calculate(expander, length))
    if start is None or count is None or not all(map(known, values)):
        return [*values, UNKNOWN] if spread else [UNKNOWN]
    end = count if colon else None
    if spread:
        return (expander.state.arguments if part.name in ("@", "*") else values)[start:][:end]
    return [value[start:][:end] for value in values]


def _change(expander: Expander, part: Parameter) -> Callable[[str], str]:
    operator, pattern = part.operator, expander.pattern(part.operand)
    replacement = expander.text(part.replacement)
    if operator[0] not in "#%/":
        return _CASES.get(operator, str) if operator != "@" else lambda _: UNKNOWN

    def change(value: str) -> str:
        if not known(pattern) or OR in replacement or len(value) > _MAX_MATCHED:
            return UNKNOWN
        if len(value) * len(replacement) > MAX_TEXT:
            raise Exhausted
        expander.shell.budget.spend(len(value) ** 2 * len(pattern) // 5000)
        return _substitute(value, operator, pattern, replacement)

    return change


def _substitute(value: str, operator: str, pattern: str, replacement: str) -> str:
    from covenant.shell.expansion.patterns import match_ends

    if operator in ("#", "##", "/#"):
        ends = match_ends(pattern, value, 0)
        return replacement + value[(min if operator == "#" else max)(ends) :] if ends else value
    if operator in ("%", "%%", "/%"):
        starts = [start for start in range(len(value) + 1) if len(value) in match_ends(pattern, value, start)]
        return value[: starts[-1 if operator == "%" else 0]] + replacement if starts else value
    result, position = "", 0
    while position < len(value):
        end = max(match_ends(pattern, value, position), default=position)
        if end > position and operator == "/":
            return result + replacement + value[end:]
        result += replacement if end > position else value[position]
        position = max(end, position + 1)
    return result


def assigned_array(expander: Expander, assignment: Assignment) -> dict[str, str]:
    kept = assignment.append or assignment.elements is None
    array = dict(_elements(expander.state.variables.get(expander.state.referent(assignment.name))) if kept else {})
    expander.shell.budget.spend(len(array) // 200)
    if assignment.index is not None:
        array[_key(expander, assignment.index, array)] = expander.text(assignment.value)
    for word in assignment.elements or ():
        if isinstance(word[0], TextPart) and (word[0].text, word[0].quoted) == ("[", False):
            key, _, value = expander.text(word)[1:].partition("]=")
            array[key] = value
        else:
            array |= {str(index): field for index, field in enumerate(expander.fields([word]), len(array))}
    return array
