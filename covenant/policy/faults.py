"""Collecting a config's faults, each with its file, line and key."""

import difflib
from collections.abc import Collection, Iterable
from typing import Any

from covenant.core.yaml12 import Document, Layout

# What people who know other tools write first. No spelling would lead from these to our word.
_OTHER_WORDS = {
    "disciplines": ("rules", "checks", "policies"),
    "use": ("packs", "presets"),
    "id": ("name",),
    "in": ("files", "file", "paths", "path", "include", "glob", "globs", "scope"),
    "except": ("exclude", "excludes", "ignore", "ignores"),
    "why": ("reason", "description", "message"),
    "enforce": ("level", "severity"),
    "forbid": ("pattern", "regex", "deny"),
    "breaks": ("invalid", "fails", "bad"),
    "passes": ("valid", "good"),
    "post": ("content", "after", "code"),
    "pre": ("before",),
    "block": ("error", "deny", "fail", "true"),
    "advise": ("warn", "warning", "info", "false"),
}


class Node:
    """A value in a config file, which knows where it stands."""

    def __init__(self, file: str, document: Document, faults: list[str], path: tuple[str | int, ...] = ()) -> None:
        self.file = file
        self.path = path
        self._document = document
        self._faults = faults
        self.value: Any = document.value
        for part in path:
            self.value = _member(self.value, part)

    def __getitem__(self, part: str | int) -> "Node":
        return self.at(part)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def at(self, *parts: str | int) -> "Node":
        return Node(self.file, self._document, self._faults, (*self.path, *parts))

    def beside(self, key: str) -> "Node":
        return Node(self.file, self._document, self._faults, (*self.path[:-1], key))

    def children(self) -> list["Node"]:
        """A list's items or a mapping's values; none for anything else."""
        if isinstance(self.value, dict):
            return [self[key] for key in self.value]
        if isinstance(self.value, list):
            return [self[index] for index in range(len(self.value))]
        return []

    def one_or_many(self) -> list["Node"]:
        if isinstance(self.value, str):
            return [self]
        return self.children()

    @property
    def name(self) -> str:
        return str(self.path[-1])

    @property
    def location(self) -> str:
        return f"{self.file}:{self._document.line_of(self.path)}"

    @property
    def layout(self) -> Layout | None:
        """How this text was written, if that was as a block or over several lines."""
        return self._document.layout_of(self.path)

    def fault(self, problem: str) -> None:
        self._faults.append(f"{self.location}: {self._key()}: {problem}")

    def unknown(self, what: str, name: object, known: Iterable[str]) -> None:
        known = list(known)
        near = likely_meant(str(name), known, 0.6)
        if near:
            self.fault(f"unknown {what} '{name}'; did you mean '{near}'?")
        else:
            self.fault(f"unknown {what} '{name}'; known: {', '.join(known) or 'none'}")

    def _key(self) -> str:
        """The dotted path, in which a list item goes by its id if it has one."""
        key = ""
        value = self._document.value
        for part in self.path:
            value = _member(value, part)
            if isinstance(part, int):
                key += f"[{_member(value, 'id') or part}]"
            else:
                key += f".{part}"
        return key.lstrip(".") or "the document"


def _member(value: object, part: str | int) -> object:
    if isinstance(value, list) and isinstance(part, int):
        return value[part]
    if isinstance(value, dict):
        return value.get(part)
    return None


def likely_meant(name: str, known: Collection[str], cutoff: float) -> str | None:
    """Our word for it, or else the nearest spelling."""
    for ours, others in _OTHER_WORDS.items():
        if ours in known and name.lower() in others:
            return ours
    return nearest(name, known, cutoff)


def nearest(name: str, known: Iterable[str], cutoff: float) -> str | None:
    folded = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower(), folded, 1, cutoff)
    if not close:
        return None
    return folded[close[0]]
