"""What a worker tells its supervisor, so that a runaway pattern can be stopped and named.

A running match holds the interpreter lock, so only a signal's default action can end it. The worker writes the
name of its rule on a board that it shares with its supervisor, and arms a timer that kills it. The timer counts
processor time, so waiting for git or a busy machine never looks like a stall. With no supervisor, nothing is armed.
"""

import itertools
import mmap
import signal
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")

STALL_SECONDS = 10
STEP_MEBIBYTES = 512  # What a rule may add to the worker's memory between two ticks.
DEADLINE_SECONDS = 20  # For a whole hook call.
TURN_DEADLINE_SECONDS = 50  # For the end of a turn, where commands run. Hosts are told to wait for 60.


class Board:
    """Three short texts, in memory that a forked child shares."""

    RULE, PROGRESS, STEP = range(3)
    _WIDTH = 512

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, 3 * self._WIDTH)

    def write(self, field: int, text: str) -> None:
        start = field * self._WIDTH
        data = text.encode(errors="replace")[: self._WIDTH - 1] + b"\0"
        self._memory[start : start + len(data)] = data

    def read(self, field: int) -> str:
        start = field * self._WIDTH
        data = self._memory[start : start + self._WIDTH]
        return data.partition(b"\0")[0].decode(errors="replace")


_board: Board | None = None
_steps = itertools.count()
_stage = ""


def attach(board: Board) -> None:
    global _board
    _board = board
    signal.signal(signal.SIGPROF, signal.SIG_DFL)


def watch(rule: str, subject: str = "") -> None:
    """Start the clock for a rule."""
    if _board is not None:
        _board.write(Board.RULE, f"rule {rule} on {subject}" if subject else f"rule {rule}")
    tick()


def tick() -> None:
    """The rule is getting on: start its clock again."""
    if _board is not None:
        _board.write(Board.STEP, str(next(_steps)))
        signal.setitimer(signal.ITIMER_PROF, STALL_SECONDS)


def ticking(items: Iterator[T]) -> Iterator[T]:
    """The items, with a tick now and then."""
    for number, item in enumerate(items, 1):
        if number % 4096 == 0:
            tick()
        yield item


def rest() -> None:
    if _board is not None:
        _board.write(Board.STEP, "")
        signal.setitimer(signal.ITIMER_PROF, 0)


def progress(text: str) -> None:
    """What to show a person who is kept waiting. Nothing is shown for an empty text."""
    if _board is not None:
        _board.write(Board.PROGRESS, ": ".join(filter(None, [_stage, text])))


def stage(text: str) -> None:
    """For work that judges many times: what to show in front of each judgment's own progress."""
    global _stage
    _stage = text
    progress("")
