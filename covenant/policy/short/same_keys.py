"""`sameKeys`: these JSON, YAML or TOML files all have the same keys."""

from covenant.policy.short.base import Demand, Globs, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.missing_keys import MissingKeysSource


class SameKeys(ShortRule, frozen=True):
    same_keys: Globs

    def demand(self, surroundings: Surroundings) -> Demand:
        files = self.same_keys
        return Demand(
            relation=Empty(),
            operands=[Extraction(MissingKeysSource((files.clause, *surroundings.excepted)))],
            message="lacks {key}, which {value} has",
            summary=f"{files.listed} keep the same keys",
            fix="Add the key to this file, or remove it from all.",
            paths=(files.clause,),
        )
