"""Reading the telemetry rows and the decision records. Whatever is damaged is skipped, never guessed at."""

from __future__ import annotations

import heapq
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import NamedTuple

from covenant.audit.lines import read_lines
from covenant.audit.wording import Data
from covenant.core.errors import ConfigError
from covenant.core.verdict import ADVISED, BLOCKED, PASSED, SKIPPED, UNATTRIBUTED, WITNESSED, names_of
from covenant.git.project import Project, locate
from covenant.policy.model import Policy
from covenant.report.telemetry import RECORD_VERSION, decisions_path

EVENTS = (PASSED, ADVISED, BLOCKED, WITNESSED, SKIPPED, UNATTRIBUTED)
BREAKS = (ADVISED, BLOCKED, WITNESSED, UNATTRIBUTED)

_OUT_OF_ORDER = 64  # Hooks that run side by side can append in another order than that of their times.
_TIME = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:[0-2]\d|3[01])T(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?Z", re.ASCII)
_ROW = re.compile(rf"({_TIME.pattern})\t({'|'.join(EVENTS)})\t([^\t\0]+)\t([^\t\0]+)(?:\t([^\t]*))?", re.ASCII)
_TEXTS = "rule code event level path subject message why fix text key mark defined_at opened_by note"
_FINDING = dict.fromkeys(_TEXTS.split(), str) | {"line": int, "removed": bool, "details": list}
_DECISION: dict[str, type] = dict.fromkeys(("time", "surface", "root", "base", "policy"), str)
_DECISION |= {"findings": list, "shown": dict, "exit_code": int, "total": int}


class Row(NamedTuple):
    time: str
    event: str
    rule: str
    subject: str
    detail: str


@dataclass(frozen=True)
class Selection:
    """An empty field selects everything. Times are UTC, spelled as in a row; a pack's name selects its rules."""

    rules: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    since: str = ""
    until: str = ""

    def spans(self, time: str) -> bool:
        return self.since <= time and (not self.until or time < self.until)

    def names(self, rule: str) -> bool:
        return not self.rules or any(name in self.rules for name in names_of(rule))

    def admits(self, time: str, event: str, rule: str) -> bool:
        return self.names(rule) and (not self.events or event in self.events) and self.spans(time)


class Records:
    """A project's log. It can be read while the config is broken, which is when one most wants to."""

    def __init__(self, cwd: str, log: str | None = None) -> None:
        self.project: Project = locate(cwd)
        self.policy: Policy | None = None
        try:
            self.policy = self.project.policy()
        except ConfigError:
            pass
        self.log = self.project.log_path(self.policy, log)

    def rows(self, *, newest_first: bool = False) -> Iterator[Row]:
        return _rows(read_lines(self.log, newest_first=newest_first))

    def decisions(self, *, newest_first: bool = False) -> Iterator[Data]:
        return filter(None, map(_decision, read_lines(decisions_path(self.log), newest_first=newest_first)))

    def history(self) -> Iterator[Data]:
        """The decisions, oldest first, and what the rows say of the findings that none of them holds."""
        whole, in_part = set(), set()
        for decision in self.decisions():
            if decision.get("total", 0) <= len(decision["findings"]):
                whole.add(decision["time"])
            else:
                in_part |= {(decision["time"], each["rule"], each.get("subject")) for each in decision["findings"]}
        bare = (
            row for row in self.rows() if row.time not in whole and (row.time, row.rule, row.subject) not in in_part
        )
        return heapq.merge(self.decisions(), _runs(bare), key=itemgetter("time"))

    def latest(self, number: int) -> list[Data]:
        """That many decisions, newest first. A run that left only rows counts as one, and the baseline's as none."""
        decisions: list[Data] = []
        recorded = set()
        for decision in self.decisions(newest_first=True):
            recorded.add(decision["time"])
            decisions += [decision] if decision.get("surface") != "baseline" else []
            if len(decisions) == number + _OUT_OF_ORDER:
                break
        floor = decisions[number - 1]["time"] if len(decisions) >= number else ""
        rows = itertools.takewhile(lambda row: row.time >= floor, self.rows(newest_first=True))
        runs = itertools.islice(_runs(row for row in rows if row.time not in recorded), number)
        return sorted([*decisions, *runs], key=itemgetter("time"), reverse=True)[:number]


def _runs(rows: Iterator[Row]) -> Iterator[Data]:
    """As much of a decision as the rows of one run hold."""
    for time, run in itertools.groupby((row for row in rows if row.event in BREAKS), attrgetter("time")):
        yield {"time": time, "findings": [finding for row in run for finding in findings_in(row)]}


def _rows(lines: Iterator[str]) -> Iterator[Row]:
    for match in filter(None, map(_ROW.fullmatch, lines)):
        row = Row._make(match.groups(""))
        if not row.detail.startswith("[") or row.detail.endswith("}]"):
            yield row


def _typed(value: object, types: dict[str, type]) -> Data:
    """The members that have the type of their name."""
    members = value.items() if isinstance(value, dict) else ()
    return {name: member for name, member in members if type(member) is types.get(name)}


def _decision(line: str) -> Data | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    decision = _typed(value, _DECISION)
    if not _TIME.fullmatch(decision.get("time", "")) or value.get("version") != RECORD_VERSION:
        return None
    findings = [_typed(finding, _FINDING) for finding in decision.get("findings", ())]
    findings = [each for each in findings if each.get("event") in BREAKS and each.get("rule")]
    findings = [each for each in findings if each.get("path") and "\0" not in each["path"]]
    return decision | {"findings": findings} if findings else None


def findings_in(row: Row) -> list[Data]:
    """What a row alone says of its findings."""
    known = {"rule": row.rule, "event": row.event, "path": row.subject}
    try:
        found = [
            {"text": witness["value"], "opened_by": comparison.get("openedBy"), "note": comparison.get("reason")}
            for comparison in json.loads(row.detail)
            for witness in comparison["witnesses"]
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        found = []
    # Where a rule breaks because something is absent, the row has `null` for the value.
    return [known | _typed(each, _FINDING) for each in found if each["text"] != "null"] or [known]
