"""The two files of one call. Its client and the resident both hold them open, and neither needs their names.

One holds a copy of the input. The other holds the request, and after it the journal, to which both sides add lines:

    the client      waiting PID, copied STATUS, withdrawn
    the resident    working, storing, recording, err TEXT, out TEXT, and last one of exit CODE, declined and lost

The order of the lines settles who may store and record, so a call that changes hands is never recorded twice.
"""

import contextlib
import math
import os
import time

from covenant.core import caller
from covenant.core.errors import Failure
from covenant.core.supervisor import has_failed
from covenant.core.text import MAX_TEXT_BYTES

CLIENT_WRITER, CLIENT_READER, CLIENT_INPUT = 6, 7, 8  # The descriptors in hooks/ask-resident.sh.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.00002, 0.02


class Journal:
    def __init__(self, writer: int, reader: int, input_copy: int) -> None:
        self.writer, self.reader, self.input_copy = writer, reader, input_copy

    def request(self) -> bytes:
        return _content(self.reader).rpartition(b"\0")[0]

    def lines(self) -> list[bytes]:
        return _content(self.reader).rpartition(b"\0")[2].split(b"\n")[:-1]

    def add(self, *lines: bytes) -> None:
        os.write(self.writer, b"".join(line + b"\n" for line in lines))

    def latest(self, word: bytes, seconds: float = 0) -> int | None:
        """The number after a word, waiting so long for the first such line."""
        started = time.monotonic()
        while True:
            for line in reversed(self.lines()):
                if line.startswith(word):
                    return int(line.removeprefix(word))
            waited = time.monotonic() - started
            if waited >= seconds:
                return None
            time.sleep(min(_SHORTEST_PAUSE + waited / 20, _LONGEST_PAUSE))

    def input(self, seconds: float | None) -> bytes:
        """As far as it gets within the time, and just past the size limit."""
        status = self.latest(b"copied ", seconds or math.inf)
        size = min(os.fstat(self.input_copy).st_size, MAX_TEXT_BYTES + 1)
        if status and size <= MAX_TEXT_BYTES:
            raise Failure("io-failed", "the input could not be copied for the resident; is the home folder full?")
        return os.pread(self.input_copy, size, 0)


def _content(descriptor: int) -> bytes:
    return os.pread(descriptor, os.fstat(descriptor).st_size, 0)


class _ReturningCaller(caller.Caller):
    def __init__(self, journal: Journal, *, recorded: bool) -> None:
        self._journal, self._recorded = journal, recorded

    def given_input(self, seconds: float | None) -> bytes:
        return self._journal.input(seconds)

    def may_record(self) -> bool:
        return not self._recorded


def take_back(reason: str) -> None:
    """Go on with a call that the resident has not answered. If it may have changed anything, the call is refused."""
    if reason not in ("withdrawn", "interrupted"):
        return
    journal, done = Journal(CLIENT_WRITER, CLIENT_READER, CLIENT_INPUT), []
    with contextlib.suppress(OSError):
        journal.add(b"withdrawn")
    with contextlib.suppress(OSError):  # An interruption can come before the files are open.
        done = lines_before(b"withdrawn", journal.lines())
        caller.current = _ReturningCaller(journal, recorded=b"recording" in done)
    if reason == "interrupted" or b"recording" in done or (b"storing" in done and b"declined" not in done):
        has_failed(Failure("interrupted", "the judge was stopped halfway; try again"))


def lines_before(line: bytes, lines: list[bytes]) -> list[bytes]:
    if line in lines:
        return lines[: lines.index(line)]
    return lines
