"""The mechanisms: which axes and relations a declaration of each kind may use."""

from __future__ import annotations

from typing import NamedTuple

from covenant.policy.faults import Node

AXES = ("change", "actor", "world", "history")
_AXIS_OF_KIND = {"actor": "actor", "file": "world", "sidecar": "world", "transcript": "history"}


class Mechanism(NamedTuple):
    axes: str
    relations: str
    scope: str | None = None
    needs_witness: bool = False


MECHANISMS = {
    "added-only": Mechanism("change", "empty"),
    "forbidden-command": Mechanism("change", "empty", scope="command"),
    "naming": Mechanism("change", "empty nonEmpty", scope="target.path"),
    "one-way-marker": Mechanism("change", "subset"),
    "self-absolution-ban": Mechanism("change", "unchanged empty"),
    "companion": Mechanism("change world", "implies"),
    "controlled-vocabulary": Mechanism("change world", "subset"),
    "monotonic-order": Mechanism("change world", "ordered"),
    "pairing": Mechanism("world", "equal subset"),
    "fingerprint-sync": Mechanism("world", "equal"),
    "producer-owned": Mechanism("actor", "empty nonEmpty"),
    "actor-scope": Mechanism("actor", "empty nonEmpty"),
    "precedent": Mechanism("history world", "nonEmpty"),
    "turn-locality": Mechanism("history", "nonEmpty"),
    "stated-ground": Mechanism("history", "nonEmpty"),
    "phase-order": Mechanism("history", "ordered"),
    "scoped-valve": Mechanism(" ".join(AXES), "empty nonEmpty equal subset implies ordered unchanged", None, True),
}


def axes_of(source_kinds: set[str]) -> list[str]:
    used = {_AXIS_OF_KIND.get(kind, "change") for kind in source_kinds}
    return [axis for axis in AXES if axis in used]


def check_mechanism(declare: Node, axes: list[str]) -> None:
    node = declare["mechanism"]
    mechanism = MECHANISMS.get(node.value)
    if mechanism is None:
        node.fault(f"'{node.value}' is reserved and cannot be used")
        return
    for axis in axes:
        if axis not in mechanism.axes.split():
            node.fault(f"{node.value} may read the axes [{mechanism.axes}], but a source here is on the {axis} axis")
    for comparison in declare["relate"].children():
        op = comparison["relation"]["op"]
        if op.value not in mechanism.relations.split():
            op.fault(f"{node.value} allows the relations [{mechanism.relations}], not {op.value}")
    if mechanism.scope and declare["scope"]["source"].value != mechanism.scope:
        declare["scope"].fault(f"{node.value} needs a scope on {mechanism.scope}")
    if mechanism.needs_witness and "witness" not in declare:
        node.fault(f"{node.value} needs a `witness` block")
