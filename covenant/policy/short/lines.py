"""The pipeline that `forbid`, `keep` and `when` share."""

import re

from covenant.policy.code.scope import languages_in_scope
from covenant.policy.faults import Node
from covenant.policy.literals import opening_literals, required_literals
from covenant.rules.plan import Extraction
from covenant.rules.sources.base import SideName
from covenant.rules.sources.differing import DifferingSource
from covenant.rules.sources.parsed import other_side
from covenant.rules.sources.within import WithinSource, node_filter
from covenant.rules.steps.occurrences import KeyBy, OccurrencesStep


def matching_lines(side: SideName, pattern: str, key_by: KeyBy) -> Extraction:
    """The matches in the lines that only this side has."""
    whole = pattern.startswith("(?m:")  # It sees the whole file, so that a match can depend on the lines around it.
    return Extraction(DifferingSource(side, whole), (OccurrencesStep(pattern, key_by=key_by, whole=whole),))


def matching_within(region: Node, pattern: str, owing: SideName) -> list[Extraction]:
    """The matches in code, comments or strings: first on the side that owes, then on the other."""
    languages_in_scope(region.beside("in"))
    pattern = re.sub(r"^\^?\.\*\??(?=.)", "", pattern)  # A match would otherwise lie at the start of its line.
    screen = required_literals([(pattern, False)])
    nodes = node_filter(opening_literals(pattern))
    return [
        Extraction(WithinSource(side=side, owing=owing, re=pattern, region=region.value, screen=screen, nodes=nodes))
        for side in (owing, other_side(owing))
    ]
