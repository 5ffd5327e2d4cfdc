"""Protected paths: which entry, if any, a written place falls under."""

from __future__ import annotations

import os

from covenant.core import scopes, watchdog
from covenant.core.files import within
from covenant.core.patterns import escape
from covenant.core.verdict import ADVISED, BLOCK, BLOCKED, Finding, Ruling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from covenant.core.observation import Guard, Observation, Target
    from covenant.judge.assembly import Assembly
    from covenant.policy.model import Data

_WORTH_A_SIEVE = 16
WHY_PROTECTED = "Only a human may change a protected path."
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

    @property
    def is_outside(self) -> bool:
        """Whether it can match a path outside the project."""
        return self._anchor is not None

    def covers(self, path: str) -> bool:
        return self._covers_inside(path) or self._covers_from_anchor(os.path.join(self._root, path))

    def _covers_inside(self, path: str) -> bool:
        if path[0] == "/" or self.name.startswith(("~", "../")):
            return False
        by_segments = f"/{path}/".startswith(self._run) if self.is_outside else self._run in f"/{path}/"
        return by_segments or bool(self.scope and scopes.admits(self.scope, path))

    def _covers_from_anchor(self, path: str) -> bool:
        anchors = {self._anchor, os.path.realpath(self._anchor)} if self._anchor else ()
        below = [path[len(anchor) :].lstrip("/") for anchor in anchors if within(path, anchor)]
        return bool(scopes.admitted(self.scope, below) if self.scope else below)

    def lies_below(self, path: str) -> bool:
        folder = os.path.normpath(os.path.join(self._root, path))
        return not self.scope and within(self._anchor or f"{self._root}/{self.name}", folder)

    def place(self, root: str) -> str:
        """Where the entry stands when it is read from the root of a work tree, as an absolute path or glob."""
        inside = f"{root}/{self.name.lstrip('/')}"
        if not self.is_outside or (self.name[0] == "/" and os.path.lexists(inside)):
            return inside
        return os.path.normpath(os.path.join(self._root, os.path.expanduser(self.name)))


class Protection:
    def __init__(self, assembly: Assembly, root: str) -> None:
        # Blocking entries first, so that an advising policy cannot shadow one.
        ordered = sorted(assembly.protected, key=lambda pair: pair[1] != BLOCK)
        self.entries = [Entry(each, level, root) for data, level in ordered for each in _with_link_target(data, root)]
        self.could_stall = not all(data.get("is_tame", True) for data, _ in ordered)
        self._level = assembly.level()
        self._root = root

    def covering(self, path: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.covers(path)), None)

    def covered(self, paths: list[str]) -> list[str]:
        return [path for path in self._candidates(paths) if self.covering(path)]

    def _candidates(self, paths: list[str]) -> list[str]:
        """A quick first sieve. It keeps each path that an entry covers or lies below."""
        if len(paths) < _WORTH_A_SIEVE or any(entry.is_outside for entry in self.entries):
            return paths
        starts = {entry.name.partition("/")[0] for entry in self.entries}
        clause = [[source, "", True] for source in (r"^/|^\.$", *map(escape, starts))]
        clause += [row for entry in self.entries if entry.scope for row in entry.scope[0] if row[2]]
        return scopes.admitted([clause], paths)

    def rulings(self, observation: Observation) -> Iterator[Ruling]:
        paths = [path for target in observation.targets for path in target.paths]
        if self.could_stall or max(map(len, paths), default=0) > scopes.SHORT_PATH:
            watchdog.watch("protectedPaths")
        candidates = set(self._candidates(paths))
        for target in observation.targets:
            watchdog.tick()
            ruling = None if candidates.isdisjoint(target.paths) else self._by_entry(target)
            if ruling := ruling or self._by_guard(target, observation.guards):
                yield ruling

    def _by_entry(self, target: Target) -> Ruling | None:
        for entry in self.entries:
            for path in target.paths:
                if entry.covers(path) or (target.as_parent and entry.lies_below(path)):
                    details = {"level": entry.level, "why": WHY_PROTECTED, "defined_at": entry.data["defined_at"]}
                    return _ruling(target, target.label, entry.name, path, details)
        return None

    def _by_guard(self, target: Target, guards: list[Guard]) -> Ruling | None:
        for path in target.paths if guards else ():
            written = os.path.normpath(os.path.join(self._root, path))
            for guard in guards:
                if within(written, guard.path) or (target.as_parent and guard.exists and within(guard.path, written)):
                    details = {"level": self._level, "why": _WHY_GUARDED}
                    return _ruling(target, guard.label or target.label, guard.subject, path, details)
        return None


def _with_link_target(entry: Data, root: str) -> list[Data]:
    """A file of the policy that is reached through a link is protected where it really is, too."""
    path = f"{root}/{entry['name']}"
    if not entry.get("is_policy") or (real := os.path.realpath(path)) == path:
        return [entry]
    return [entry, entry | {"name": os.path.relpath(real, root)}]


def _ruling(target: Target, label: str, entry: str, path: str, details: dict[str, str]) -> Ruling:
    shown = target.paths[0]
    route = "" if path == shown else f", which leads to {path},"
    message = f"{shown}{route} {target.action}, and {entry} is protected"
    event = BLOCKED if details["level"] == BLOCK else ADVISED
    return Ruling(
        label, entry, [Finding(label, "protected-path", message, path=shown, event=event, fix=_FIX, **details)]
    )
