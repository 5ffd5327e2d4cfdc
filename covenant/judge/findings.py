"""Wording what the judge found, with no secret in it."""

from collections.abc import Iterator

from msgspec import Struct

from covenant.core import watchdog
from covenant.core.credentials import hide_credentials, hide_credentials_in_path, kind_of_file
from covenant.core.files import digest
from covenant.core.observation import Change
from covenant.core.verdict import Finding
from covenant.judge.judge import Breach, Judgment, from_root
from covenant.judge.masking import WHOLE_FILE, Mask
from covenant.judge.protection import Trespass
from covenant.polydeukes.values import display
from covenant.rules.items import Place, Unjudgeable
from covenant.rules.plan import Comparison
from covenant.rules.relations import Equal, Violation

_SHORT_LINE = 40
_FIX_PROTECTED = "Leave the protected path as it is, unless a human makes or approves the change."
_FIX_UNJUDGEABLE = "Repair what the rule reads, or have a human change the rule."


class Charge(Struct, frozen=True):
    """A finding that has no level yet, with what a waiver is matched against."""

    finding: Finding
    path: str  # As the rule's own policy spells it.
    line: str  # Not masked.
    times: int  # A minified line can repeat one match many thousand times. Each counts, but they share a finding.


def trespass_finding(trespass: Trespass, judgment: Judgment) -> Finding:
    shown = hide_credentials_in_path(trespass.target.paths[0])
    route = ""
    if trespass.path != trespass.target.paths[0]:
        route = f"leads to {hide_credentials_in_path(trespass.path)} and "
    entry = "" if trespass.entry == shown else f"{trespass.entry} "
    return Finding(
        trespass.label,
        "protected-path",
        f"it {route}{hide_credentials(trespass.target.action)}, and {entry}is protected",
        path=shown,
        why=trespass.why,
        fix=_FIX_PROTECTED,
        defined_at=trespass.defined_at,
        root=judgment.root,
        base=judgment.base,
    )


def error_finding(error: Unjudgeable, breach: Breach, judgment: Judgment, mask: Mask) -> Finding:
    place, rule = error.place, breach.rule.rule
    message, text = mask.hide([error.message, place.text if place else ""])
    return Finding(
        rule.label,
        error.code,
        message,
        path=from_root(judgment.root, breach.rule.folder, place.path if place else breach.subject),
        line=_line_number(place, breach.change),
        why=rule.plan.why,
        fix=_FIX_UNJUDGEABLE,
        text=text,
        removed=bool(place and place.removed),
        defined_at=breach.rule.folder + rule.defined_at,
        root=judgment.root,
        base=judgment.base,
    )


def charges(breach: Breach, judgment: Judgment, mask: Mask) -> Iterator[Charge]:
    breaks = breach.outcome.breaks
    first = 0
    for number, (comparison, violation) in enumerate(breaks, 1):
        if number < len(breaks) and _is_repeated(breaks[number - 1], breaks[number]):
            continue
        watchdog.tick()
        yield _charge(comparison, violation, number - first, breach, judgment, mask)
        first = number


def _is_repeated(one: tuple[Comparison, Violation], other: tuple[Comparison, Violation]) -> bool:
    first, second = one[1].item, other[1].item
    if first.place is None or first.place is not second.place:
        return False
    return (
        one[0] is other[0] and one[1].side == other[1].side and first.key == second.key and first.value is second.value
    )


def _charge(
    comparison: Comparison, violation: Violation, times: int, breach: Breach, judgment: Judgment, mask: Mask
) -> Charge:
    item, rule = violation.item, breach.rule.rule
    place = item.place or Place(breach.subject, removed=False)
    line, number = place.text.removesuffix("\r"), _line_number(place, breach.change)
    quote = mask.quote(item, violation.before, line)
    template = comparison.message_for(violation)
    values = {"key": quote.key, "value": quote.value, "before": quote.before}
    message, for_record = _fill(template, values), ""
    if quote.value == WHOLE_FILE and "{value}" in template and _is_one_short_line(item.value):
        [values["value"]] = mask.hide([display(item.value)], kind_of_file(place.path))
        message, for_record = _fill(template, values), message
    finding = Finding(
        rule.label,
        "rule-broken",
        message,
        path=from_root(judgment.root, breach.rule.folder, place.path),
        line=number,
        why=rule.plan.why,
        fix=rule.plan.fix,
        text=quote.text,
        mark=mask.mark(line) if number else "",
        particulars=item.particulars() and digest(item.particulars()),
        removed=place.removed,
        defined_at=breach.rule.folder + rule.defined_at,
        comparison=comparison.id,
        key=quote.key,
        value=quote.value,
        value_is_json=not isinstance(item.value, str),
        side=violation.side if isinstance(comparison.relation, Equal) else "",
        message_for_record=for_record,
        root=judgment.root,
        base=judgment.base,
    )
    return Charge(finding, place.path, line or display(item.value), times)


def _is_one_short_line(content: object) -> bool:
    """Such a file, a version number for one, is shown as any line is."""
    return isinstance(content, str) and len(content) <= _SHORT_LINE and "\n" not in content.strip()


def _line_number(place: Place | None, change: Change | None) -> int | None:
    """In the file, also where the change shows only an excerpt of it."""
    if place is None or place.line is None:
        return None
    if change is None or change.line_numbers is None or change.path != place.path:
        return place.line
    numbers = change.line_numbers["pre" if place.removed else "post"]
    return numbers[place.line - 1] if place.line <= len(numbers) else None


def _fill(template: str, values: dict[str, str]) -> str:
    """In one pass, so that inserted text is never read as a placeholder."""
    filled, *parts = template.split("{")
    for part in parts:
        name, brace, rest = part.partition("}")
        if brace and name in values:
            filled += values[name] + rest
        else:
            filled += "{" + part
    return filled
