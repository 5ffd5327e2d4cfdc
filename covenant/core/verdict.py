"""What a judged change comes to: frozen values, rendered elsewhere."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from covenant.core.errors import Failure


class Level(StrEnum):
    """What breaking a rule costs, from the mildest to the gravest."""

    ADVISE = "advise"
    ASK = "ask"  # An agent needs a human's yes, and a human needs nobody's.
    BLOCK = "block"


class Stage(StrEnum):
    """When a change is judged: by a git check, before an agent's call, after it, or at the end of its turn."""

    GIT = "git"
    BEFORE = "before"
    AFTER = "after"
    TURN = "turn"


class Event(StrEnum):
    """What became of a rule, as the log says it, from the mildest to the gravest."""

    PASSED = "passed"
    SKIPPED = "skipped"
    WITNESSED = "witnessed"
    ADVISED = "advised"
    ASKED = "asked"
    UNATTRIBUTED = "unattributed"
    BLOCKED = "blocked"


GRAVITY = {level: rank for rank, level in enumerate(Level)}
SEVERITY = {event: rank for rank, event in enumerate(Event)}

PROTECTION_LABELS = ("self-mod", "shell-mod", "transcript-mod", "baseline")
RUN_LABEL = "covenant-check"
INLINE_WAIVER = "inline-waiver"  # The code of a finding that a comment waives.
RESERVED_LABELS = (*PROTECTION_LABELS, RUN_LABEL, "shell-unjudgeable")


def gravest(levels: Iterable[Level]) -> Level:
    return max(levels, key=GRAVITY.__getitem__)


def mildest(levels: Iterable[Level]) -> Level:
    return min(levels, key=GRAVITY.__getitem__)


def plain_name(label: str) -> str:
    """What a message calls it. Telemetry and JSON keep the label."""
    if label in PROTECTION_LABELS:
        return "protected path"
    return label


def names_of(label: str) -> tuple[str, str]:
    """What a waiver or a filter can call a rule: its label, or its pack."""
    return label, label.partition("/")[0]


class Finding(Struct, frozen=True):
    """One thing that is wrong, and what became of it."""

    rule: str
    code: str  # The stable reason code.
    message: str
    path: str = "-"  # "-" for a command or a whole run.
    line: int | None = None
    level: Level = Level.BLOCK
    event: Event = Event.BLOCKED
    why: str = ""
    fix: str = ""  # What would have passed.
    text: str = ""  # The line that the finding is about.
    mark: str = ""  # A digest of that line, which may be masked or cut in `text`.
    particulars: str = ""  # A digest of what else tells it from another finding on such a line.
    removed: bool = False  # Whether `line` and `text` are those of the file before the change.
    defined_at: str = ""  # The rule's config file and line.
    opened_by: str = ""
    note: str = ""
    details: tuple[str, ...] = ()
    comparison: str = ""
    key: str = ""
    value: str = ""
    value_is_json: bool = False  # Whether `value` is the JSON of something that is no text.
    side: str = ""  # Which operand of `equal` has the value.
    message_for_record: str = ""  # In place of a message that quotes a whole file, which is shown but never kept.
    waivable: bool = False  # Whether a comment on its line could waive it.
    root: str = ""  # The folder that `path` counts from.
    base: str | None = None  # The commit that the change started from, if the observer has named one.

    @property
    def location(self) -> str:
        if self.line:
            return f"{self.path}:{self.line}"
        return self.path

    @property
    def refuses(self) -> bool:
        return self.event in (Event.BLOCKED, Event.UNATTRIBUTED)


class Ruling(Struct, frozen=True):
    """What one rule made of one subject: a row of the log. With no findings it is a skip."""

    label: str
    subject: str
    findings: tuple[Finding, ...] = ()
    reason: str = ""

    @property
    def event(self) -> Event:
        events = {finding.event for finding in self.findings}
        return max(events, key=SEVERITY.__getitem__, default=Event.SKIPPED)


PassGroup = tuple[tuple[str, ...], str]  # The labels of the rules that passed, and their subject.


class Passes(Struct, frozen=True):
    """Pairs of label and subject. There is one for every rule and file, so files share their tuples of labels."""

    groups: tuple[PassGroup, ...] = ()

    @classmethod
    def of(cls, groups: Iterable[PassGroup]) -> "Passes":
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}
        return cls(tuple((shared.setdefault(labels, labels), subject) for labels, subject in groups if labels))

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((label, subject) for labels, subject in self.groups for label in labels)

    def __len__(self) -> int:
        return sum(len(labels) for labels, _ in self.groups)


class Verdict(Struct, frozen=True):
    rulings: tuple[Ruling, ...] = ()
    passed: Passes = Passes()
    lacks_evidence: bool = False  # Whether a rule that reads the session's history broke.

    @classmethod
    def failed(cls, failure: Failure) -> "Verdict":
        """The verdict of a run that could not judge."""
        finding = Finding(RUN_LABEL, failure.code, failure.message, details=tuple(failure.details))
        return cls((Ruling(RUN_LABEL, "-", (finding,)),))

    def __add__(self, other: "Verdict") -> "Verdict":
        passed = Passes(self.passed.groups + other.passed.groups)
        return Verdict(self.rulings + other.rulings, passed, self.lacks_evidence or other.lacks_evidence)

    def findings(self, *events: Event) -> list[Finding]:
        every = (finding for ruling in self.rulings for finding in ruling.findings)
        return [finding for finding in every if not events or finding.event in events]

    def with_findings(self, change: Callable[[Finding], Finding | None]) -> "Verdict":
        """A copy with each finding changed, or left out. A ruling that loses all of its findings goes too."""
        rulings = []
        for ruling in self.rulings:
            findings = tuple(filter(None, map(change, ruling.findings)))
            if findings or not ruling.findings:
                rulings.append(replace(ruling, findings=findings))
        return replace(self, rulings=tuple(rulings))

    def refusals(self) -> list[Finding]:
        return [finding for finding in self.findings() if finding.refuses]

    @property
    def exit_code(self) -> int:
        return 2 if self.refusals() else 0
