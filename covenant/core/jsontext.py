"""JSON as JavaScript reads and writes it: strict, and compact."""

import json
from typing import Any, NoReturn


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def loads(text: str) -> Any:
    """Raises ValueError with the cause and its position."""
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def dumps(value: object, *, ascii_only: bool = True) -> str:
    """The ASCII form can hold any string, lone surrogates included."""
    return json.dumps(value, ensure_ascii=ascii_only, separators=(",", ":"))
