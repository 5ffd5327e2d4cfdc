"""`pdks why`: one decision, from its record alone."""

from __future__ import annotations

from collections.abc import Iterator

from covenant.audit.records import Records
from covenant.audit.wording import Data, columns, moment, page, place
from covenant.core.text import count
from covenant.core.verdict import ADVISED, BLOCKED, UNATTRIBUTED, WITNESSED
from covenant.report.text import FINDINGS_PER_RULE

UNEXPLAINED = "unexplained"
# The first event that a decision has names it.
_DECISIONS = {BLOCKED: "refused", UNATTRIBUTED: "refused", ADVISED: "advised", WITNESSED: "opened"}
_SURFACES = {
    "staged": "the staged change",
    "worktree": "the work tree",
    "range": "a range of commits",
    "diff": "a piped diff",
    "input": "piped input",
}
_MOMENTS = {"before": "before a call", "after": "after a call", "stop": "at the end of a turn"}
_FIELDS = "rule event code level path line message text removed details defined_at why opened_by note fix"


def explain(records: Records, back: int) -> Data:
    """Whatever was not recorded is None."""
    decision = next(iter(records.latest(back + 1)[back:]), None)
    if decision is None:
        return {"back": back, "decision": None}
    events = {finding["event"] for finding in decision["findings"]}
    word = next(word for event, word in _DECISIONS.items() if event in events)
    then, now = decision.get("policy"), records.policy and records.policy.digest
    return {
        "back": back,
        "decision": word,
        **{name: decision.get(name) for name in ("time", "surface", "total")},
        "policy_changed": then != now if then else None,
        "findings": [{name: finding.get(name) for name in _FIELDS.split()} for finding in decision["findings"]],
    }


def as_text(answer: Data) -> str:
    if answer["decision"] is None:
        return page([f"No refusal or advice is recorded{' that far back' if answer['back'] else ''}."])
    policy = {True: "changed since", False: "unchanged since", None: UNEXPLAINED}[answer["policy_changed"]]
    head = [("decision", f"{answer['decision']} at {moment(answer['time'])}"), ("judged", _judged(answer["surface"]))]
    groups: dict[object, list[Data]] = {}
    for finding in answer["findings"]:
        groups.setdefault((finding["rule"], finding["event"], finding["code"]), []).append(finding)
    rows = [*head, ("policy", policy), *(row for group in groups.values() for row in _rule(group))]
    if (lost := (answer["total"] or 0) - len(answer["findings"])) > 0:
        rows += [("", ""), (UNEXPLAINED, f"{count(lost, 'more finding')}, beyond what a record holds")]
    return page(columns(rows))


def _judged(surface: str | None) -> str:
    host, _, kind = (surface or UNEXPLAINED).partition(" ")
    return f"{host}, {_MOMENTS.get(kind, kind)}" if kind else _SURFACES.get(host, host)


def _rule(findings: list[Data]) -> Iterator[tuple[str, str]]:
    first, shown = findings[0], findings[:FINDINGS_PER_RULE]

    def each(label: str, name: str, missing: str | None = UNEXPLAINED) -> list[tuple[str, str]]:
        return [(label, text) for text in dict.fromkeys(finding[name] or missing for finding in shown) if text]

    yield from [("", ""), ("rule", first["rule"]), ("outcome", first["event"]), *each("reason code", "code")]
    yield from (row for finding in shown for row in _evidence(finding))
    if len(findings) > len(shown):
        yield "", f"and {len(findings) - len(shown):,} more, which --format json lists"
    yield from each("defined at", "defined_at") + each("why", "why")
    yield from each("opened by", "opened_by", UNEXPLAINED if first["event"] == WITNESSED else "nobody")
    yield from each("note", "note", None) + each("to pass", "fix")


def _evidence(finding: Data) -> Iterator[tuple[str, str]]:
    message = finding["message"] or finding["text"] or UNEXPLAINED
    yield "evidence", message if finding["path"] == "-" else f"{place(finding)}: {message}"
    if finding["text"] and finding["text"].strip() not in message:
        yield "", f"{'-' if finding['removed'] else '>'} {finding['text'].strip()}"
    yield from (("", str(detail)) for detail in finding["details"] or ())
