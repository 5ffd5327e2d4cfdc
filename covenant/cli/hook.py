"""`pdks hook HOST`."""

import signal
import time

from covenant.agent.hook import AgentGate
from covenant.cli.console import read_input, say, tell
from covenant.core.watchdog import DEADLINE_SECONDS

_GRACE_SECONDS = 2  # For recording that time ran out, which can itself be what hangs.


def run(host: str) -> int:
    started = time.monotonic()
    signal.alarm(DEADLINE_SECONDS + _GRACE_SECONDS)
    payload = read_input(DEADLINE_SECONDS - 1)
    gate = AgentGate(host)
    left = gate.seconds_for(payload) - (time.monotonic() - started)
    signal.alarm(max(round(left), 0) + _GRACE_SECONDS)
    reply = gate.answer(payload, left)
    signal.alarm(0)
    say(reply.stdout)
    tell(reply.stderr)
    return reply.exit_code
