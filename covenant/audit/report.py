"""`pdks report`: what each rule has done, counted in one pass over the records."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from msgspec import UNSET, Struct, UnsetType

from covenant.audit.cases import gather_cases
from covenant.audit.evidence import Evidence, Fate
from covenant.audit.records import BREAKS, LogRecords, RowFilter
from covenant.audit.wording import WIDTH, figure_columns, listed_rules, moment, page
from covenant.core import watchdog
from covenant.core.text import count, printable
from covenant.core.verdict import PROTECTION_LABELS, Event
from covenant.report.stored import Decision

NOT_RECORDED = "not recorded"
NO_ADVICE = "no advice"
HEADINGS = {
    Event.PASSED: "passed",
    Event.ADVISED: "advised",
    Event.ASKED: "asked",
    Event.BLOCKED: "blocked",
    Event.WITNESSED: "waived",
    Event.SKIPPED: "skipped",
    Event.UNATTRIBUTED: "unattributed",
}
_ROWS_PER_TICK = 50_000

RowsByHour = dict[str, dict[Event, int]]


class Figures(Struct, frozen=True, kw_only=True):
    """Of one rule, or of all. A figure that was not recorded is None."""

    rule: str | UnsetType = UNSET
    passed: int
    advised: int
    asked: int
    blocked: int
    witnessed: int
    skipped: int
    unattributed: int
    rows: int
    advice_followed_up: int | None
    advice_acted_on: int | None
    characters_shown: int | None


class Report(Struct, frozen=True, kw_only=True):
    first: str | None
    last: str | None
    rules: list[Figures]
    total: Figures | None
    not_recorded: list[str]
    unexplained_rows: int
    waived_in_other_rows: dict[str, int]
    hours: RowsByHour


class _LogTally:
    """Memory follows the rules, the hours and the distinct findings, not the rows."""

    def __init__(self, records: LogRecords, wanted: RowFilter) -> None:
        self._records = records
        self._wanted = wanted
        self._decision_times: set[str] = set()
        self.characters_shown: Counter[str] = Counter()
        self.waived_in_other_rows: Counter[str] = Counter()
        self.by_rule: Counter[tuple[str, Event]] = Counter()
        self.by_hour: Counter[tuple[str, Event]] = Counter()
        self.advice_was_taken: dict[str, list[bool]] = {}  # By rule, for each finding of which that can be told.
        self.first = self.last = ""
        self.unexplained_rows = 0
        self._follow_advice()
        self._count_rows()

    def _follow_advice(self) -> None:
        watchdog.progress("reading the decisions")
        cases = gather_cases(self._counted_decisions(), self._records.project.root)
        advised = [case for case in cases.values() if case.advised and self._wanted.admits_rule(case.rule)]
        with Evidence(self._records, cases) as evidence:
            for case, standing in evidence.weigh(advised):
                if standing.fate != Fate.UNKNOWN:
                    repaired = standing.fate == Fate.REPAIRED and not evidence.is_on_another_branch(case)
                    self.advice_was_taken.setdefault(case.rule, []).append(repaired)

    def _counted_decisions(self) -> Iterator[Decision]:
        for decision in self._records.decisions():
            self._decision_times.add(decision.time)
            if self._wanted.admits_time(decision.time):
                self.characters_shown.update(decision.shown or {})
                self._count_waived_in_other_rows(decision)
                yield decision

    def _count_waived_in_other_rows(self, decision: Decision) -> None:
        """A rule has one row for a file, so a waived finding beside one that stands has no `witnessed` row."""
        standing = {(each.rule, each.subject) for each in decision.findings if each.event != Event.WITNESSED}
        for finding in decision.findings:
            is_hidden = finding.event == Event.WITNESSED and (finding.rule, finding.subject) in standing
            if is_hidden and self._wanted.admits_rule(finding.rule):
                self.waived_in_other_rows[finding.rule] += 1

    def _count_rows(self) -> None:
        for number, row in enumerate(self._records.rows()):
            if number % _ROWS_PER_TICK == 0:
                watchdog.progress(f"counting row {number + 1:,}")
            if not self._wanted.admits(row.time, row.event, row.rule):
                continue
            hour = row.time[:13]
            self.by_rule[row.rule, row.event] += 1
            self.by_hour[hour, row.event] += 1
            if row.event in BREAKS and row.time not in self._decision_times:
                self.unexplained_rows += 1
            self.first = min(self.first or row.time, row.time)
            self.last = max(self.last, row.time)

    def figures(self, rules: list[str], name: str | UnsetType = UNSET) -> Figures:
        rows: Counter[Event] = Counter()
        taken: list[bool] = []
        for rule in rules:
            rows.update({event: self.by_rule[rule, event] for event in Event})
            taken += self.advice_was_taken.get(rule, [])
        advice_is_known = bool(taken) or not rows[Event.ADVISED]
        shown = [self.characters_shown[rule] for rule in rules if rule in self.characters_shown]
        return Figures(
            rule=name,
            passed=rows[Event.PASSED],
            advised=rows[Event.ADVISED],
            asked=rows[Event.ASKED],
            blocked=rows[Event.BLOCKED],
            witnessed=rows[Event.WITNESSED],
            skipped=rows[Event.SKIPPED],
            unattributed=rows[Event.UNATTRIBUTED],
            rows=rows.total(),
            advice_followed_up=len(taken) if advice_is_known else None,
            advice_acted_on=sum(taken) if advice_is_known else None,
            characters_shown=sum(shown) if shown else None,
        )


def summarise(records: LogRecords, wanted: RowFilter) -> Report:
    tally = _LogTally(records, wanted)
    names = sorted({rule for rule, _ in tally.by_rule})
    rules = [tally.figures([name], name) for name in names]
    rules.sort(key=lambda figures: figures.rows - figures.passed - figures.skipped, reverse=True)
    defined = []
    if records.policy:
        defined = [rule.label for rule in records.policy.rules if wanted.admits_rule(rule.label)]
    hours: RowsByHour = {}
    for (hour, event), rows in sorted(tally.by_hour.items()):
        hours.setdefault(hour, {})[event] = rows
    return Report(
        first=tally.first or None,
        last=tally.last or None,
        rules=rules,
        total=tally.figures(names) if names else None,
        not_recorded=[name for name in defined if name not in names],
        unexplained_rows=tally.unexplained_rows,
        waived_in_other_rows=dict(sorted(tally.waived_in_other_rows.items())),
        hours=hours,
    )


def table(rules: list[Figures], total: Figures) -> list[list[str]]:
    """The heading, a row for each rule, and the totals."""
    heading = ["rule", *HEADINGS.values(), "rows", "advice acted on", "characters shown"]
    return [heading, *map(_cells, rules), _cells(total)]


def _cells(figures: Figures) -> list[str]:
    counts = [f"{getattr(figures, event):,}" for event in HEADINGS]
    if figures.advice_followed_up is None:
        advice = NOT_RECORDED
    elif figures.advice_followed_up == 0:
        advice = NO_ADVICE
    else:
        advice = f"{figures.advice_acted_on:,} of {figures.advice_followed_up:,}"
    shown = NOT_RECORDED
    if figures.characters_shown is not None:
        shown = f"{figures.characters_shown:,}"
    return [figures.rule or "total", *counts, f"{figures.rows:,}", advice, shown]


def period(report: Report) -> str:
    if report.total and report.first and report.last:
        return f"{count(report.total.rows, 'row')} from {moment(report.first)} to {moment(report.last)}"
    return "The log has no rows to count."


def notes(report: Report) -> list[str]:
    lines = []
    labels = [figures.rule for figures in report.rules if figures.rule in PROTECTION_LABELS]
    if labels:
        lines.append(f"Protected paths are counted under the log's own names: {', '.join(labels)}")
    if report.total and report.total.witnessed:
        lines.append("Waived rows include those that a human approved.")
    if report.not_recorded:
        lines.append(f"In the policy, but {NOT_RECORDED} in any row: {', '.join(listed_rules(report.not_recorded))}")
    if report.waived_in_other_rows:
        waived = [f"{rule} ({count(number, 'finding')})" for rule, number in report.waived_in_other_rows.items()]
        lines.append(f"Also waived, in files whose row is a block or advice: {', '.join(waived)}")
    if report.unexplained_rows:
        rows = count(report.unexplained_rows, "row")
        lines.append(f"Advice acted on and characters shown leave out {rows} with findings but no decision record.")
    return lines


def as_text(report: Report) -> str:
    lines = [period(report)]
    if report.total:
        for rows in _narrow_tables(report.rules, report.total):
            lines += ["", *figure_columns(rows)]
    for note in notes(report):
        lines += ["", *textwrap.wrap(printable(note), WIDTH, break_long_words=False, break_on_hyphens=False)]
    return page(lines)


def _narrow_tables(rules: list[Figures], total: Figures) -> Iterator[list[list[str]]]:
    """The counts, without a rare event that never came; then the last two columns, for the rules that spoke."""
    whole = table(rules, total)
    unused = [HEADINGS[event] for event in (Event.ASKED, Event.UNATTRIBUTED) if not getattr(total, event)]
    kept = [index for index, heading in enumerate(whole[0][:-2]) if heading not in unused]
    yield [[row[index] for index in kept] for row in whole]
    spoke = [each for each in rules if each.advised or each.asked or each.blocked or each.characters_shown]
    if spoke:
        yield [[row[0], *row[-2:]] for row in table(spoke, total)]
