"""Protected paths: which entry, if any, a written place falls under."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from covenant.core import scopes, watchdog
from covenant.core.files import ancestors, folders_above, within
from covenant.core.folding import Folding
from covenant.core.observation import AlwaysProtected, Observation, Target
from covenant.core.verdict import GRAVITY, Level
from covenant.judge.rulebook import EntryInForce, Rulebook

_WORTH_A_SIEVE = 16
_DETOURS = frozenset({"", ".", ".."})
WHY_PROTECTED = "A change to a protected path needs a human's approval."
_WHY_ASKED = "An agent needs a human's yes to change this path."
_WHY_ALWAYS = "The gate's own files and records are protected from agents, whatever the config lists."


class Trespass(Struct, frozen=True):
    """A write to a protected place."""

    target: Target
    path: str  # The spelling of the target that is protected.
    label: str
    entry: str
    level: Level
    why: str
    defined_at: str = ""


class ProtectedPlace:
    """An entry, placed in a project. Paths are relative inside the project and absolute outside it."""

    def __init__(self, in_force: EntryInForce, root: str, folding: Folding) -> None:
        self.entry = in_force.entry
        self.level = in_force.level
        self.folder = in_force.folder
        self.scope = self.entry.scope
        self._root = root
        self._folding = folding
        self._home = os.path.normpath(os.path.join(root, self.folder))  # The folder of the entry's policy.
        self._segments = folding.fold(f"/{self.entry.name.lstrip('/')}/")
        self._anchors = self._find_anchors()

    def _find_anchors(self) -> set[str]:
        """For an entry that reaches outside the project: its absolute path, or the folder where its pattern starts."""
        name = self.entry.name
        if not name.startswith(("/", "~", "../")) and name != "..":
            return set()
        if self.scope:
            leading = name[: len(name) - len(name.lstrip("./~"))]
            name = leading.rpartition("/")[0] + "/"
        anchor = os.path.normpath(os.path.join(self._home, os.path.expanduser(name)))
        return {anchor, os.path.realpath(anchor)}

    @property
    def name(self) -> str:
        """As the project's root sees the entry."""
        if self.is_outside or self.folder.startswith(".."):
            return self.entry.name
        return self.folder + self.entry.name

    @property
    def defined_at(self) -> str:
        return self.folder + self.entry.defined_at

    @property
    def why(self) -> str:
        return self.entry.why or (_WHY_ASKED if self.entry.level == Level.ASK else WHY_PROTECTED)

    @property
    def is_outside(self) -> bool:
        """Whether it can match a path outside the project."""
        return bool(self._anchors)

    def covers(self, path: str) -> bool:
        if self.folder.startswith("..") and os.path.isabs(path):
            return False  # A policy from above judges this project's files alone.
        if self.folder:
            path = self._below(os.path.join(self._root, path), self._home) or os.path.join(self._root, path)
        return self._covers_inside(path) or self._covers_from_anchor(path)

    def _covers_inside(self, path: str) -> bool:
        if os.path.isabs(path) or self.entry.name.startswith(("~", "../")):
            return False
        found_at = self._folding.fold(f"/{path}/").find(self._segments)
        if found_at == 0 or (found_at > 0 and not self.is_outside):
            return True
        return self.scope is not None and scopes.admits(self.scope, path, self._folding)

    def _covers_from_anchor(self, path: str) -> bool:
        for anchor in self._anchors:
            below = self._below(os.path.join(self._home, path), anchor)
            if below and (self.scope is None or scopes.admits(self.scope, below, self._folding)):
                return True
        return False

    def _below(self, path: str, folder: str) -> str | None:
        """The path from the folder, however that is spelled in it. None if it lies elsewhere."""
        if not within(self._folding.fold(path), self._folding.fold(folder)):
            return None
        depth = folder.rstrip("/").count("/") + 1
        return "/".join(path.split("/")[depth:]) or "."

    def lies_below(self, path: str) -> bool:
        if self.scope:
            return False
        folder = os.path.normpath(os.path.join(self._root, path))
        places = self._anchors or [f"{self._home}/{self.entry.name}"]
        return any(self._below(place, folder) for place in places)

    def place(self, root: str) -> str:
        """Where the entry stands when it is read from the root of a work tree, as an absolute path or glob."""
        inside = os.path.join(root, self.folder, self.entry.name.lstrip("/"))
        if not self.is_outside or (os.path.isabs(self.entry.name) and os.path.lexists(inside)):
            return inside
        return os.path.normpath(os.path.join(self._home, os.path.expanduser(self.entry.name)))


