"""The sources that one declaration can name."""

import posixpath

from msgspec.structs import replace

from covenant.policy.faults import Node
from covenant.polydeukes.mechanisms import AXES, AXIS_OF_SOURCE
from covenant.rules.sources import AnySource, declared
from covenant.rules.sources.transcript import TranscriptSource

BINDING_KEYS = ("file", "sidecar", "transcript")
_FIXED: list[AnySource] = [
    declared.PathSource(name="target.path"),
    declared.SideSource("pre", name="pre"),
    declared.SideSource("post", name="post"),
    declared.StateSource("post", name="state"),
    declared.ChangesSource(name="changes"),
    declared.CommandSource(name="command"),
    declared.ActorSource(name="actor"),
]
# Stands in for a faulty source, so that the rest of the rule can be checked. It causes no further fault.
PLACEHOLDER = declared.BoundFileSource("")


class SourceTable:
    def __init__(self, declare: Node) -> None:
        self._sources = {source.name: source for source in _FIXED}
        self._axes = {source.name: AXIS_OF_SOURCE[source.name] for source in _FIXED}
        for binding in declare["sources"].children():
            self._bind(binding)
        for supply in declare["supply"].children():
            self._set_supply(supply)

    def named(self, name: Node) -> AnySource:
        if name.value not in self._sources:
            name.unknown("source", name.value, self._sources)
        return self._sources.get(name.value, PLACEHOLDER)

    def axes_of(self, sources: list[AnySource]) -> list[str]:
        used = {self._axes.get(source.name) for source in sources}
        return [axis for axis in AXES if axis in used]

    def _bind(self, binding: Node) -> None:
        name = binding.name
        if name in self._sources:
            binding.fault(f"'{name}' is a fixed source, and cannot be bound")
            return
        (key,) = (key for key in BINDING_KEYS if key in binding)
        self._axes[name] = AXIS_OF_SOURCE[key]
        if key == "transcript":
            self._sources[name] = TranscriptSource(name=name)
        elif key == "sidecar":
            self._sources[name] = declared.SidecarSource(name=name)
        else:
            path = binding["file"].value
            if path.startswith("/") or ".." in path.split("/"):
                binding["file"].fault("must be a relative path without '..'")
            self._sources[name] = declared.BoundFileSource(posixpath.normpath(path), name=name)

    def _set_supply(self, supply: Node) -> None:
        if supply.name not in self._sources:
            supply.unknown("source", supply.name, self._sources)
        elif supply.name == "state" and supply.value == "empty":
            supply.fault("`state` is a pair and cannot be empty; use error or pass")
        else:
            self._sources[supply.name] = replace(self._sources[supply.name], supply=supply.value)
