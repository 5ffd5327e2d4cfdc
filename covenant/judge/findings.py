"""From a rule's outcome to findings. The level, the rule's witness and the waivers are applied here alone."""

from __future__ import annotations

import time

from covenant.core import scopes, watchdog
from covenant.core.patterns import pattern
from covenant.core.text import trim
from covenant.core.values import display
from covenant.core.verdict import ADVISE, ADVISED, BLOCK, BLOCKED, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Change
    from covenant.judge.assembly import Registration
    from covenant.judge.masking import Mask
    from covenant.policy.model import Data
    from covenant.rules.evaluation import Outcome
    from covenant.rules.items import Place, Step
    from covenant.rules.relations import Violation


def findings_of(registration: Registration, change: Change | None, outcome: Outcome, mask: Mask) -> list[Finding]:
    if error := outcome.error:
        finding = _located(registration, change, error.code, error.place)
        finding.message, finding.text = mask.hide([error.message, finding.text])
        finding.fix = "Repair what the rule reads, or have a human change the rule."
        return [finding]
    findings: list[Finding] = []
    last = None
    for comparison, violation in outcome.breaks:
        watchdog.tick()
        item = violation.item
        same = (comparison["id"], item.place, item.key, id(item.value), violation.side)
        # A minified line can repeat one match many thousand times. Each counts, but they share one finding.
        repeated = same == last and item.place
        findings.append(
            findings[-1] if repeated else _break(registration, change, comparison, violation, outcome, mask)
        )
        last = same
    return findings


def _located(registration: Registration, change: Change | None, code: str, place: Place | None) -> Finding:
    rule = registration.rule
    finding = Finding(rule.label, code, "", why=rule.plan["why"], fix=rule.plan.get("fix", ""))
    finding.defined_at, finding.path = rule.defined_at, change.path if change else "-"
    if place:
        finding.path, finding.line, finding.text, finding.removed = place.path, place.line, place.text, place.removed
        if place.line and change and change.line_numbers and change.path == place.path:
            numbers = change.line_numbers["pre" if place.removed else "post"]
            finding.line = numbers[place.line - 1] if place.line <= len(numbers) else None
    return finding


def _break(
    registration: Registration,
    change: Change | None,
    comparison: Step,
    violation: Violation,
    outcome: Outcome,
    mask: Mask,
) -> Finding:
    item = violation.item
    finding = _located(registration, change, "rule-broken", item.place)
    finding.comparison, finding.text = comparison["id"], finding.text.removesuffix("\r")
    _apply_terms(finding, registration, finding.text or display(item.value))
    if outcome.vouched and finding.event == BLOCKED:
        finding.open("the rule's own witness")
    finding.mark = mask.mark(finding.text) if finding.line else ""
    quote = mask.quote(finding.rule, item, violation.before, finding.text)
    finding.key, finding.value, finding.text = quote.key, quote.value, quote.text
    finding.note = finding.note and mask.hide([finding.note])[0]
    template = comparison["messages"].get(violation.side, comparison["messages"]["left"])
    finding.message = _fill(template, {"key": finding.key, "value": finding.value, "before": quote.before})
    return finding


def _fill(template: str, values: dict[str, str]) -> str:
    """In one pass, so that inserted text is never read as a placeholder."""
    filled, *parts = template.split("{")
    for part in parts:
        name, brace, rest = part.partition("}")
        filled += values[name] + rest if brace and name in values else "{" + part
    return filled


def _apply_terms(finding: Finding, registration: Registration, line: str) -> None:
    """The finding stands at the highest level among the policies that have the rule and do not waive it."""
    standing, granted = [], None
    for level, waivers in registration.terms:
        fitting = [waiver for waiver in waivers if waiver_fits(waiver, finding.path, line)]
        if live := [waiver for waiver in fitting if not has_expired(waiver)]:
            granted = live[0]
            continue
        standing.append(level)
        if fitting:
            finding.note = f"the waiver at {fitting[0]['defined_at']} expired on {fitting[0]['expires']}"
    if granted and not standing:
        finding.level, finding.note = registration.level, granted["reason"]
        finding.open(f"the waiver at {granted['defined_at']}")
    else:
        finding.level, finding.event = (BLOCK, BLOCKED) if BLOCK in standing else (ADVISE, ADVISED)
        if granted:
            finding.note = f"the waiver at {granted['defined_at']} is new, and counts once a human has approved it"


def waiver_fits(waiver: Data, path: str, line: str) -> bool:
    """The pattern may be written for the line as it stands or as the finding shows it."""
    return scopes.admits(waiver["scope"], path) and any(map(pattern(waiver["match"] or "").test, (line, trim(line))))


def has_expired(waiver: Data) -> bool:
    return bool(waiver["expires"]) and waiver["expires"] < time.strftime("%Y-%m-%d", time.gmtime())
