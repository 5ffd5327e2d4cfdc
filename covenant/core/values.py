"""JSON values with JavaScript's string form, equality and order, which the declaration language is defined by."""

from __future__ import annotations

from covenant.core import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any


class _Undefined:
    """An absent property, which is not `null`."""


UNDEFINED = _Undefined()
_LARGEST_NUMBER = 1.7976931348623157e308


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def _double(number: float) -> float:
    if abs(number) > _LARGEST_NUMBER:
        return float("inf" if number > 0 else "-inf")
    return float(number)


def _number_text(number: float) -> str:
    number = _double(number)
    if number == 0 or number != number:
        return "NaN" if number else "0"
    if number < 0:
        return "-" + _number_text(-number)
    if number > _LARGEST_NUMBER:
        return "Infinity"
    mantissa, _, power = repr(number).partition("e")
    exponent, digits = int(power or 0), mantissa.replace(".", "")
    if not power:
        return mantissa.removesuffix(".0")
    if 0 < exponent < 21:
        return digits.ljust(exponent + 1, "0")
    if -7 < exponent < 0:
        return "0." + "0" * (-exponent - 1) + digits
    return f"{mantissa}e{exponent:+d}"


def string_form(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ",".join("" if element is None else string_form(element) for element in value)
    if isinstance(value, dict):
        return "[object Object]"
    if value is UNDEFINED:
        return "undefined"
    return _number_text(value) if is_number(value) else jsontext.dumps(value)


def entries(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """In JavaScript's order: array indexes first, ascending, then the rest as written."""

    def rank(key: str) -> int:
        is_index = key.isascii() and key.isdigit() and len(key) <= 10 and str(int(key)) == key
        return min(int(key), 2**32 - 1) if is_index else 2**32 - 1

    return sorted(mapping.items(), key=lambda entry: rank(entry[0]))


def display(value: Any) -> str:
    """A string as it is, anything else as compact JSON."""
    return value if isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ",".join(map(_json, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(key)}:{_json(member)}" for key, member in entries(value)) + "}"
    return jsontext.dumps(value, ascii_only=False) if isinstance(value, str) else string_form(value)


def identity(value: Any) -> Hashable:
    """Equal for structurally equal values, and different for 1, true and "1"."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ("array", *map(identity, value))
    if isinstance(value, dict):
        return frozenset((key, identity(member)) for key, member in value.items())
    return _double(value) if is_number(value) else ("constant", value)


def order_keys(values: Sequence[Any]) -> list[Any]:
    """What to compare: the numbers if all are numbers, else string forms by UTF-16 unit."""
    if all(map(is_number, values)):
        return list(map(_double, values))
    return [string_form(value).encode("utf-16-be", "surrogatepass") for value in values]
