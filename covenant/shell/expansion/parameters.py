"""`${name...}` with its operators, and arrays."""

import posixpath
from collections.abc import Callable

from covenant.shell.expansion.arithmetic import calculate
from covenant.shell.expansion.patterns import match_ends
from covenant.shell.expansion.pieces import BARE, GAP, QUOTED, SPLITTABLE, Expanding, Piece
from covenant.shell.state import ZSH, elements_of
from covenant.shell.syntax.nodes import Assignment, Parameter, TextPart, Word, plain
from covenant.shell.values import MAX_TEXT, OR, UNKNOWN, Exhausted, either, integer, known, numbered

_MAX_MATCHED = 1024  # Longer values are not searched: the search is quadratic.
_ALL = ("@", "*")
_CONVERSIONS: dict[str, Callable[[str], str]] = {
    "^^": str.upper,
    ",,": str.lower,
    "^": lambda text: text[:1].upper() + text[1:],
    ",": lambda text: text[:1].lower() + text[1:],
    "@": lambda _: UNKNOWN,
}
_MODIFIERS: dict[str, Callable[[str], str]] = {  # Of zsh: the head, tail, root and extension of a path.
    "h": lambda path: posixpath.dirname(path.rstrip("/")) or ".",
    "t": lambda path: posixpath.basename(path.rstrip("/")),
    "r": lambda path: posixpath.splitext(path)[0],
    "e": lambda path: posixpath.splitext(path)[1][1:],
}


def expand(expander: Expanding, part: Parameter, kind: int) -> list[Piece]:
    subscript = part.name if part.name in _ALL else plain(part.index or [])
    if ZSH in expander.state.options and part.index is None and part.name not in _ALL:
        subscript = _whole_array(expander, part)
    spread = subscript in _ALL
    values = _values(expander, part, spread)
    if part.operator.lstrip(":") in ("-", "=", "+"):
        chosen = _default(expander, part, values, kind)
        if chosen is not None:
            return chosen
    elif modifiers := _modifiers(expander, part):
        for modify in modifiers:
            values = [either(modify(each) if known(each) else UNKNOWN for each in value.split(OR)) for value in values]
    elif part.operator == ":":
        values = _slice(expander, part, values, spread)
    elif part.operator:
        change = _change(expander, part)
        values = [either(map(change, value.split(OR))) for value in values]

    if subscript != "@":
        return [(expander.scalar("IFS")[:1].join(values), kind)]
    pieces = []
    for value in values:
        pieces += [(" ", GAP), (value, kind)]
    return pieces[1:]


def _modifiers(expander: Expanding, part: Parameter) -> list[Callable[[str], str]]:
    if ZSH not in expander.state.options or part.operator != ":":
        return []
    letters = (plain(part.operand) or "").split(":")
    if not _MODIFIERS.keys() >= set(letters):
        return []
    return [_MODIFIERS[letter] for letter in letters]


def _whole_array(expander: Expanding, part: Parameter) -> str:
    """The subscript that zsh implies, where the bare name of an array stands for all its elements."""
    if not isinstance(expander.value(part.name), dict):
        return ""
    return "*" if part.quoted else "@"


def _values(expander: Expanding, part: Parameter, spread: bool) -> list[str]:
    """None at all if the parameter is unset."""
    value = expander.value(part.name)
    if spread and part.prefix == "!":
        found = list(elements_of(value))
    elif spread:
        found = list(elements_of(value).values())
    else:
        if part.prefix == "!":  # The value is the name of another variable.
            value = expander.value(value) if isinstance(value, str) and known(value) else UNKNOWN
        found = _element(expander, part.index, elements_of(value))

    if part.prefix != "#":
        return found
    if not all(map(known, found)):
        return [UNKNOWN]
    if spread:
        return [str(len(found))]
    return [str(len("".join(found)))]


def _element(expander: Expanding, index: Word | None, elements: dict[str, str]) -> list[str]:
    key = "0"
    if index is not None:
        key = _key(expander, index, elements)
    if not known(key) or UNKNOWN in elements.values():
        return [either([*elements.values(), UNKNOWN])]
    if key in elements:
        return [elements[key]]
    return []


