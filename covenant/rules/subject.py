"""What a rule judges at a time."""

import enum

from msgspec import Struct

from covenant.core.observation import Change, Observation


class SubjectKind(enum.StrEnum):
    """The subjects that a rule is run on."""

    FILE = "file"
    CALL = "call"
    ANY = "any"


class Subject(Struct, frozen=True):
    """One changed file, or the shell call if `change` is None."""

    observation: Observation
    change: Change | None

    @property
    def name(self) -> str:
        if self.change is None:
            return "-"
        return self.change.path
