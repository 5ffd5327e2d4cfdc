"""`pdks hook HOST`."""

from __future__ import annotations

import time

from covenant.cli.console import read_input, say, tell
from covenant.gates.hook import DEADLINE_SECONDS, Hook


def run(host: str) -> int:
    end = time.monotonic() + DEADLINE_SECONDS
    payload = read_input(DEADLINE_SECONDS)
    code, out, err = Hook(host).answer(payload, max(end - time.monotonic(), 1))
    say(out)
    tell(err)
    return code