def _key(expander: Expanding, index: Word, elements: dict[str, str]) -> str:
    text = expander.text(index)
    is_named = text in elements and not text.isdigit()
    if is_named or (text.isidentifier() and text not in expander.state.variables):
        return text
    key = calculate(expander, text)
    if key.startswith("-"):
        return str(len(elements) + int(key))
    if ZSH in expander.state.options and known(key):  # It counts from 1.
        return str(max(int(key) - 1, 0))
    return key


def _default(expander: Expanding, part: Parameter, values: list[str], kind: int) -> list[Piece] | None:
    """What `-`, `=` and `+` give, or None where the value itself stands."""
    value = " ".join(values)
    missing = not values or (part.operator.startswith(":") and not value)
    alternate = part.operator.endswith("+")
    takes_operand = missing != alternate
    if value.startswith(UNKNOWN) or OR in value:
        otherwise = "" if alternate else value
        pieces = [(either([otherwise, expander.text(part.operand)]), kind)]
    elif takes_operand:
        pieces = []
        for text, own_kind in expander.pieces(part.operand):
            if own_kind in (BARE, SPLITTABLE):
                own_kind = QUOTED if kind == QUOTED else SPLITTABLE
            pieces.append((text, own_kind))
    elif alternate:
        return [("", kind)]
    else:
        return None
    if part.operator.endswith("="):
        expander.state.variables[part.name] = "".join(text for text, _ in pieces)
    return pieces or [("", kind)]


def _slice(expander: Expanding, part: Parameter, values: list[str], spread: bool) -> list[str]:
    offset, colon, length = expander.text(part.operand).partition(":")
    start = integer(calculate(expander, offset))
    count = integer(calculate(expander, length))
    if start is None or count is None or not all(map(known, values)):
        if spread:
            return [*values, UNKNOWN]
        return [UNKNOWN]
    if not colon:
        count = None
    if part.name in _ALL:  # These count from `$0`.
        return expander.state.arguments[start:][:count]
    if spread:
        return values[start:][:count]
    return [value[start:][:count] for value in values]


def _change(expander: Expanding, part: Parameter) -> Callable[[str], str]:
    pattern = expander.pattern(part.operand)
    replacement = expander.text(part.replacement)
    if part.operator[0] not in "#%/":
        return _CONVERSIONS.get(part.operator, str)

    def change(value: str) -> str:
        if not known(pattern) or OR in replacement or len(value) > _MAX_MATCHED:
            return UNKNOWN
        if len(value) * len(replacement) > MAX_TEXT:
            raise Exhausted
        expander.shell.budget.spend(len(value) ** 2 * len(pattern) // 5000)
        if part.operator in ("#", "##", "/#"):
            return _replace_start(value, pattern, replacement, shortest=part.operator == "#")
        if part.operator in ("%", "%%", "/%"):
            return _replace_end(value, pattern, replacement, shortest=part.operator == "%")
        return _replace_inside(value, pattern, replacement, once=part.operator == "/")

    return change


def _replace_start(value: str, pattern: str, replacement: str, shortest: bool) -> str:
    ends = match_ends(pattern, value, 0)
    if not ends:
        return value
    end = min(ends) if shortest else max(ends)
    return replacement + value[end:]


def _replace_end(value: str, pattern: str, replacement: str, shortest: bool) -> str:
    starts = [start for start in range(len(value) + 1) if len(value) in match_ends(pattern, value, start)]
    if not starts:
        return value
    start = max(starts) if shortest else min(starts)
    return value[:start] + replacement


def _replace_inside(value: str, pattern: str, replacement: str, once: bool) -> str:
    result = ""
    position = 0
    while position < len(value):
        end = max(match_ends(pattern, value, position), default=position)
        if end == position:
            result += value[position]
            position += 1
        elif once:
            return result + replacement + value[end:]
        else:
            result += replacement
            position = end
    return result


def assigned_array(expander: Expanding, assignment: Assignment) -> dict[str, str]:
    array: dict[str, str] = {}
    if assignment.append or assignment.elements is None:
        name = expander.state.referent(assignment.name)
        array |= elements_of(expander.state.variables.get(name))
    expander.shell.budget.spend(len(array) // 200)
    if assignment.index is not None:
        array[_key(expander, assignment.index, array)] = expander.text(assignment.value)
    for word in assignment.elements or ():
        if word[0] == TextPart("[", quoted=False):
            key, _, value = expander.text(word)[1:].partition("]=")
            array[key] = value
        else:
            array |= numbered(expander.fields([word]), start=len(array))
    return array
