"""`pdks why`: one decision, from its record alone."""

from collections.abc import Iterable

from msgspec import Struct

from covenant.audit.records import LogRecords
from covenant.audit.wording import columns, location, moment, page
from covenant.core.text import count
from covenant.core.verdict import Event, plain_name
from covenant.report.stored import RecordedFinding
from covenant.report.text import FINDINGS_PER_RULE

_UNEXPLAINED = "unexplained"
# The first of these events that a decision has names it.
_OUTCOMES = {
    Event.BLOCKED: "refused",
    Event.UNATTRIBUTED: "refused",
    Event.ASKED: "asked",
    Event.ADVISED: "advised",
    Event.WITNESSED: "opened",
}
_IN_PLAIN_WORDS = {"opened": "allowed", "witnessed": "allowed"}  # JSON keeps the words of the records.
_CHECKED = {
    "staged": "the staged change",
    "worktree": "the work tree",
    "range": "a range of commits",
    "push": "a push",
    "message": "a commit message",
    "diff": "a piped diff",
    "input": "piped input",
}
_MOMENTS = {"before": "before a call", "after": "after a call", "stop": "at the end of a turn"}
_POLICY_CHANGED = {True: "changed since", False: "unchanged since", None: _UNEXPLAINED}

LabelledLine = tuple[str, str]


class ExplainedFinding(Struct, frozen=True, kw_only=True):
    """Whatever was not recorded is None."""

    rule: str
    event: Event
    code: str | None
    level: str | None
    path: str
    line: int | None
    message: str | None
    text: str | None
    removed: bool | None
    details: tuple[str, ...] | None
    defined_at: str | None
    why: str | None
    opened_by: str | None
    note: str | None
    fix: str | None


class Explanation(Struct, frozen=True, kw_only=True):
    back: int
    decision: str
    time: str
    surface: str | None
    total: int | None
    policy_changed: bool | None
    findings: list[ExplainedFinding]


class NothingToExplain(Struct, frozen=True):
    back: int
    decision: None = None


def explain(records: LogRecords, back: int) -> Explanation | NothingToExplain:
    latest = records.latest(back + 1)
    if len(latest) <= back:
        return NothingToExplain(back)
    decision = latest[back]
    events = {finding.event for finding in decision.findings}
    policy_changed = None
    if decision.policy:
        policy_changed = records.policy is None or records.policy.digest != decision.policy
    outcome = next(outcome for event, outcome in _OUTCOMES.items() if event in events)
    if outcome == "refused" and (decision.surface or "").endswith((" after", " stop", "baseline")):
        outcome = "reported"  # It had happened already.
    return Explanation(
        back=back,
        decision=outcome,
        time=decision.time,
        surface=decision.surface or None,
        total=decision.total,
        policy_changed=policy_changed,
        findings=[_explained(finding) for finding in decision.findings],
    )


def _explained(finding: RecordedFinding) -> ExplainedFinding:
    fields = {name: getattr(finding, name) or None for name in ExplainedFinding.__struct_fields__}
    return ExplainedFinding(**fields)  # type: ignore[arg-type]  # A record always has the three that cannot be None.


def as_text(answer: Explanation | NothingToExplain) -> str:
    if isinstance(answer, NothingToExplain):
        how_far = " that far back" if answer.back else ""
        return page([f"No refusal or advice is recorded{how_far}."])
    lines = [
        ("decision", f"{_IN_PLAIN_WORDS.get(answer.decision, answer.decision)} at {moment(answer.time)}"),
        ("judged", _what_was_judged(answer.surface or _UNEXPLAINED)),
        ("policy", _POLICY_CHANGED[answer.policy_changed]),
    ]
    groups: dict[tuple[str, Event, str | None], list[ExplainedFinding]] = {}
    for finding in answer.findings:
        groups.setdefault((finding.rule, finding.event, finding.code), []).append(finding)
    for group in groups.values():
        lines += [("", ""), *_of_one_rule(group)]
    unrecorded = (answer.total or 0) - len(answer.findings)
    if unrecorded > 0:
        lines += [("", ""), (_UNEXPLAINED, f"{count(unrecorded, 'more finding')}, beyond what a record holds")]
    return page(columns(lines))


def _what_was_judged(surface: str) -> str:
    host, _, kind = surface.partition(" ")
    if kind:
        return f"{host}, {_MOMENTS.get(kind, kind)}"
    return _CHECKED.get(surface, surface)


def _of_one_rule(findings: list[ExplainedFinding]) -> list[LabelledLine]:
    first, shown = findings[0], findings[:FINDINGS_PER_RULE]
    outcome = _IN_PLAIN_WORDS.get(first.event, first.event)
    lines = [("rule", plain_name(first.rule)), ("outcome", outcome), ("reason code", first.code or _UNEXPLAINED)]
    for finding in shown:
        lines += _evidence(finding)
    if len(findings) > len(shown):
        lines.append(("", f"and {len(findings) - len(shown):,} more, which --format json lists"))
    unknown_opener = _UNEXPLAINED if first.event == Event.WITNESSED else "nobody"
    lines += _each_once("defined at", (each.defined_at or _UNEXPLAINED for each in shown))
    lines += _each_once("why", (each.why or _UNEXPLAINED for each in shown))
    lines += _each_once("allowed by", (each.opened_by or unknown_opener for each in shown))
    lines += _each_once("note", (each.note for each in shown if each.note))
    lines += _each_once("to pass", (each.fix or _UNEXPLAINED for each in shown))
    return lines


def _each_once(label: str, texts: Iterable[str]) -> list[LabelledLine]:
    return [(label, text) for text in dict.fromkeys(texts)]


def _evidence(finding: ExplainedFinding) -> list[LabelledLine]:
    message = finding.message or finding.text or _UNEXPLAINED
    if finding.path == "-":
        lines = [("evidence", message)]
    else:
        lines = [("evidence", f"{location(finding.path, finding.line)}: {message}")]
    quoted = (finding.text or "").strip()
    if quoted not in message:
        sign = "-" if finding.removed else ">"
        lines.append(("", f"{sign} {quoted}"))
    return lines + [("", detail) for detail in finding.details or ()]
