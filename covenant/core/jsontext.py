"""Strict JSON through the standard library's C codec.

`import json` pulls in `re` and costs as much as starting the interpreter, so this calls the codec that it wraps.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_SPACE = " \t\n\r"


def _refuse(value: object) -> NoReturn:
    raise ValueError(f"{value} is not JSON")


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = staticmethod(_refuse)


_scan = _json.make_scanner(_Options())  # type: ignore[arg-type]


def loads(text: str) -> Any:
    """Raises ValueError with the cause and its position."""
    try:
        value, end = _scan(text, len(text) - len(text.lstrip(_SPACE)))
        if not text[end:].strip(_SPACE):
            return value
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except (StopIteration, SystemError):
        pass  # The codec needs `json` itself to word an error.
    import json

    return json.loads(text, parse_constant=_refuse)


def dumps(value: object, *, ascii_only: bool = True) -> str:
    """Compact JSON. The ASCII form can hold any string, lone surrogates included."""
    quote = _json.encode_basestring_ascii if ascii_only else _json.encode_basestring
    return "".join(_json.make_encoder(None, _refuse, quote, None, ":", ",", False, False, True)(value, 0))
