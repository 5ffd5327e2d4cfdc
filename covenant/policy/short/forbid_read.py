"""`forbidRead`: an agent may not read the content of these files."""

import re

from covenant.policy.faults import Node
from covenant.policy.matching import glob_clause, glob_row
from covenant.policy.short.base import Demand, ShortRule, Surroundings, listed
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.calls import ReadsSource
from covenant.rules.subject import SubjectKind

_FROM_FIRST_WILDCARD = re.compile(r"/[^/]*[*?[\\].*")


class ForbidRead(ShortRule, frozen=True):
    subject_kind = SubjectKind.READ

    forbid_read: Node

    def demand(self, surroundings: Surroundings) -> Demand:
        in_project = (glob_clause(self.forbid_read), *surroundings.paths)
        home_rows, home_places = [], []
        for node in self.forbid_read.one_or_many():
            glob = node.value.strip()
            if glob.startswith("../"):
                node.fault("leads out of the project; for a file in the home folder, start with ~/")
            if glob.startswith("~/"):
                home_places.append(_FROM_FIRST_WILDCARD.sub("", glob))
            if glob.startswith(("~/", "!")):
                home_rows.append(glob_row(node, re.sub(r"^(!?)~", r"\1/~", glob)))
        source = ReadsSource(in_project, (tuple(home_rows), *surroundings.excepted), tuple(home_places))
        return Demand(
            relation=Empty(),
            operands=[Extraction(source)],
            message="would be read by {value}",
            summary=f"never read {listed(self.forbid_read)}",
            fix="Work without its content: leave the file out of this call, or ask the human for what you need.",
        )
