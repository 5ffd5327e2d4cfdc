"""What a rule's body compiles to, whether it was declared or written short."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from covenant.core.scopes import Scope

Step = dict[str, Any]


@dataclass
class Body:
    plan: Step  # `extract` and `relate`; maybe `scope`, `when` and `witness`.
    world: str  # "file", "call" or "any".
    description: str  # For `pdks explain`.
    summary: str = ""  # For an agent's brief.
    paths: Scope = field(default_factory=list)

    def heads(self, names: list[str]) -> list[Step]:
        """The source steps that these extractions read, directly or through others."""
        seen, found = set(), []
        while names:
            name, *names = names
            if name not in seen and name in self.plan["extract"]:
                seen.add(name)
                head = self.plan["extract"][name][0]
                names += head.get("operands", [])
                found += [head] if head["op"] == "source" else []
        return found

    def reads(self, *sections: str) -> set[str]:
        """The kinds of source that the scope and these lists of comparisons read."""
        names = [name for section in sections for each in self.plan.get(section, []) for name in each["operands"]]
        heads = self.heads([*names, self.plan.get("when", "")])
        if "scope" in self.plan:
            heads.append(self.plan["scope"]["source"])
        return {head["kind"] for head in heads}


def source(kind: str, supply: str = "error", **arguments: Any) -> Step:
    return {"op": "source", "kind": kind, "name": kind, "supply": supply, **arguments}
