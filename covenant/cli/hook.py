"""`pdks hook HOST`."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]

from covenant.cli.console import read_input, say, tell
from covenant.core.errors import Interruption
from covenant.core.watchdog import DEADLINE_SECONDS
from covenant.gates.hook import Hook

_GRACE_SECONDS = 2  # For recording that time ran out, which can itself be what hangs.


def run(host: str) -> int:
    _signal.signal(_signal.SIGALRM, _out_of_time)
    _signal.setitimer(_signal.ITIMER_REAL, DEADLINE_SECONDS, _GRACE_SECONDS)
    code, out, err = Hook(host).answer(read_input(DEADLINE_SECONDS - 1))
    _signal.setitimer(_signal.ITIMER_REAL, 0)
    say(out)
    tell(err)
    return code


def _out_of_time(number: int, frame: object) -> None:
    raise Interruption("deadline", f"no verdict within {DEADLINE_SECONDS} s; try again, or run `pdks doctor`")
