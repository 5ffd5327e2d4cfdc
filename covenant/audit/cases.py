"""Following a finding through the records: however often it is reported, it is one case."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass

from covenant.audit.wording import Data
from covenant.core.verdict import ADVISED, BLOCKED, RUN_LABEL, WITNESSED, Finding

PROTECTED = "protected-path"


@dataclass(slots=True)
class Case:
    """Its latest report, and what the earlier ones add. An empty text was not recorded."""

    time: str
    root: str
    base: str  # The commit that the change started from.
    rule: str
    code: str
    event: str
    path: str
    subject: str  # The changed file that led to the finding.
    line: int | None
    message: str
    key: str  # For most rules, the text that matched.
    mark: str
    removed: bool
    prevented: bool  # Every report was of a call that was refused before it ran.
    advised: bool


def gather_cases(decisions: Iterable[Data], root: str) -> dict[int, Case]:
    """By identity, in the order of their latest reports. `root` stands in for a project that has moved since."""
    cases: dict[int, Case] = {}
    for decision in decisions:
        recorded = decision.get("root", "")
        where = sys.intern(recorded) if os.path.isdir(recorded) else root
        for finding in decision["findings"]:
            if finding["rule"] != RUN_LABEL:
                _file(cases, _case(decision, finding, where))
    return cases


def _case(decision: Data, finding: Data, root: str) -> Case:
    refused = decision.get("exit_code") == 2 or finding["event"] == BLOCKED
    return Case(
        **{name: sys.intern(finding.get(name, "")) for name in ("rule", "code", "event", "path", "subject", "key")},
        time=decision["time"],
        root=root,
        base=sys.intern(decision.get("base", "")),
        line=finding.get("line"),
        message=finding.get("message") or finding.get("text", ""),
        mark=finding.get("mark", ""),
        removed=finding.get("removed", False),
        prevented=refused and decision.get("surface", "").endswith(" before"),
        advised=finding["event"] == ADVISED,
    )


def _file(cases: dict[int, Case], case: Case) -> None:
    key = identity(case.root, case)
    if earlier := cases.pop(key, None):
        case.advised |= earlier.advised
        if case.prevented and not earlier.prevented:  # A refused attempt changes nothing about what had landed.
            case = earlier
        elif earlier.event != WITNESSED and not earlier.prevented:
            case.base = earlier.base or case.base
    cases[key] = case


def identity(root: str, finding: Case | Finding) -> int:
    """A hash, since there can be very many. Each surface has its own words and label for a protected file's change."""
    if finding.code == PROTECTED:
        return hash((root, finding.path))
    return hash((root, finding.path, finding.rule, finding.mark or finding.message, finding.removed))
