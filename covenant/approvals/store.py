"""The file in which a clone keeps its approvals, and the refusals that wait for one."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from covenant.approvals.things import Approvable, Reach
from covenant.core import files
from covenant.git.project import Project
from covenant.hosts.prompts import Question

_DAY = 24 * 3600
APPROVAL_SECONDS = 30 * _DAY
_REFUSAL_SECONDS = _DAY  # The token approves every refusal that stands, so a forgotten one must not stand for long.
_KEPT_REFUSALS = 500


class Approval(Struct, omit_defaults=True):
    of: Approvable
    by: str
    until: float
    used_by: str = ""  # For a command: the call that has used it up,
    route: str = ""  # and the registration by which that arrived.
    fingerprint: str = ""


class Refusal(Struct, kw_only=True, omit_defaults=True):
    """One file or one command that was refused, with what a human needs to decide."""

    things: list[Approvable]
    findings: list[str]
    source: str  # Such as "Codex" or "a commit".
    time: float
    root: str
    session: str = ""
    call_id: str = ""  # Empty for a commit or a push.
    fingerprint: str = ""  # With the id, it tells a call from an equal one that came later.
    by_agent: bool = False
    path: str = ""  # Absolute.
    command: str = ""  # Masked.
    holds_a_secret: bool = False  # Then no diff is shown: a key's other half can stand on any line near it.
    is_proposed: bool = False  # The edit has not been made,
    diff: str = ""  # so its diff is kept here, masked. Any other is read when it is shown.
    blobs: tuple[str | None, str | None] | None = None  # Before and after, for a change that git holds.
    is_staged: bool = False
    stands_while: list[str] = []  # The file on disk holds one of these contents.
    was_asked: bool = False
    question: Question | None = None  # While the host's answer is awaited.
    state: Literal["standing", "approved", "allowed"] = "standing"  # Allowed: it was only asked, and got a yes.


class TokenUse(Struct):
    """What one typing of the token in a session has come to cover."""

    session: str
    typed: float
    until: float
    reaches: list[Reach]
    untold: list[str] = []  # What it has opened since the last end of a turn.


class Records(Struct, kw_only=True):
    version: Literal[1] = 1
    approvals: list[Approval] = []
    refusals: list[Refusal] = []
    left: list[tuple[Approvable, float]] = []  # What an agent has written at the level ask with no yes, and when.
    by_humans: list[tuple[Approvable, float]] = []  # What a human has committed at that level, and when.
    token_uses: list[TokenUse] = []

    def approvers(self) -> dict[Approvable, str]:
        return {thing: each.by for each in self.approvals if not each.used_by for thing in each.of.with_lesser()}

    def approve(self, things: Iterable[Approvable], by: str, seconds: float = APPROVAL_SECONDS) -> None:
        new = {thing: Approval(thing, by, time.time() + seconds) for thing in things}
        self.approvals = [each for each in self.approvals if each.of not in new] + list(new.values())

    def add_refusals(self, refusals: list[Refusal]) -> None:
        """A later attempt on a file or command replaces that session's earlier one, unless an answer to that is due."""
        attempts = {(each.session, each.path, each.command) for each in refusals}
        kept = [
            each for each in self.refusals if each.question or (each.session, each.path, each.command) not in attempts
        ]
        self.refusals = kept[-_KEPT_REFUSALS:] + refusals

    def leave(self, things: Iterable[Approvable]) -> None:
        self.left = list((dict(self.left) | dict.fromkeys(things, time.time())).items())

    def note_as_humans(self, things: Iterable[Approvable]) -> None:
        self.by_humans = list((dict(self.by_humans) | dict.fromkeys(things, time.time())).items())


def read_records(project: Project) -> Records:
    """Less what has lapsed. A damaged file counts as empty, which approves nothing."""
    return _without_lapsed(files.load_state(_file(project), Records) or Records())


def _without_lapsed(records: Records) -> Records:
    now = time.time()
    records.approvals = [each for each in records.approvals if now < each.until <= now + APPROVAL_SECONDS + _DAY]
    records.refusals = [each for each in records.refusals if now - each.time < _REFUSAL_SECONDS]
    for refusal in records.refusals:
        if refusal.state != "standing":  # It is never shown again.
            refusal.diff = ""
    records.left = [(thing, then) for thing, then in records.left if now - then < APPROVAL_SECONDS]
    records.by_humans = [(thing, then) for thing, then in records.by_humans if now - then < APPROVAL_SECONDS]
    records.token_uses = [each for each in records.token_uses if now - each.until < _DAY]
    return records


def has_records(project: Project) -> bool:
    return os.path.exists(_file(project))


@contextlib.contextmanager
def editing(project: Project) -> Iterator[Records]:
    """One process at a time. Where nothing can be stored, nothing is approved either, so none is used twice."""
    path = _file(project)
    with contextlib.ExitStack() as cleanup:
        try:
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            lock = os.open(f"{path}.lock", os.O_WRONLY | os.O_CREAT, 0o600)
            cleanup.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:
            yield Records()
            return
        records = files.load_state(path, Records) or Records()
        stored = msgspec.to_builtins(records)
        yield _without_lapsed(records)
        if msgspec.to_builtins(_without_lapsed(records)) != stored:
            files.save_state(path, records)


def _file(project: Project) -> str:
    """All work trees of a clone share it."""
    if project.repository:
        return f"{project.repository.common_dir}/pdks/approvals"
    return f"{project.state}/approvals"
