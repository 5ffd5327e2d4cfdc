"""What the judge answers: plain values, rendered elsewhere."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from covenant.core.errors import Failure

BLOCK, ADVISE = "block", "advise"
PASSED, SKIPPED, WITNESSED, ADVISED, BLOCKED = "passed", "skipped", "witnessed", "advised", "blocked"
UNATTRIBUTED = "unattributed"
SEVERITY = {event: rank for rank, event in enumerate((PASSED, SKIPPED, WITNESSED, ADVISED, UNATTRIBUTED, BLOCKED))}

PROTECTION_LABELS = ("self-mod", "shell-mod", "transcript-mod", "baseline")
RUN_LABEL = "covenant-check"
RESERVED_LABELS = (*PROTECTION_LABELS, RUN_LABEL, "shell-unjudgeable")


def names_of(label: str) -> tuple[str, str]:
    """What a waiver or a filter can call a rule: its label, or its pack."""
    return label, label.partition("/")[0]


class Finding:
    """One thing that is wrong, and what became of it."""

    rule: str
    code: str  # The stable reason code.
    message: str
    path: str = "-"  # "-" for a command or a whole run.
    line: int | None = None
    level: str = BLOCK
    event: str = BLOCKED  # blocked, advised, witnessed or unattributed.
    why: str = ""
    fix: str = ""  # What would have passed.
    text: str = ""  # The line that the finding is about.
    mark: str = ""  # A digest of that line, which may be masked or cut in `text`.
    removed: bool = False  # Whether `line` and `text` are those of the file before the change.
    defined_at: str = ""  # The rule's config file and line.
    opened_by: str = ""
    note: str = ""
    details: tuple[str, ...] = ()
    comparison: str = ""
    key: str = ""
    value: str = ""

    def __init__(self, rule: str, code: str, message: str, **details: object) -> None:
        self.rule, self.code, self.message = rule, code, message
        vars(self).update(details)

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def open(self, by: str) -> None:
        self.event, self.opened_by = WITNESSED, by

    def __repr__(self) -> str:
        return f"<Finding {self.location} {self.event} {self.rule}: {self.message}>"


class Ruling:
    """What one rule made of one subject: a row of the telemetry. With no findings it is a skip."""

    __slots__ = ("findings", "label", "reason", "subject")

    def __init__(self, label: str, subject: str, findings: list[Finding], reason: str = "") -> None:
        self.label = label
        self.subject = subject
        self.findings = findings
        self.reason = reason

    @property
    def event(self) -> str:
        return max({finding.event for finding in self.findings}, key=SEVERITY.__getitem__, default=SKIPPED)

    def absorb(self, other: Ruling) -> None:
        """A finding that both have is kept once, at the higher level."""
        both = sorted(self.findings + other.findings, key=lambda finding: SEVERITY[finding.event])
        self.findings = list({(each.path, each.line, each.message): each for each in both}.values())


class Passes:
    """Pairs of label and subject. There is one for every rule and file, so files share their tuples of labels."""

    def __init__(self) -> None:
        self.groups: list[tuple[tuple[str, ...], str]] = []
        self._shared: dict[tuple[str, ...], tuple[str, ...]] = {}

    def add(self, labels: tuple[str, ...], subject: str) -> None:
        if labels:
            self.groups.append((self._shared.setdefault(labels, labels), subject))

    def forget(self, labels: set[str]) -> None:
        groups, self.groups = self.groups, []
        for passed, subject in groups:
            self.add(tuple(label for label in passed if label not in labels), subject)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((label, subject) for labels, subject in self.groups for label in labels)

    def __len__(self) -> int:
        return sum(len(labels) for labels, _ in self.groups)


class Verdict:
    def __init__(self, rulings: list[Ruling] | None = None) -> None:
        self.rulings = rulings or []
        self.passed = Passes()
        self.lacks_evidence = False  # Whether a rule that reads the session's history broke.

    @classmethod
    def failed(cls, failure: Failure) -> Verdict:
        """The verdict of a run that could not judge."""
        finding = Finding(RUN_LABEL, failure.code, failure.message, details=tuple(failure.details))
        return cls([Ruling(RUN_LABEL, "-", [finding])])

    def plain(self) -> tuple[Any, ...]:
        """As data that can pass between processes."""
        rulings = [(each.label, each.subject, list(map(vars, each.findings)), each.reason) for each in self.rulings]
        return rulings, self.passed.groups, self.lacks_evidence

    @classmethod
    def from_plain(cls, plain: tuple[Any, ...]) -> Verdict:
        verdict = cls()
        rulings, verdict.passed.groups, verdict.lacks_evidence = plain
        for label, subject, findings, reason in rulings:
            verdict.rulings.append(Ruling(label, subject, [Finding(**fields) for fields in findings], reason))
        return verdict

    def findings(self, *events: str) -> list[Finding]:
        every = (finding for ruling in self.rulings for finding in ruling.findings)
        return [finding for finding in every if not events or finding.event in events]

    def refusals(self) -> list[Finding]:
        return self.findings(BLOCKED, UNATTRIBUTED)

    @property
    def exit_code(self) -> int:
        return 2 if self.refusals() else 0

    def extend(self, other: Verdict) -> None:
        self.rulings += other.rulings
        self.passed.groups += other.passed.groups

    def withdraw(self, mistaken: Callable[[Finding], bool]) -> None:
        """Drop some findings. A rule that is left with none has passed."""
        rulings, self.rulings = self.rulings, []
        for ruling in rulings:
            kept = [finding for finding in ruling.findings if not mistaken(finding)]
            if kept or not ruling.findings:
                self.rulings.append(Ruling(ruling.label, ruling.subject, kept, ruling.reason))
            else:
                self.passed.add((ruling.label,), ruling.subject)

    def open(self, by: str) -> None:
        """A human lets every block through."""
        for finding in self.refusals():
            finding.open(by)
