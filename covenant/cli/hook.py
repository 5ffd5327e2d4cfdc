"""`pdks hook HOST`."""

from __future__ import annotations

import time

from covenant.cli.console import read_input, say, tell
from covenant.core.errors import Failure
from covenant.gates.hook import DEADLINE_SECONDS, Hook


def run(host: str) -> int:
    hook, end = Hook(host), time.monotonic() + DEADLINE_SECONDS
    try:
        code, out, err = hook.answer(read_input(DEADLINE_SECONDS), max(end - time.monotonic(), 1))
    except Failure as failure:
        code, out, err = hook.answer_failure(b"", failure)
    say(out)
    tell(err)
    return code
