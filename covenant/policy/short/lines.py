"""The pipeline that `forbid`, `keep` and `when` share."""

from covenant.rules.plan import Extraction
from covenant.rules.sources.base import SideName
from covenant.rules.sources.differing import DifferingSource
from covenant.rules.steps.occurrences import KeyBy, OccurrencesStep


def matching_lines(side: SideName, pattern: str, key_by: KeyBy) -> Extraction:
    """The matches in the lines that only this side has."""
    whole = pattern.startswith("(?m:")  # It sees the whole file, so that a match can depend on the lines around it.
    return Extraction(DifferingSource(side, whole), (OccurrencesStep(pattern, key_by=key_by, whole=whole),))
