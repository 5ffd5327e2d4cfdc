"""The command's standard streams."""

import os
import re
import select
import time

from covenant.core import caller
from covenant.core.text import MAX_TEXT_BYTES

_ERASE_LINE = "\x1b[K"


def say(text: str, *, annotations: bool = False) -> None:
    """To standard output. With `annotations`, the lines are commands to a CI runner, and are meant to be."""
    if not annotations:
        text = _without_line_commands(text)
    caller.current.write(1, _without_inline_commands(text).encode(errors="backslashreplace"))


def tell(text: str) -> None:
    """To standard error, over any progress line."""
    if not text:
        return
    text = _without_inline_commands(_without_line_commands(text))
    if wants_colour(2):
        text = _ERASE_LINE + text
    caller.current.write(2, text.encode(errors="backslashreplace"))


def _without_line_commands(text: str) -> str:
    """GitHub's runner obeys a line that starts with `::`. No variable shows reliably that output will reach one."""
    if "::" not in text:
        return text
    return re.sub(r"(?<![^\r\n])([^\S\r\n]*)::", r"\1\\u003a:", text)


def _without_inline_commands(text: str) -> str:
    """Runners obey `##[error]` and `##vso[…]` anywhere in a line. Inside JSON, the escape still means the bracket."""
    if "##" not in text:
        return text
    return re.sub(r"(##(?:vso|teamcity)?)\[", r"\1\\u005b", text, flags=re.IGNORECASE)


def wants_colour(descriptor: int) -> bool:
    is_terminal = caller.current.is_terminal(descriptor)
    return is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def read_input(seconds: float | None = None) -> bytes:
    """Standard input, as far as it gets within the time and just past the size limit. Its parser refuses a part."""
    given = caller.current.given_input(seconds)
    if given is not None:
        return given
    chunks, size, started = [], 0, time.monotonic()
    while size <= MAX_TEXT_BYTES:
        if seconds and not select.select([0], [], [], max(started + seconds - time.monotonic(), 0))[0]:
            break
        chunks.append(os.read(0, 1 << 20))
        if not chunks[-1]:
            break
        size += len(chunks[-1])
    return b"".join(chunks)
