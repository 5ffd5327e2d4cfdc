"""A mark recognises a line later, without holding it."""

from covenant.core.files import short_name
from covenant.core.text import trim


def line_mark(line: str) -> str:
    return short_name(trim(line))
