"""`immutable`: a file that exists may not be changed, moved or deleted."""

from covenant.policy.short.base import Demand, Globs, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.existing import ExistingSource


class Immutable(ShortRule, frozen=True):
    immutable: Globs
    once_in: str | None = None

    def demand(self, surroundings: Surroundings) -> Demand:
        which = "already exists"
        if self.once_in:
            which = f"is already in {self.once_in}"
        return Demand(
            relation=Empty(),
            operands=[Extraction(ExistingSource(self.once_in))],
            message=f"this file {which} and cannot be {{value}}",
            summary=f"never change, move or delete a file of {self.immutable.listed} that {which}",
            fix="Leave this file as it was, and add a new one instead.",
            paths=(self.immutable.clause,),
        )
