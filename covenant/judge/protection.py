"""Protected paths: which entry, if any, a written place falls under."""

from __future__ import annotations

import os

from covenant.core import scopes
from covenant.core.files import within
from covenant.core.verdict import ADVISED, BLOCK, BLOCKED, Finding, Ruling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from covenant.core.observation import Guard, Observation, Target
    from covenant.judge.assembly import Assembly
    from covenant.policy.model import Data

_WHY = "Only a human may change a protected path."
_WHY_GUARDED = "The gate's own files and records are protected from agents, whatever the config lists."
_FIX = "Leave the protected path as it is, or have a human make or approve the change."


class Entry:
    """A protected entry. Paths are relative inside the project and absolute outside it."""

    __slots__ = ("_anchor", "_root", "_run", "data", "level", "name", "scope")

    def __init__(self, data: Data, level: str, root: str) -> None:
        self.data, self.level, self._root = data, level, root
        self.name: str = data["name"]
        self.scope: scopes.Scope | None = data["scope"]
        self._run = f"/{self.name.lstrip('/')}/"
        self._anchor = self._find_anchor()

    def _find_anchor(self) -> str | None:
        """For an entry that reaches outside the project: its absolute path, or the folder where its pattern starts."""
        if not self.name.startswith(("/", "~", "../")) and self.name != "..":
            return None
        name = self.name
        if self.scope:
            name = name[: len(name) - len(name.lstrip("./~"))].rpartition("/")[0] + "/"
        return os.path.normpath(os.path.join(self._root, os.path.expanduser(name)))

    def covers(self, path: str) -> bool:
        if path[0] != "/" and self.name[0] != "~" and not self.name.startswith("../"):
            run = f"/{path}/"
            if run.startswith(self._run) or (self._run in run and self._anchor is None):
                return True
            if self.scope and scopes.admits(self.scope, path):
                return True
        if self._anchor is None:
            return False
        absolute = os.path.join(self._root, path)
        for anchor in dict.fromkeys((self._anchor, os.path.realpath(self._anchor))):
            if within(absolute, anchor) and (not self.scope or scopes.admits(self.scope, absolute[len(anchor) :].lstrip("/"))):
                return True
        return False

    def lies_below(self, path: str) -> bool:
        folder = os.path.normpath(os.path.join(self._root, path))
        return not self.scope and within(self._anchor or f"{self._root}/{self.name}", folder)

    def place(self) -> str:
        """Where the entry stands when it is read from the root, as an absolute path or glob."""
        if self._anchor and not (self.name[0] == "/" and os.path.lexists(self._root + self.name)):
            return os.path.normpath(os.path.join(self._root, os.path.expanduser(self.name)))
        return f"{self._root}/{self.name.lstrip('/')}"


class Protection:
    def __init__(self, assembly: Assembly, root: str) -> None:
        # Blocking entries first, so that an advising policy cannot shadow one.
        ordered = sorted(assembly.protected, key=lambda pair: pair[1] != BLOCK)
        self.entries = [Entry(data, level, root) for data, level in ordered]
        self._level = assembly.level()
        self._root = root

    def covering(self, path: str) -> Entry | None:
        for entry in self.entries:
            if entry.covers(path):
                return entry
        return None

    def rulings(self, observation: Observation) -> Iterator[Ruling]:
        for target in observation.targets:
            if ruling := self._by_entry(target) or self._by_guard(target, observation.guards):
                yield ruling

    def _by_entry(self, target: Target) -> Ruling | None:
        for entry in self.entries:
            for path in target.paths:
                if entry.covers(path) or (target.as_parent and entry.lies_below(path)):
                    details = {"level": entry.level, "why": _WHY, "defined_at": entry.data["defined_at"]}
                    return _ruling(target, target.label, entry.name, path, details)
        return None

    def _by_guard(self, target: Target, guards: list[Guard]) -> Ruling | None:
        for guard in guards:
            guarded = os.path.join(self._root, guard.path)
            for path in target.paths:
                written = os.path.normpath(os.path.join(self._root, path))
                if within(written, guarded) or (target.as_parent and guard.exists and within(guarded, written)):
                    details = {"level": self._level, "why": _WHY_GUARDED}
                    return _ruling(target, guard.label or target.label, guard.subject, path, details)
        return None


def _ruling(target: Target, label: str, entry: str, path: str, details: dict[str, str]) -> Ruling:
    shown = target.paths[0]
    route = "" if path == shown else f", which leads to {path},"
    message = f"{shown}{route} {target.action}, and {entry} is protected"
    event = BLOCKED if details["level"] == BLOCK else ADVISED
    return Ruling(label, entry, [Finding(label, "protected-path", message, path=shown, event=event, fix=_FIX, **details)])
