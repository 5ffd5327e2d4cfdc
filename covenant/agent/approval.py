"""The timed token: a human types it into the session, and for a while it opens every refusal."""

from collections.abc import Sequence

from covenant.agent.transcript import Transcript
from covenant.agent.trusted_policy import TrustedPolicy
from covenant.core.observation import History, Record
from covenant.core.text import trim
from covenant.core.verdict import Verdict
from covenant.judge.approval import approve
from covenant.policy.model import Policy

OPENED_BY_TOKEN = "the witness token, typed in the session"
_REMEMBERED = 32


class TypedToken:
    """Only that of a policy which a human stands behind counts: an agent could choose one that they say anyway."""

    def __init__(self, transcript: Transcript | None, policy: TrustedPolicy) -> None:
        self._transcript, self._policy = transcript, policy
        self._has_accepted = policy.is_contested and token_is_live(transcript, policy.trusted)
        if self._has_accepted:
            policy.accept()  # That policy may have another token.

    @property
    def can_be_typed(self) -> bool:
        return self._transcript is not None and any(policy.token for policy in self._policy.trusted)

    def approve(self, verdict: Verdict) -> Verdict:
        if verdict.exit_code and (self._has_accepted or token_is_live(self._transcript, self._policy.trusted)):
            return approve(verdict, OPENED_BY_TOKEN)
        return verdict


def token_is_live(history: History | None, policies: Sequence[Policy]) -> bool:
    return history is not None and any(_is_live(history, policy) for policy in policies if policy.token)


def _is_live(history: History, policy: Policy) -> bool:
    def times_typed(kept: list[float], turns: list[Record]) -> list[float]:
        typed = [turn for turn in turns if trim(turn["text"].partition("\n")[0]) == trim(policy.token)]
        return [*kept, *(turn["timestampMs"] for turn in typed if "timestampMs" in turn)][-_REMEMBERED:]

    times = history.fold("userMessages", f"token {policy.token}", times_typed)
    return any(0 <= history.now_ms - then <= policy.ttl_minutes * 60_000 for then in times)
