"""One compiled declaration, run on one world."""

from __future__ import annotations

from covenant.core import scopes
from covenant.core.observation import BINARY
from covenant.rules.combinators import COMBINATORS
from covenant.rules.items import Items, Skip, Unjudgeable
from covenant.rules.moves import Balance
from covenant.rules.relations import RELATIONS
from covenant.rules.sources import SOURCES, read_source
from covenant.rules.steps import run_steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.rules.items import Item, Step
    from covenant.rules.relations import Violation
    from covenant.rules.sources import World


class Outcome:
    """An error beats a break, and a break beats a skip."""

    __slots__ = ("applies", "balance", "breaks", "error", "skip", "vouched")

    def __init__(self) -> None:
        self.applies = True  # If not, there is only a balance, whose lines can have moved to or from other files.
        self.error: Unjudgeable | None = None
        self.breaks: list[tuple[Step, Violation]] = []
        self.skip = ""
        self.vouched = False  # The rule's own witness holds.
        self.balance: Balance | None = None  # Of a `covered` relation, to be settled with the other files.

    @property
    def clean(self) -> bool:
        return not (self.error or self.breaks or self.skip or self.balance)


def evaluate(plan: Step, world: World, *, blocking: bool) -> Outcome | None:
    """None if the rule has no use for this world. Its witness is asked only if a break would block."""
    if "trial" in plan and (trial := _Evaluation(plan["trial"], world).compare(plan["relate"])).clean:
        return trial
    evaluation = _Evaluation(plan["extract"], world)
    try:
        if not evaluation.applies(plan):
            return _bystander(evaluation, plan["relate"])
    except (Skip, Unjudgeable) as reason:
        return _note(Outcome(), reason)
    outcome = evaluation.compare(plan["relate"])
    if blocking and outcome.breaks and not outcome.error and "witness" in plan:
        outcome.vouched = evaluation.compare(plan["witness"]).clean
    return outcome


def _bystander(evaluation: _Evaluation, comparisons: list[Step]) -> Outcome | None:
    if comparisons[0]["op"] != "covered":
        return None
    outcome = evaluation.compare(comparisons)
    if not (outcome.balance and outcome.balance.spare):
        return None
    outcome.applies, outcome.balance.owed = False, []
    return outcome


def _note(outcome: Outcome, reason: Skip | Unjudgeable) -> Outcome:
    if isinstance(reason, Skip):
        outcome.skip = outcome.skip or reason.reason
    else:
        outcome.error = outcome.error or reason
    return outcome


class _Evaluation:
    def __init__(self, pipelines: dict[str, list[Step]], world: World) -> None:
        self._pipelines = pipelines
        self._world = world
        self._extracted: dict[int, Items] = {}

    def applies(self, plan: Step) -> bool:
        if "scope" in plan and not self._in_scope(plan["scope"]["source"], plan["scope"]["admits"]):
            return False
        return "when" not in plan or bool(self._extract(plan["when"]))

    def _in_scope(self, source: Step, scope: scopes.Scope) -> bool:
        change = self._world.change
        if source["kind"] == "side" and change and change.sides()[source["side"] == "post"] is BINARY:
            return False
        if source["kind"] == "file":
            texts = [item.value for item in read_source(self._world, source)] or [""]
        else:
            texts = [item.value for item in SOURCES[source["kind"]](self._world, source) or ()]
        return bool(scopes.admitted(scope, texts))

    def compare(self, comparisons: list[Step]) -> Outcome:
        outcome = Outcome()
        for comparison in comparisons:
            operands = self._operands(comparison["operands"], outcome)
            if operands is None:
                continue
            if comparison["op"] != "covered":
                violations = RELATIONS[comparison["op"]](comparison, *operands)
                outcome.breaks += ((comparison, violation) for violation in violations)
            elif any(operands):
                outcome.balance = Balance(*operands)
        return outcome

    def _operands(self, names: list[str], outcome: Outcome) -> list[Items] | None:
        try:
            return self._extract_all(names)
        except (Skip, Unjudgeable) as reason:
            _note(outcome, reason)
            return None

    def _extract_all(self, names: list[str]) -> list[Items]:
        """A skip waits for the other operand, whose error would beat it."""
        found, skip = [], None
        for name in names:
            try:
                found.append(self._extract(name))
            except Skip as reason:
                skip = skip or reason
        if skip:
            raise skip
        return found

    def _extract(self, name: str) -> Items:
        head, *steps = self._pipelines[name]
        # An extraction that does not depend on the file is made once for the whole change.
        known = self._world.observation.memo if head.get("shared") else self._extracted
        if id(head) not in known:
            known[id(head)] = Items(run_steps(self._open(head), steps))
        return known[id(head)]

    def _open(self, head: Step) -> list[Item]:
        if head["op"] == "source":
            return read_source(self._world, head)
        left, right = self._extract_all(head["operands"])
        return COMBINATORS[head["op"]](left, right, head)
