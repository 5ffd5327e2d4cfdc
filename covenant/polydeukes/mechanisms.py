"""The mechanisms: which axes and relations a declaration of each kind may use."""

from msgspec import Struct

AXES = ("change", "actor", "world", "history")
RELATIONS = ("empty", "nonEmpty", "equal", "subset", "implies", "ordered", "unchanged")
# By the name of a fixed source, or the key that binds one.
AXIS_OF_SOURCE = {
    "target.path": "change",
    "pre": "change",
    "post": "change",
    "state": "change",
    "changes": "change",
    "command": "change",
    "actor": "actor",
    "file": "world",
    "sidecar": "world",
    "transcript": "history",
}


class Mechanism(Struct, frozen=True):
    axes: tuple[str, ...]
    relations: tuple[str, ...]
    scope: str | None = None  # The source that its scope must read.
    needs_witness: bool = False


MECHANISMS = {
    "added-only": Mechanism(("change",), ("empty",)),
    "forbidden-command": Mechanism(("change",), ("empty",), scope="command"),
    "naming": Mechanism(("change",), ("empty", "nonEmpty"), scope="target.path"),
    "one-way-marker": Mechanism(("change",), ("subset",)),
    "self-absolution-ban": Mechanism(("change",), ("unchanged", "empty")),
    "companion": Mechanism(("change", "world"), ("implies",)),
    "controlled-vocabulary": Mechanism(("change", "world"), ("subset",)),
    "monotonic-order": Mechanism(("change", "world"), ("ordered",)),
    "pairing": Mechanism(("world",), ("equal", "subset")),
    "fingerprint-sync": Mechanism(("world",), ("equal",)),
    "producer-owned": Mechanism(("actor",), ("empty", "nonEmpty")),
    "actor-scope": Mechanism(("actor",), ("empty", "nonEmpty")),
    "precedent": Mechanism(("history", "world"), ("nonEmpty",)),
    "turn-locality": Mechanism(("history",), ("nonEmpty",)),
    "stated-ground": Mechanism(("history",), ("nonEmpty",)),
    "phase-order": Mechanism(("history",), ("ordered",)),
    "scoped-valve": Mechanism(AXES, RELATIONS, needs_witness=True),
}
