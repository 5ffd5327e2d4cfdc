"""JSON values with JavaScript's string form, equality and order, which the declaration language is defined by."""

import math
import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeGuard

from covenant.core import jsontext


class _Undefined:
    """An absent property, which is not `null`."""


UNDEFINED = _Undefined()
_NO_INDEX = 2**32 - 1


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def _double(number: float) -> float:
    if number > sys.float_info.max:
        return math.inf
    if number < -sys.float_info.max:
        return -math.inf
    return float(number)


def _number_text(number: float) -> str:
    number = _double(number)
    if math.isnan(number):
        return "NaN"
    if number == 0:
        return "0"
    if number < 0:
        return "-" + _number_text(-number)
    if number == math.inf:
        return "Infinity"
    mantissa, _, power = repr(number).partition("e")
    if not power:
        return mantissa.removesuffix(".0")
    exponent = int(power)
    digits = mantissa.replace(".", "")
    if 0 < exponent < 21:
        return digits.ljust(exponent + 1, "0")
    if -7 < exponent < 0:
        return "0." + "0" * (-exponent - 1) + digits
    return f"{mantissa}e{exponent:+d}"


def string_form(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ",".join("" if element is None else string_form(element) for element in value)
    if isinstance(value, dict):
        return "[object Object]"
    if value is UNDEFINED:
        return "undefined"
    if is_number(value):
        return _number_text(value)
    return jsontext.dumps(value)


def entries(mapping: Mapping[str, object]) -> list[tuple[str, object]]:
    """In JavaScript's order: array indexes first, ascending, then the rest as written."""
    return sorted(mapping.items(), key=lambda entry: _rank(entry[0]))


def _rank(key: str) -> int:
    if key.isascii() and key.isdigit() and len(key) <= 10 and str(int(key)) == key:
        return min(int(key), _NO_INDEX)
    return _NO_INDEX


def display(value: object) -> str:
    """A string as it is, anything else as compact JSON."""
    if isinstance(value, str):
        return value
    return _json(value)


def _json(value: object) -> str:
    if isinstance(value, list):
        return "[" + ",".join(map(_json, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(key)}:{_json(member)}" for key, member in entries(value)) + "}"
    if isinstance(value, str):
        return jsontext.dumps(value, ascii_only=False)
    return string_form(value)


def identity(value: object) -> Hashable:
    """Equal for structurally equal values, and different for 1, true and "1"."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ("array", *map(identity, value))
    if isinstance(value, dict):
        return frozenset((key, identity(member)) for key, member in value.items())
    if is_number(value):
        return _double(value)
    return ("constant", value)


def order_keys(values: Sequence[object]) -> list[tuple[float, bytes]]:
    """What to compare: the numbers if all are numbers, else string forms by UTF-16 unit."""
    numbers = [value for value in values if is_number(value)]
    if len(numbers) == len(values):
        return [(_double(number), b"") for number in numbers]
    return [(0, string_form(value).encode("utf-16-be", "surrogatepass")) for value in values]
