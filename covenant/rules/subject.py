"""What a rule judges at a time."""

import enum

from msgspec import Struct, field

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


class Subject(Struct, frozen=True):
    """One changed file, or the call or the commit as a whole if `change` is None."""

    observation: Observation
    change: Change | None
    only_spares: bool = False  # The file is not judged. It is read for what may have moved to or from others.
    questions: Questions = field(default_factory=Questions)

    @property
    def name(self) -> str:
        if self.change is None:
            return "-"
        return self.change.path
