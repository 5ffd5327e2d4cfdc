"""A waiver comment that an agent is about to add where nothing breaks yet. It has to ask for that too."""

from collections import Counter
from collections.abc import Iterator

from covenant.core import scopes
from covenant.core.folding import Folding
from covenant.core.observation import Change
from covenant.judge.inline_waivers import InlineWaiver, waivers_in
from covenant.judge.rulebook import RuleInForce
from covenant.rules.evaluation import RuleResult
from covenant.rules.items import Item, Place
from covenant.rules.plan import Comparison
from covenant.rules.relations import Empty, Violation

_ADDED = Comparison("inline-waiver", Empty(), (), "adds: {value}")
BrokenLine = tuple[RuleInForce, str, int | None]


def new_waivers(
    rules: list[RuleInForce], change: Change, broken: set[BrokenLine], folding: Folding
) -> Iterator[tuple[RuleInForce, RuleResult]]:
    """Each as a break of the rule that it names. One on or above a broken line is dealt with there."""
    for waiver in _added(change):
        for each in rules:
            is_in_use = any((each, change.path, line) in broken for line in (waiver.line, waiver.line + 1))
            is_in_scope = each.rule.subject_kind.takes_files and scopes.admits(each.rule.paths, change.path, folding)
            if waiver.names(each.rule.label) and is_in_scope and not is_in_use:
                yield each, RuleResult(breaks=[(_ADDED, _violation(change, waiver))])


def _added(change: Change) -> list[InlineWaiver]:
    before, after = change.sides()
    waivers = [waiver for waiver in waivers_in(after) if waiver.reason]
    old = Counter((waiver.rules, waiver.reason) for waiver in waivers_in(before if waivers else None))
    added = []
    for waiver in waivers:
        old[waiver.rules, waiver.reason] -= 1
        if old[waiver.rules, waiver.reason] < 0:
            added.append(waiver)
    return added


def _violation(change: Change, waiver: InlineWaiver) -> Violation:
    return Violation(Item("0", waiver.text.strip(), Place(change.path, False, waiver.line, waiver.line, waiver.text)))
