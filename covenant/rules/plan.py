"""What a rule compiles to, whether it was declared or written short. It is data, so that it can be cached."""

from collections.abc import Iterable

from msgspec import Struct

from covenant.core.scopes import Scope
from covenant.rules.combinators import AnyCombinator, Combinator
from covenant.rules.relations import AnyRelation, Violation
from covenant.rules.sources import AnySource
from covenant.rules.sources.base import Need
from covenant.rules.steps import AnyStep


class Extraction(Struct, frozen=True, omit_defaults=True):
    """A pipeline."""

    head: AnySource | AnyCombinator
    steps: tuple[AnyStep, ...] = ()
    shared: bool = False  # It does not depend on the subject, so it is made once for the whole change.


class Comparison(Struct, frozen=True, omit_defaults=True):
    id: str
    relation: AnyRelation
    operands: tuple[str, ...]  # Names of extractions.
    message: str
    right_message: str | None = None  # For what only the second operand of `equal` has.

    def message_for(self, violation: Violation) -> str:
        if violation.side == "right" and self.right_message is not None:
            return self.right_message
        return self.message


class SourceScope(Struct, frozen=True):
    """A scope on another source than the path."""

    source: AnySource
    admits: Scope


class DebtWording(Struct, frozen=True):
    """For a look at the whole project, which judges each file as if it were new, though nobody is adding it."""

    message: str
    fix: str


class RulePlan(Struct, frozen=True, omit_defaults=True):
    extract: dict[str, Extraction]
    relate: tuple[Comparison, ...]
    witness: tuple[Comparison, ...] = ()
    scope: SourceScope | None = None
    when: str | None = None  # The rule applies only if this extraction has an item.
    trial: dict[str, Extraction] | None = None  # Quicker extractions. If the rule passes on these, it passes.
    reads_human: bool = False  # Whether the rule's own extractions take what a human has typed,
    witness_reads_human: bool = False  # and whether those of its witness do.
    is_skipped: bool = False  # It is not judged, but each subject in its scope is recorded.
    why: str = ""
    fix: str = ""
    as_debt: DebtWording | None = None  # Where the usual words speak of a change.

    def needs(self, *, with_witness: bool = True) -> Need:
        """What the rule reads."""
        comparisons = self.relate
        if with_witness:
            comparisons += self.witness
        names = [name for comparison in comparisons for name in comparison.operands]
        if self.when:
            names.append(self.when)
        needs = self.needs_of(names)
        if self.scope:
            needs |= self.scope.source.needs
        return needs

    def needs_of(self, names: Iterable[str]) -> Need:
        """What these extractions read, directly or through others."""
        needs = Need(0)
        waiting = set(names)
        unseen = dict(self.extract)  # The plan of a faulty config can have a cycle, or lack a name.
        while waiting:
            extraction = unseen.pop(waiting.pop(), None)
            if extraction is None:
                continue
            if isinstance(extraction.head, Combinator):
                waiting.update(extraction.head.operands)
            else:
                needs |= extraction.head.needs
        return needs
