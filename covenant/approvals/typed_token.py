"""The witness token in a session's transcript: when a human typed it, and how long it lasts."""

import contextlib
import os
import time
from collections.abc import Sequence

from msgspec import Struct

from covenant.core import files
from covenant.core.observation import History, Record
from covenant.core.text import trim
from covenant.git.project import Project
from covenant.policy.model import Policy

BY_TOKEN = "the witness token, typed in the session"
_REMEMBERED_MESSAGES, _REMEMBERED_TERMS = 64, 8


class _Terms(Struct, frozen=True):
    since: float
    minutes: dict[str, float]  # For each token.


class Typing(Struct, frozen=True):
    """One message whose first line is the token."""

    time: float
    until: float
    previous_message: float


class TypedTokens:
    """Only a policy that a human stood behind at the time counts: an agent could choose a word they say anyway."""

    def __init__(self, project: Project, history: History, trusted: Sequence[Policy], *, remember: bool) -> None:
        self._history = history
        self._terms = _terms_over_time(project, trusted, remember)

    def live(self) -> list[Typing]:
        now = self._history.now_ms / 1000
        return [typing for typing in self._typings() if typing.time <= now <= typing.until]

    def trouble(self) -> str:
        """Why the human's latest message did not count, if it looks meant to."""
        messages, typings = self._messages(), self._typings()
        if messages and messages[-1]["holds_token"] and not messages[-1]["token"]:
            return "the token shared its line with other words, or was not on the first line, so it did not count"
        if typings and typings[-1].until < self._history.now_ms / 1000:
            minutes = (typings[-1].until - typings[-1].time) / 60
            return f"the token that was typed last has expired: it lasts {minutes:g} min"
        return ""

    def _typings(self) -> list[Typing]:
        typings, previous = [], 0.0
        for message in self._messages():
            moment = message["time"]
            in_force = [terms for terms in self._terms if terms.since <= moment] or self._terms[:1]
            minutes = in_force[-1].minutes.get(message["token"])
            if minutes:
                typings.append(Typing(moment, moment + 60 * minutes, previous))
            previous = moment
        return typings

    def _messages(self) -> list[Record]:
        """Nothing else of their text is kept, since this is stored between calls."""
        tokens = sorted({token for terms in self._terms for token in terms.minutes})

        def summary(turn: Record) -> Record:
            first_line = trim(turn["text"].partition("\n")[0])
            return {
                "time": turn["timestampMs"] / 1000,
                "token": first_line if first_line in tokens else "",
                "holds_token": any(token in turn["text"] for token in tokens),
            }

        def latest(kept: list[Record], turns: list[Record]) -> list[Record]:
            return [*kept, *(summary(turn) for turn in turns if "timestampMs" in turn)][-_REMEMBERED_MESSAGES:]

        return self._history.fold("userMessages", f"tokens {tokens}", latest)


def _terms_over_time(project: Project, trusted: Sequence[Policy], remember: bool) -> list[_Terms]:
    """So that a config which changes later cannot lengthen a token's life, or make a token of an earlier word."""
    file = f"{project.state}/witness"
    known = files.load_state(file, list[_Terms]) or []
    minutes = {trim(policy.token): policy.ttl_minutes for policy in trusted if policy.token}
    if known and known[-1].minutes == minutes:
        return known
    since = time.time()
    with contextlib.suppress(OSError, ValueError):
        since = max(os.stat(os.path.join(project.root, name)).st_ctime for each in trusted for name in each.files)
    known = [*known, _Terms(since, minutes)][-_REMEMBERED_TERMS:]
    if remember:
        files.save_state(file, known)
    return known
