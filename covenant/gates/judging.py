"""Judging for the agent gate, where a fork would be an eighth of the whole call."""

from __future__ import annotations

from covenant.core import watchdog
from covenant.core.verdict import Verdict
from covenant.judge.judge import judge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Observation
    from covenant.judge.assembly import Assembly


def judge_safely(assembly: Assembly, observation: Observation) -> Verdict:
    """Most calls are cleared by literal searches alone. If a rule has to run, start again under a supervisor."""
    watchdog.insist(True)
    try:
        return judge(assembly, observation)
    except watchdog.Unsupervised:
        from covenant.gates.supervisor import supervised

        answer = supervised(lambda: judge(assembly, observation).plain(), deadline=watchdog.DEADLINE_SECONDS)
        return Verdict.from_plain(answer)
    finally:
        watchdog.insist(False)
