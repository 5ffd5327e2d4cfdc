"""`pdks report`: what each rule has done, counted in one pass over the records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from covenant.audit.cases import gather_cases
from covenant.audit.evidence import REPAIRED, UNTOLD, Evidence
from covenant.audit.records import BREAKS, EVENTS, Records, Selection
from covenant.audit.wording import Data, columns, moment, page
from covenant.core import watchdog
from covenant.core.text import count
from covenant.core.verdict import ADVISED, WITNESSED

NOT_RECORDED = "not recorded"
NAMES = {event: "waived" if event == WITNESSED else event for event in EVENTS}
_ROWS_PER_TICK = 50_000


class _Count:
    """Memory follows the rules, the hours and the distinct findings, not the rows."""

    def __init__(self, records: Records, selection: Selection) -> None:
        self._records, self._selection = records, selection
        self._explained: set[str] = set()
        self.shown: Counter[str] = Counter()
        self.waived_beside: Counter[str] = Counter()
        self.by_rule: Counter[tuple[str, str]] = Counter()
        self.by_hour: Counter[tuple[str, str]] = Counter()
        self.first = self.last = ""
        self.unexplained = 0
        self.advice = self._follow_advice()
        self._count_rows()

    def _decisions(self) -> Iterator[Data]:
        for decision in self._records.decisions():
            self._explained.add(decision["time"])
            if self._selection.spans(decision["time"]):
                self.shown.update({rule: size for rule, size in decision.get("shown", {}).items() if type(size) is int})
                self._count_waived_beside(decision["findings"])
                yield decision

    def _count_waived_beside(self, findings: list[Data]) -> None:
        """A rule has one row for a file, so a waived finding beside one that stands has no `witnessed` row."""
        standing = {(each["rule"], each.get("subject")) for each in findings if each["event"] != WITNESSED}
        for each in findings:
            rule = each["rule"]
            if each["event"] == WITNESSED and (rule, each.get("subject")) in standing and self._selection.names(rule):
                self.waived_beside[rule] += 1

    def _follow_advice(self) -> dict[str, list[bool]]:
        """For each rule, whether each finding that it advised on has been repaired, where that can be told."""
        watchdog.progress("reading the decisions")
        cases = gather_cases(self._decisions(), self._records.project.root)
        advised = [case for case in cases.values() if case.advised and self._selection.names(case.rule)]
        advice: dict[str, list[bool]] = {}
        with Evidence(self._records, cases) as evidence:
            for case, state in evidence.weigh(advised):
                if state.kind != UNTOLD:
                    repaired = state.kind == REPAIRED and not evidence.is_on_another_branch(case)
                    advice.setdefault(case.rule, []).append(repaired)
        return advice

    def _count_rows(self) -> None:
        for number, (time, event, rule, _, _) in enumerate(self._records.rows()):
            if not number % _ROWS_PER_TICK:
                watchdog.progress(f"counting row {number + 1:,}")
            if self._selection.admits(time, event, rule):
                self.by_rule[rule, event] += 1
                self.by_hour[time[:13], event] += 1
                self.unexplained += event in BREAKS and time not in self._explained
                self.first, self.last = min(self.first or time, time), max(self.last, time)

    def figures(self, rules: list[str]) -> Data:
        """Of some rules together. A figure that was not recorded is None."""
        events = {event: sum(self.by_rule[rule, event] for rule in rules) for event in EVENTS}
        advice = [repaired for rule in rules for repaired in self.advice.get(rule, ())]
        shown = [self.shown[rule] for rule in rules if rule in self.shown]
        return events | {
            "rows": sum(events.values()),
            "advice_followed_up": len(advice) if advice or not events[ADVISED] else None,
            "advice_acted_on": sum(advice) if advice or not events[ADVISED] else None,
            "characters_shown": sum(shown) if shown else None,
        }


def summarise(records: Records, selection: Selection) -> Data:
    counted = _Count(records, selection)
    names = sorted({rule for rule, _ in counted.by_rule})
    rules = [{"rule": name, **counted.figures([name])} for name in names]
    defined = [rule.label for rule in records.policy.rules] if records.policy else []
    hours: dict[str, dict[str, int]] = {}
    for (hour, event), rows in sorted(counted.by_hour.items()):
        hours.setdefault(hour, {})[event] = rows
    return {
        "first": counted.first or None,
        "last": counted.last or None,
        "rules": sorted(rules, key=lambda rule: -sum(rule[event] for event in BREAKS)),
        "total": counted.figures(names) if names else None,
        "not_recorded": [name for name in defined if name not in names and selection.names(name)],
        "unexplained_rows": counted.unexplained,
        "waived_in_other_rows": dict(sorted(counted.waived_beside.items())),
        "hours": hours,
    }


def table(answer: Data) -> list[list[str]]:
    """The heading, a row for each rule, and the totals."""
    rows = [*answer["rules"], {"rule": "total", **answer["total"]}]
    return [["rule", *NAMES.values(), "rows", "advice acted on", "characters shown"], *map(_cells, rows)]


def _cells(rule: Data) -> list[str]:
    acted, of, shown = rule["advice_acted_on"], rule["advice_followed_up"], rule["characters_shown"]
    return [
        rule["rule"],
        *(f"{rule[name]:,}" for name in (*EVENTS, "rows")),
        NOT_RECORDED if of is None else f"{acted:,} of {of:,}" if of else "no advice",
        NOT_RECORDED if shown is None else f"{shown:,}",
    ]


def period(answer: Data) -> str:
    if answer["total"] is None:
        return "The log has no rows to count."
    return f"{count(answer['total']['rows'], 'row')} from {moment(answer['first'])} to {moment(answer['last'])}"


def notes(answer: Data) -> list[str]:
    lines = []
    if answer["not_recorded"]:
        lines.append(f"In the policy, but {NOT_RECORDED} in any row: {', '.join(answer['not_recorded'])}")
    if waived := answer["waived_in_other_rows"]:
        listed = ", ".join(f"{rule} ({count(number, 'finding')})" for rule, number in waived.items())
        lines.append(f"Also waived, in files whose row is a block or advice: {listed}")
    if rows := answer["unexplained_rows"]:
        lines.append(f"The last two columns leave out {count(rows, 'row')} with findings but no decision record.")
    return lines


def as_text(answer: Data) -> str:
    body = ["", *columns(table(answer), figures=True)] if answer["total"] else []
    return page([period(answer), *body, *(line for note in notes(answer) for line in ("", note))])
