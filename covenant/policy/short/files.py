"""`require`, `forbidPath` and `maxSize`: what a file must hold, where it may be, and how large."""

import re

from covenant.policy.faults import Node
from covenant.policy.short.base import Demand, Globs, Regex, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.files import CreatedSource, ExcessSource, LackSource

_UNITS = {"B": 1, "KB": 10**3, "MB": 10**6, "GB": 10**9, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}


class Require(ShortRule, frozen=True):
    require: Regex
    when: Regex | None = None

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Empty(),
            operands=[Extraction(LackSource(self.require, surroundings.paths, self.when))],
            message=f"{{value}} of /{self.require}/",
            summary=f"each new file holds a match of /{self.require}/, and an old one keeps it",
            fix="Put the required text in this file.",
        )


class ForbidPath(ShortRule, frozen=True):
    forbid_path: Globs

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Empty(),
            operands=[Extraction(CreatedSource())],
            message="no file may be created at this path, or moved to it",
            summary=f"create no file at {self.forbid_path.listed}",
            fix="Give the file another name or place, or leave it out.",
            paths=(self.forbid_path.clause,),
        )


class MaxSize(ShortRule, frozen=True):
    max_size: Node

    def demand(self, surroundings: Surroundings) -> Demand:
        limit = _bytes(self.max_size)
        written = str(self.max_size.value).strip()
        return Demand(
            relation=Empty(),
            operands=[Extraction(ExcessSource(limit, surroundings.paths))],
            message=f"has {{value}} bytes, above the limit of {written}",
            summary=f"no file grows past {written}",
            fix="Make the file smaller, or keep it outside the repository.",
        )


def _bytes(node: Node) -> int:
    written = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)\s*([A-Za-z]*)", str(node.value).strip())
    if written is None:
        node.fault("must be a size, such as 500KB or 1.5MB")
        return 0
    number, unit = written[1], written[2] or "B"
    factors = {name.lower(): factor for name, factor in _UNITS.items()}
    if unit.lower() not in factors:
        node.unknown("unit", unit, _UNITS)
        return 0
    return round(float(number) * factors[unit.lower()])
