"""What every source has."""

import enum
from typing import ClassVar, Literal

from msgspec import Struct

from covenant.rules.items import Item, Place, Skip, Unjudgeable
from covenant.rules.subject import Subject

SideName = Literal["pre", "post"]


class Need(enum.Flag):
    """What a source reads. From this the compiler knows at which stages a rule can run, and what to load for it."""

    FILE = enum.auto()  # The changed file that is the subject.
    TEXT = enum.auto()  # That file's content.
    SYNTAX = enum.auto()  # Its syntax tree, which is costly.
    COMMAND = enum.auto()  # The call that is the subject.
    SESSION = enum.auto()  # An agent at work, which a git check does not have.
    HISTORY = enum.auto()  # The session's transcript or spawn records.
    CHANGE_SET = enum.auto()  # The whole change, which one tool call does not show.
    OTHER_PATHS = enum.auto()  # Which other files have changed. That means nothing when all files are judged.
    COMMIT = enum.auto()  # A commit's message or branch, which cannot be put right by editing a file.
    PROGRAM = enum.auto()  # A command of the user's, which only a policy that a human stands behind may run.
    RECEIPT = enum.auto()  # A test run, which an agent may still have ahead of it at the end of a turn.


class Source(Struct, frozen=True, kw_only=True, tag=True, tag_field="op", omit_defaults=True):
    """Opens a pipeline. A subclass declares its arguments as fields, sets `needs` and defines `look`."""

    needs: ClassVar[Need] = Need(0)

    name: str = ""  # As the config calls it.
    supply: Literal["error", "pass", "empty"] = "error"

    def look(self, subject: Subject) -> list[Item] | None:
        """The items, or None if the source is absent. Raises Skip if it is there but cannot be seen."""
        raise NotImplementedError

    def read(self, subject: Subject) -> list[Item]:
        """The items. Where the source is absent, `supply` decides."""
        items = self.look(subject)
        if items is not None:
            return items
        if self.supply == "pass":
            raise Skip("supply-pass")
        if self.supply == "empty":
            return []
        message = f"cannot be judged: {self.described()} is absent here, and `supply` does not allow that"
        raise Unjudgeable("source-missing", message)

    def for_scope(self, subject: Subject) -> list[Item]:
        """What a scope on this source tests. With nothing, the subject is out of scope."""
        return self.look(subject) or []

    def described(self) -> str:
        return f"the source '{self.name}'"


def one(value: object, place: Place | None = None) -> list[Item] | None:
    """The only item of a source, which is absent if the value is None."""
    if value is None:
        return None
    return [Item("0", value, place)]
