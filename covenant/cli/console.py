"""The command's standard streams."""

from __future__ import annotations

import os
import select
import time

from covenant.core.files import write_all
from covenant.core.text import MAX_TEXT_BYTES


def say(text: str) -> None:
    write_all(1, text.encode(errors="backslashreplace"))


def tell(text: str) -> None:
    """To standard error, over any progress line."""
    if text:
        if os.environ.get("GITHUB_ACTIONS"):  # The runner obeys this old form of command anywhere in a line.
            text = text.replace("##[", "##\\[")
        write_all(2, (("\x1b[K" if wants_colour(2) else "") + text).encode(errors="backslashreplace"))


def wants_colour(descriptor: int) -> bool:
    return os.isatty(descriptor) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def read_input(seconds: float | None = None) -> bytes:
    """Standard input, as far as it gets within the time and just past the size limit. Its parser refuses a part."""
    chunks, size, started = [b""], 0, time.monotonic()
    while size <= MAX_TEXT_BYTES:
        if seconds and not select.select([0], [], [], max(started + seconds - time.monotonic(), 0))[0]:
            break
        chunks.append(os.read(0, 1 << 20))
        if not chunks[-1]:
            break
        size += len(chunks[-1])
    return b"".join(chunks)
