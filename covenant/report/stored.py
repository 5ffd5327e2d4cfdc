"""The JSON in a log's rows and in its decision records, version 1. Every later release reads these shapes."""

from msgspec import UNSET, Struct, UnsetType

from covenant.core.verdict import Event

RECORD_VERSION = 1


class RowWitness(Struct, frozen=True):
    """The value is any JSON, or text where it had to be masked or cut."""

    key: object = ""
    value: object = ""
    side: str | UnsetType = UNSET


class RowComparison(Struct, frozen=True, omit_defaults=True, rename="camel", kw_only=True):
    """The detail of a row is a list of these."""

    id: str = ""
    witnesses: list[RowWitness]
    total: int = 0
    opened_by: str = ""
    reason: str = ""


class RecordedFinding(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The fields mean what a `Finding`'s do. An empty one was not recorded."""

    rule: str
    code: str = ""
    event: Event
    level: str = ""
    path: str
    line: int | None = None
    message: str = ""
    why: str = ""
    fix: str = ""
    text: str = ""
    key: str = ""
    mark: str = ""
    removed: bool = False
    defined_at: str = ""
    opened_by: str = ""
    note: str = ""
    details: tuple[str, ...] = ()
    subject: str = ""  # That of the finding's row.


class Decision(Struct, frozen=True, kw_only=True):
    """The findings of one run."""

    version: int
    time: str
    exit_code: int | None = None
    surface: str = ""
    root: str = ""
    base: str | None = None
    policy: str | None = None
    shown: dict[str, int] | UnsetType = UNSET
    total: int | None = None  # It can exceed the findings that were kept.
    findings: list[RecordedFinding]
