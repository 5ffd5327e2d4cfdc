"""What a rule judges at a time."""

import enum
import functools
from collections.abc import Hashable
from typing import Any

from covenant.core.observation import Change, Observation
from covenant.syntax.questions import Questions


class SubjectKind(enum.StrEnum):
    """The subjects that a rule is run on."""

    FILE = "file"
    CALL = "call"
    ANY = "any"  # Files and calls.
    MESSAGE = "message"  # The messages of the commits in view, together.
    BRANCH = "branch"
    TOOL = "tool"  # A call of any tool, by its name.
    READ = "read"  # The files that a call would read, together.
    RECORDED = "recorded"  # All that history keeps: files and messages, and in a range those of each commit.

    @property
    def takes_files(self) -> bool:
        return self in (SubjectKind.FILE, SubjectKind.ANY, SubjectKind.RECORDED)

    @property
    def takes_messages(self) -> bool:
        return self in (SubjectKind.MESSAGE, SubjectKind.RECORDED)

    @property
    def takes_calls(self) -> bool:
        return self in (SubjectKind.CALL, SubjectKind.ANY)


class Subject:
    """One changed file, or the call or the commit as a whole if `change` is None."""

    def __init__(self, observation: Observation, change: Change | None, *, only_spares: bool = False) -> None:
        """With `only_spares`, the file is not judged. It is read for what may have moved to or from others."""
        self.observation = observation
        self.change = change
        self.only_spares = only_spares
        self.is_only_moved = False  # Whether the same text is under another name, which has the same rules.
        self.memo: dict[Hashable, Any] = {}

    @functools.cached_property
    def questions(self) -> Questions:
        assert self.change is not None
        return Questions(self.observation.searches.setdefault(self.change, {}))

    @property
    def name(self) -> str:
        if self.change is None:
            return "-"
        return self.change.path
