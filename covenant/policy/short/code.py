"""`forbidCode` and `keepCode`: the code may gain no match, or lose none."""

from covenant.core.text import shorten
from covenant.policy.code.queries import compile_queries
from covenant.policy.code.scope import languages_in_scope
from covenant.policy.faults import Node
from covenant.policy.short.base import Demand, ShortRule, Surroundings
from covenant.rules.plan import DebtWording, Extraction
from covenant.rules.relations import Covered
from covenant.rules.sources.base import SideName
from covenant.rules.sources.code import CodeSource
from covenant.rules.sources.parsed import other_side
from covenant.syntax.languages import PROSE

_SHOWN_CHARACTERS = 80


class ForbidCode(ShortRule, frozen=True):
    forbid_code: Node

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Covered(),
            operands=_sides(self.forbid_code, owing="post"),
            message="adds: {value}",
            summary=f"no new code like {_described(self.forbid_code)}",
            fix="Remove or rewrite the new code; matches that were already there are forgiven.",
            as_debt=DebtWording("has: {value}", "Remove or rewrite the code."),
        )


class KeepCode(ShortRule, frozen=True):
    keep_code: Node

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Covered(net=True),
            operands=_sides(self.keep_code, owing="pre"),
            message="lost: {value}",
            summary=f"keep the code like {_described(self.keep_code)}",
            fix="Keep the code, replace it with other code that matches, or move it to a file in scope.",
        )


def _sides(code: Node, owing: SideName) -> list[Extraction]:
    languages = tuple(languages_in_scope(code.beside("in")))
    queries = compile_queries(code, languages, owing)
    if not any(PROSE in query.languages for query in queries):
        languages = tuple(each for each in languages if each != PROSE)
    sides = (owing, other_side(owing))
    return [Extraction(CodeSource(side=side, owing=owing, queries=queries, languages=languages)) for side in sides]


def _described(code: Node) -> str:
    written = code["pattern"].value or code.at("rule", "pattern").value or code.value
    if isinstance(written, list) and all(isinstance(each, str) for each in written):
        written = "` or `".join(written)
    if not isinstance(written, str):
        return "its ast-grep rule describes"
    return f"`{shorten(' '.join(written.split()), _SHOWN_CHARACTERS)}`"
