"""One rule's plan, run on one subject."""

from collections.abc import Iterable

from msgspec import Struct

from covenant.core import scopes
from covenant.polydeukes.values import string_form
from covenant.rules.combinators import Combinator
from covenant.rules.items import Items, Skip, Unjudgeable
from covenant.rules.moves import Balance
from covenant.rules.plan import Comparison, Extraction, RulePlan
from covenant.rules.relations import Covered, Violation
from covenant.rules.sources.base import Need
from covenant.rules.steps import run_steps
from covenant.rules.subject import Subject


class RuleResult(Struct, eq=False):
    """An error beats a break, and a break beats a skip."""

    applies: bool = True  # If not, there is only a balance, whose lines can have moved to or from other files.
    error: Unjudgeable | None = None
    breaks: list[tuple[Comparison, Violation]] = []
    skip: str = ""
    vouched: bool = False  # The rule's own witness holds.
    balance: Balance | None = None  # Of a `covered` relation, to be settled with the other files.

    @property
    def clean(self) -> bool:
        return not (self.error or self.breaks or self.skip or self.balance)

    def note(self, reason: Skip | Unjudgeable) -> None:
        if isinstance(reason, Skip):
            self.skip = self.skip or reason.reason
        else:
            self.error = self.error or reason


def evaluate(plan: RulePlan, subject: Subject, *, blocking: bool) -> RuleResult | None:
    """None if the rule has no use for this subject. Its witness is asked only if a break would block."""
    if plan.trial:
        trial = _Evaluation(plan.trial, subject).compare(plan.relate)
        if trial.clean:
            return trial
    evaluation = _Evaluation(plan.extract, subject)
    try:
        if subject.only_spares:
            return _bystander(evaluation, plan.relate)
        if not evaluation.applies(plan):
            if Need.SYNTAX in plan.needs():
                return None  # It is asked to spare only once another file turns out to be short.
            return _bystander(evaluation, plan.relate)
        if plan.is_skipped:
            raise Skip
    except (Skip, Unjudgeable) as reason:
        undecided = RuleResult()
        undecided.note(reason)
        return undecided
    result = evaluation.compare(plan.relate)
    if blocking and plan.witness and result.breaks and not result.error:
        result.vouched = evaluation.compare(plan.witness).clean
    return result


class _Evaluation:
    def __init__(self, extractions: dict[str, Extraction], subject: Subject) -> None:
        self._extractions = extractions
        self._subject = subject
        self._extracted: dict[int, Items] = {}

    def applies(self, plan: RulePlan) -> bool:
        if plan.scope:
            texts = [string_form(item.value) for item in plan.scope.source.for_scope(self._subject)]
            if not scopes.admitted(plan.scope.admits, texts):
                return False
        return plan.when is None or bool(self._extract(plan.when))

    def compare(self, comparisons: Iterable[Comparison]) -> RuleResult:
        result = RuleResult()
        for comparison in comparisons:
            try:
                operands = self._extract_all(comparison.operands)
            except (Skip, Unjudgeable) as reason:
                result.note(reason)
                continue
            if not isinstance(comparison.relation, Covered):
                result.breaks += [(comparison, violation) for violation in comparison.relation.violations(*operands)]
            elif any(operands):
                result.balance = Balance(*operands)
        return result

    def _extract_all(self, names: Iterable[str]) -> list[Items]:
        """A skip waits for the other operand, whose error would beat it."""
        found = []
        skips = []
        for name in names:
            try:
                found.append(self._extract(name))
            except Skip as skip:
                skips.append(skip)
        if skips:
            raise skips[0]
        return found

    def _extract(self, name: str) -> Items:
        extraction = self._extractions[name]
        known = self._subject.observation.memo if extraction.shared else self._extracted
        if id(extraction) not in known:
            head = extraction.head
            if isinstance(head, Combinator):
                items = head.combine(*self._extract_all(head.operands))
            else:
                items = head.read(self._subject)
            known[id(extraction)] = Items(name, run_steps(items, extraction.steps))
        return known[id(extraction)]


def _bystander(evaluation: _Evaluation, comparisons: tuple[Comparison, ...]) -> RuleResult | None:
    """What a file that the rule does not apply to can spare for the others."""
    if not isinstance(comparisons[0].relation, Covered):
        return None
    result = evaluation.compare(comparisons)
    if not (result.balance and result.balance.spare):
        return None
    result.applies = False
    result.balance.owed = []
    return result
