"""The timed witness: a token that a human typed into the session a short while ago."""

from __future__ import annotations

from covenant.core.text import trim

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from covenant.core.observation import History, Record
    from covenant.policy.model import Policy

OPENED_BY_TOKEN = "the witness token, typed in the session"
_REMEMBERED = 32


def token_is_live(history: History | None, policies: Sequence[Policy]) -> bool:
    return history is not None and any(_is_live(history, policy) for policy in policies if policy.token)


def _is_live(history: History, policy: Policy) -> bool:
    def times_typed(kept: list[Any], turns: list[Record]) -> list[Any]:
        typed = [turn for turn in turns if trim(turn["text"].partition("\n")[0]) == trim(policy.token)]
        return [*kept, *(turn["timestampMs"] for turn in typed if "timestampMs" in turn)][-_REMEMBERED:]

    times = history.fold("userMessages", f"token {policy.token}", times_typed)
    return any(0 <= history.now_ms - then <= policy.ttl_minutes * 60_000 for then in times)
