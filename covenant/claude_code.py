"""The Claude Code gate as a function."""

import os
from dataclasses import dataclass
from typing import Literal

from covenant.agent.hook import AgentGate
from covenant.cli.console import read_input
from covenant.core.supervisor import as_failure
from covenant.core.watchdog import DEADLINE_SECONDS

__all__ = ["HookOutcome", "run_claude_code_hook"]


@dataclass(frozen=True)
class HookOutcome:
    """What a hook process must print and exit with."""

    exit_code: Literal[0, 2]
    stdout: str
    stderr: str


def run_claude_code_hook(
    repo_root: str | os.PathLike[str] | None = None,
    raw_payload: str | bytes | None = None,
    *,
    telemetry_path: str | os.PathLike[str] | None = None,
) -> HookOutcome:
    """Judge one payload, by default from standard input. Prints nothing and never raises."""
    try:
        raw = read_input(DEADLINE_SECONDS) if raw_payload is None else raw_payload
        payload = raw.encode(errors="replace") if isinstance(raw, str) else raw
        places = [None if path is None else os.path.abspath(path) for path in (repo_root, telemetry_path)]
        gate = AgentGate("claude-code", *places)
        reply = gate.answer(payload, gate.seconds_for(payload))
    except Exception as error:
        return HookOutcome(2, "", f"pdks: {as_failure(error).message}\n")
    return HookOutcome(2 if reply.exit_code else 0, reply.stdout, reply.stderr)
