"""Following a finding through the records: however often it is reported, it is one case."""

import os
from collections.abc import Iterable
from sys import intern

from msgspec import Struct
from msgspec.structs import replace

from covenant.core.verdict import RUN_LABEL, Event, Finding
from covenant.report.stored import Decision, RecordedFinding

PROTECTED_PATH = "protected-path"


class Case(Struct, frozen=True, kw_only=True):
    """Its latest report, and what the earlier ones add. An empty text was not recorded."""

    time: str
    root: str
    base: str  # The commit that the change started from.
    rule: str
    code: str
    event: Event
    path: str
    subject: str  # The changed file that led to the finding.
    line: int | None
    message: str
    key: str  # For most rules, the text that matched.
    mark: str
    removed: bool
    prevented: bool  # Every report was of a call that was refused before it ran.
    advised: bool


def gather_cases(decisions: Iterable[Decision], root: str) -> dict[int, Case]:
    """By identity, in the order of their latest reports. `root` stands in for a project that has moved since."""
    cases: dict[int, Case] = {}
    for decision in decisions:
        folder = decision.root if os.path.isdir(decision.root) else root
        for finding in decision.findings:
            if finding.rule == RUN_LABEL:
                continue
            case = _case(decision, finding, folder)
            key = identity(folder, case)
            if key in cases:
                case = _merged(cases.pop(key), case)
            cases[key] = case
    return cases


def _case(decision: Decision, finding: RecordedFinding, root: str) -> Case:
    """Texts that many cases share are interned, since a long log holds very many."""
    refused = decision.exit_code == 2 or finding.event in (Event.BLOCKED, Event.ASKED)
    return Case(
        time=decision.time,
        root=intern(root),
        base=intern(decision.base or ""),
        rule=intern(finding.rule),
        code=intern(finding.code),
        event=finding.event,
        path=intern(finding.path),
        subject=intern(finding.subject),
        line=finding.line,
        message=finding.message or finding.text,
        key=intern(finding.key),
        mark=finding.mark,
        removed=finding.removed,
        prevented=refused and decision.surface.endswith(" before"),
        advised=finding.event == Event.ADVISED,
    )


def _merged(earlier: Case, later: Case) -> Case:
    if later.prevented and not earlier.prevented:  # A refused attempt changes nothing about what had landed.
        return earlier
    base = later.base
    if earlier.base and earlier.event != Event.WITNESSED and not earlier.prevented:
        base = earlier.base
    return replace(later, base=base, advised=earlier.advised or later.advised)


def identity(root: str, finding: Case | Finding) -> int:
    """A hash, since there can be very many. Each stage has its own words and label for a protected file's change."""
    if finding.code == PROTECTED_PATH:
        return hash((root, finding.path))
    return hash((root, finding.path, finding.rule, finding.mark or finding.message, finding.removed))
