"""Reading the telemetry rows and the decision records. Whatever is damaged is skipped, never guessed at."""

import contextlib
import heapq
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from covenant.audit.lines import read_lines
from covenant.core.errors import ConfigError
from covenant.core.verdict import Event, names_of
from covenant.git.project import Project, decisions_path, locate
from covenant.policy.model import Policy
from covenant.report.stored import RECORD_VERSION, Decision, RecordedFinding, RowComparison

BREAKS = set(Event) - {Event.PASSED, Event.SKIPPED}  # The events that have findings.

_OUT_OF_ORDER = 64  # Hooks that run side by side can append in another order than that of their times.
_EVENTS = {event.value: event for event in Event}
_TIME = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:[0-2]\d|3[01])T(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?Z", re.ASCII)
_ROW = re.compile(rf"({_TIME.pattern})\t({'|'.join(Event)})\t([^\t\0]+)\t([^\t\0]+)(?:\t([^\t]*))?", re.ASCII)
_DAMAGE = (ValueError, RecursionError, msgspec.ValidationError)


class Row(msgspec.Struct, frozen=True):
    time: str
    event: Event
    rule: str
    subject: str
    detail: str


class RowFilter(msgspec.Struct, frozen=True):
    """An empty field admits everything. Times are UTC, spelled as in a row; a pack's name admits its rules."""

    rules: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    since: str = ""
    until: str = ""

    def admits_time(self, time: str) -> bool:
        return self.since <= time and (not self.until or time < self.until)

    def admits_rule(self, rule: str) -> bool:
        return not self.rules or any(name in self.rules for name in names_of(rule))

    def admits(self, time: str, event: Event, rule: str) -> bool:
        if self.events and event not in self.events:
            return False
        return self.admits_rule(rule) and self.admits_time(time)


class LogRecords:
    """A project's log. It can be read while the config is broken, which is when one most wants to."""

    def __init__(self, cwd: str, log: str | None = None) -> None:
        self.project: Project = locate(cwd)
        self.policy: Policy | None = None
        with contextlib.suppress(ConfigError):
            self.policy = self.project.policy()
        self.log = self.project.log_path(self.policy, log)

    def rows(self, *, newest_first: bool = False) -> Iterator[Row]:
        lines = read_lines(self.log, newest_first=newest_first)
        return filter(None, map(_parse_row, lines))

    def decisions(self, *, newest_first: bool = False) -> Iterator[Decision]:
        lines = read_lines(decisions_path(self.log), newest_first=newest_first)
        return filter(None, map(_parse_decision, lines))

    def history(self) -> Iterator[Decision]:
        """The decisions, oldest first, and what the rows say of the findings that none of them holds."""
        whole_runs: set[str] = set()
        single_rows: set[tuple[str, str, str]] = set()
        for decision in self.decisions():
            if (decision.total or 0) <= len(decision.findings):
                whole_runs.add(decision.time)
            else:
                single_rows.update((decision.time, each.rule, each.subject) for each in decision.findings)

        def is_unexplained(row: Row) -> bool:
            return row.time not in whole_runs and (row.time, row.rule, row.subject) not in single_rows

        from_rows = _decisions_from(filter(is_unexplained, self.rows()))
        return heapq.merge(self.decisions(), from_rows, key=attrgetter("time"))

    def latest(self, number: int) -> list[Decision]:
        """That many decisions, newest first. A run that left only rows counts as one, and the baseline's as none."""
        decisions: list[Decision] = []
        recorded_times = set()
        for decision in self.decisions(newest_first=True):
            recorded_times.add(decision.time)
            if decision.surface != "baseline":
                decisions.append(decision)
            if len(decisions) == number + _OUT_OF_ORDER:
                break
        oldest_time = ""
        if len(decisions) >= number:
            oldest_time = decisions[number - 1].time
        recent_rows = itertools.takewhile(lambda row: row.time >= oldest_time, self.rows(newest_first=True))
        unexplained = (row for row in recent_rows if row.time not in recorded_times)
        decisions += itertools.islice(_decisions_from(unexplained), number)
        decisions.sort(key=attrgetter("time"), reverse=True)
        return decisions[:number]


def _parse_row(line: str) -> Row | None:
    match = _ROW.fullmatch(line)
    if match is None:
        return None
    time, event, rule, subject, detail = match.groups("")
    is_torn = detail.startswith("[") and not detail.endswith("}]")
    if is_torn:
        return None
    return Row(time, _EVENTS[event], rule, subject, detail)


def _parse_decision(line: str) -> Decision | None:
    try:
        # msgspec's own parser refuses the lone surrogates that stand for a file name which is not UTF-8.
        decision = msgspec.convert(json.loads(line), Decision)
    except _DAMAGE:
        return None
    if decision.version != RECORD_VERSION or not _TIME.fullmatch(decision.time):
        return None
    findings = list(filter(_is_sound, decision.findings))
    if not findings:
        return None
    return replace(decision, findings=findings)


def _is_sound(finding: RecordedFinding) -> bool:
    return finding.event in BREAKS and bool(finding.rule and finding.path) and "\0" not in finding.path


def _decisions_from(rows: Iterable[Row]) -> Iterator[Decision]:
    """For each run, as much of a decision as its rows hold."""
    breaks = (row for row in rows if row.event in BREAKS)
    for time, run in itertools.groupby(breaks, attrgetter("time")):
        findings = [finding for row in run for finding in findings_in(row)]
        yield Decision(version=RECORD_VERSION, time=time, findings=findings)


def findings_in(row: Row) -> list[RecordedFinding]:
    """What a row alone says of its findings."""
    bare = RecordedFinding(rule=row.rule, event=row.event, path=row.subject)
    try:
        comparisons = msgspec.convert(json.loads(row.detail), list[RowComparison])
    except _DAMAGE:
        return [bare]
    findings = []
    for comparison in comparisons:
        for witness in comparison.witnesses:
            text = witness.value if isinstance(witness.value, str) else ""
            if text != "null":  # That is the value where a rule breaks because something is absent.
                findings.append(replace(bare, text=text, opened_by=comparison.opened_by, note=comparison.reason))
    return findings or [bare]
