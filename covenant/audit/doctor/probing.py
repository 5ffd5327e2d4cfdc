"""Trying a hook with a change that it must refuse, and with one that it must let through."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec

from covenant.audit.doctor.diagnosis import Diagnosis, Health
from covenant.core.scratch import scratch_folder
from covenant.core.text import shorten
from covenant.git.project import decisions_path
from covenant.policy.discovery import LOCK_NAME

# A lock file's name is protected in any folder, whatever the policy lists. Neither is written in the project.
FORBIDDEN, HARMLESS = f"pdks-doctor-probe/{LOCK_NAME}", "pdks-doctor-probe/harmless"
_SAID_LINES = 6


class ProbeAnswer(msgspec.Struct, frozen=True):
    """`code` is None if the hook ran out of time. `recorded` holds the decisions that it logged."""

    code: int | None
    out: str
    err: str
    recorded: str

    def mentions(self, *words: str) -> bool:
        return all(word in self.out + self.err + self.recorded for word in words)

    def last_words(self) -> tuple[str, ...]:
        said = self.err if self.err.strip() else self.out
        lines = [line for line in said.splitlines() if line.strip()]
        return tuple(shorten(line, 200) for line in lines[-_SAID_LINES:])


def run_hook(argv: Sequence[str], cwd: str, env: Mapping[str, str], stdin: bytes, seconds: float) -> ProbeAnswer:
    """With a log of its own and no terminal. It writes to files, since a job that it leaves would hold a pipe open."""
    with scratch_folder() as scratch:
        given, out, err, log = (Path(scratch, name) for name in ("in", "out", "err", "log"))
        given.write_bytes(stdin)
        env = {**env, "POLYDEUKES_TELEMETRY_PATH": str(log), "PDKS_RESIDENT": "0", "PYTHONDONTWRITEBYTECODE": "1"}
        with given.open("rb") as source, out.open("wb") as sink, err.open("wb") as complaints:
            process = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=source, stdout=sink, stderr=complaints, start_new_session=True
            )
        code = _wait(process, seconds)
        return ProbeAnswer(code, _text_of(out), _text_of(err), _text_of(Path(decisions_path(str(log)))))


def _text_of(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.exists() else ""


def _wait(process: subprocess.Popen[bytes], seconds: float) -> int | None:
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # No job of the hook outlives the probe.
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class ProbedGate(msgspec.Struct, frozen=True):
    """`send` tries the creation of a blank file, or with None a change that no rule has in scope."""

    subject: str
    name: str
    send: Callable[[str | None], ProbeAnswer]
    refuses: Callable[[ProbeAnswer], bool]
    fix: str
    advises: bool = False  # The policy asks this gate never to block.
    lacks_files: bool = False  # It runs in a copy that has only a part of the project.


def prove(gate: ProbedGate) -> Diagnosis:
    answer = gate.send(FORBIDDEN)
    fault = _fault_in_refusing(gate, answer)
    if not fault:
        answer = gate.send(HARMLESS)
        if gate.refuses(answer) and any(map(answer.mentions, ("rule-broken", "protected-path", "source-missing"))):
            answer = gate.send(None)  # A policy may well object to any new file.
        fault = _fault_in_passing(gate, answer)
    if fault and gate.lacks_files and gate.refuses(answer):
        message = (
            f"{gate.name} was not proved: the project is too large to copy whole, and in a part of it the hook {fault}"
        )
        return Diagnosis(
            Health.WARNING,
            gate.subject,
            message,
            "Stage an edit of the config, and try to commit it.",
            answer.last_words(),
        )
    if fault:
        return Diagnosis(Health.BROKEN, gate.subject, f"{gate.name} {fault}", gate.fix, answer.last_words())
    did = "advised against" if gate.advises else "blocked"
    return Diagnosis(Health.OK, gate.subject, f"{gate.name} {did} the forbidden probe and passed the harmless one")


def _fault_in_refusing(gate: ProbedGate, answer: ProbeAnswer) -> str | None:
    judged = answer.mentions(FORBIDDEN, "is protected")
    if answer.code is None:
        return "gave no answer in time"
    if gate.refuses(answer):
        return None if judged else "refused the probe, but not for the protected file in it"
    if judged and gate.advises:
        return None
    how = "ignored the refusal by pdks" if judged else "gave no verdict of pdks"
    return f"let a change to a protected file through: it {how}, and exited {answer.code}"


def _fault_in_passing(gate: ProbedGate, answer: ProbeAnswer) -> str | None:
    if answer.code is None:
        return "gave no answer in time"
    if gate.refuses(answer):
        return "refused a harmless change too"
    return f"failed on a harmless change, with exit {answer.code}" if answer.code else None