class Protection:
    def __init__(self, rulebook: Rulebook, root: str) -> None:
        # The gravest entries come first, so that a milder one cannot shadow them.
        ordered = sorted(rulebook.protected, key=lambda each: -GRAVITY[each.level])
        in_force = [each for listed in ordered for each in _with_link_target(listed, root)]
        self.entries = [ProtectedPlace(each, root, rulebook.folding) for each in in_force]
        self._level = rulebook.ceiling()
        self._folding = rulebook.folding
        self._root = root
        self._ranks_by_folder: dict[str, list[int]] = {}
        for rank, each in enumerate(self.entries):
            folder = "" if each.is_outside or ".." in each.folder else self._folding.fold(each.folder)
            self._ranks_by_folder.setdefault(folder, []).append(rank)
        self._on_the_way = set(folders_above(self._ranks_by_folder))

    def covering(self, path: str) -> ProtectedPlace | None:
        return next((entry for entry in self._with_a_say([path]) if entry.covers(path)), None)

    def _with_a_say(self, paths: Sequence[str]) -> list[ProtectedPlace]:
        """The entries of a folder's policy concern only what lies in that folder, or holds it."""
        if not self._on_the_way:
            return self.entries
        folded = [self._folding.fold(path) for path in paths]
        if any(f"{path}/" in self._on_the_way or not _is_plain(path) for path in folded):
            return self.entries
        ranks = [rank for folder in ("", *folders_above(folded)) for rank in self._ranks_by_folder.get(folder, ())]
        return [self.entries[rank] for rank in sorted(ranks)]

    def covered(self, paths: list[str]) -> list[str]:
        return [path for path in self._candidates(paths) if self.covering(path)]

    def _candidates(self, paths: list[str]) -> list[str]:
        """A quick first sieve. It keeps each path that an entry covers or lies below."""
        if len(paths) < _WORTH_A_SIEVE or any(each.is_outside or ".." in each.folder for each in self.entries):
            return paths
        fold = self._folding.fold
        telling = {fold(each.folder.partition("/")[0] or os.path.basename(each.name)) for each in self.entries}
        telling |= _DETOURS
        above = set(folders_above(fold(each.name) for each in self.entries))
        globs = tuple(row for each in self.entries if each.scope for row in each.scope[0] if row.admits)
        kept = set(scopes.admitted((globs,), paths, self._folding))
        for path in paths:
            folded = fold(path)
            if f"{folded}/" in above or not telling.isdisjoint(folded.split("/")):
                kept.add(path)
        return [path for path in paths if path in kept]

    def trespasses(self, observation: Observation) -> Iterator[Trespass]:
        """At most one for each target."""
        watchdog.watch("protectedPaths")
        paths = [path for target in observation.targets for path in target.paths]
        candidates = set(self._candidates(paths))
        always = [(self._folding.fold(each.path), each) for each in observation.always_protected]
        near_always = self._near([place for place, _ in always], paths)
        for target in observation.targets:
            found = []
            if not candidates.isdisjoint(target.paths):
                watchdog.tick()
                found += self._listed(target)
            if not near_always.isdisjoint(target.paths):
                found += self._always(target, always)
            if found:
                yield max(found, key=lambda trespass: GRAVITY[trespass.level])

    def _listed(self, target: Target) -> list[Trespass]:
        for each in self._with_a_say(target.paths):
            for path in target.paths:
                if each.covers(path) or (target.as_parent and each.lies_below(path)):
                    return [Trespass(target, path, target.label, each.name, each.level, each.why, each.defined_at)]
        return []

    def _near(self, places: list[str], paths: list[str]) -> set[str]:
        """A quick first sieve. It keeps each path that lies in one of these folded places, or above one."""
        starts = tuple(f"{place}/" for place in places)
        on_the_way = {each for place in places for each in ancestors(place)}
        near = set()
        for path in paths if places else ():
            written = self._written(path)
            if written in on_the_way or written.startswith(starts):
                near.add(path)
        return near

    def _written(self, path: str) -> str:
        absolute = path if path.startswith("/") else f"{self._root.rstrip('/')}/{path}"
        return self._folding.fold(os.path.normpath(absolute))

    def _always(self, target: Target, always: list[tuple[str, AlwaysProtected]]) -> list[Trespass]:
        for path in target.paths:
            written = self._written(path)
            for place, each in always:
                takes_it_along = target.as_parent and each.exists and within(place, written)
                if takes_it_along or within(written, place):
                    return [Trespass(target, path, each.label or target.label, each.subject, self._level, _WHY_ALWAYS)]
        return []


def _is_plain(path: str) -> bool:
    """Whether it leads straight down from the root."""
    return _DETOURS.isdisjoint(path.split("/"))


def _with_link_target(listed: EntryInForce, root: str) -> list[EntryInForce]:
    """A file of the policy that is reached through a link is protected where it really is, too."""
    if not listed.entry.is_policy:
        return [listed]
    home = os.path.normpath(os.path.join(root, listed.folder))
    path = f"{home}/{listed.entry.name}"
    real = os.path.realpath(path)
    if real == path:
        return [listed]
    return [listed, replace(listed, entry=replace(listed.entry, name=os.path.relpath(real, home)))]
