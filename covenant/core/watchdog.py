"""Stopping a pattern that stalls.

A running match holds the interpreter lock, so only a signal's default action can end it. The worker writes the
name of its rule on a board that it shares with its supervisor, and arms a timer that kills it. The timer counts
processor time, so waiting for git or a busy machine never looks like a stall. With no supervisor, nothing is armed.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` imports `enum`.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap

STALL_SECONDS = 10
DEADLINE_SECONDS = 20  # For a whole hook call.
BOARD_SIZE = 1024
_FIELD = BOARD_SIZE // 2
_RULE, _PROGRESS = 0, _FIELD

_board: mmap | None = None
_insisting = False
_stage = ""


class Unsupervised(Exception):
    """A pattern that could stall is about to run, and nothing could stop it."""


def insist(on: bool) -> None:
    """Whether `watch` raises Unsupervised, until a new worker has attached."""
    global _insisting
    _insisting = on


def attach(board: mmap) -> None:
    global _board, _insisting
    _board, _insisting = board, False
    _signal.signal(_signal.SIGPROF, _signal.SIG_DFL)


def is_attached() -> bool:
    return _board is not None


def watch(rule: str, subject: str = "") -> None:
    """Start the clock for a rule."""
    if _insisting:
        raise Unsupervised
    _post(_RULE, f"rule {rule} on {subject}" if subject else f"rule {rule}")
    tick()


def tick() -> None:
    """The rule is getting on: start its clock again."""
    if _board is not None:
        _signal.setitimer(_signal.ITIMER_PROF, STALL_SECONDS)


def rest() -> None:
    if _board is not None:
        _signal.setitimer(_signal.ITIMER_PROF, 0)


def progress(text: str) -> None:
    """What to show a person who is kept waiting. Nothing is shown for an empty text."""
    _post(_PROGRESS, f"{_stage}: {text}" if _stage and text else _stage or text)


def stage(text: str) -> None:
    """For work that judges many times: what to show in front of each judgment's own progress."""
    global _stage
    _stage = text
    progress("")


def _post(offset: int, text: str) -> None:
    if _board is not None:
        data = text.encode(errors="replace")[: _FIELD - 1] + b"\0"
        _board[offset : offset + len(data)] = data


def read(board: mmap) -> tuple[str, str]:
    """The rule being judged, and the progress text."""
    rule, text = (board[at : at + _FIELD].partition(b"\0")[0].decode(errors="replace") for at in (_RULE, _PROGRESS))
    return rule, text
