"""Pathname expansion."""

from __future__ import annotations

from covenant.shell.disk import FILE, FOLDER
from covenant.shell.expansion.patterns import is_wild, matches
from covenant.shell.overlay import join
from covenant.shell.values import Exhausted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.invocation import Invocation
    from covenant.shell.overlay import Overlay


def glob(overlay: Overlay, cwd: str, pattern: str, options: frozenset[str]) -> list[str]:
    """The names that match, spelled as the pattern is. `options` are those of `shopt`."""
    *folders, last = pattern.split("/")
    prefixes = [""]
    for segment in folders:
        prefixes = [each for prefix in prefixes for each in _folders(overlay, cwd, prefix, segment, options)]
    found = [prefix + name for prefix in prefixes for name, _ in _names(overlay, join(cwd, prefix), last, options)]
    return sorted(name for name in set(found) if name and overlay.kind(overlay.resolve(join(cwd, name), False)))


def glob_or_nothing(call: Invocation, pattern: str, hidden: bool = True) -> list[str]:
    """A glob that a program expands itself, where `**` crosses folders."""
    try:
        return glob(call.overlay, call.cwd, pattern, frozenset(["globstar", "dotglob"] if hidden else ["globstar"]))
    except Exhausted:
        return []


def _folders(overlay: Overlay, cwd: str, prefix: str, segment: str, options: frozenset[str]) -> list[str]:
    names = _names(overlay, join(cwd, prefix), segment, options)
    below = [f"{prefix}{name}/" for name, kind in names if kind != FILE]
    return [prefix, *below] if segment == "**" and "globstar" in options else below


def _names(overlay: Overlay, folder: str, segment: str, options: frozenset[str]) -> list[tuple[str, str]]:
    if not is_wild(segment):
        return [(segment, FOLDER)]
    real = overlay.resolve(folder)
    hidden = "dotglob" in options or segment.startswith((".", "\\.", "@(."))
    if segment == "**" and "globstar" in options:
        return list(overlay.walk(real, lambda path, _: not hidden and path.rpartition("/")[2].startswith(".")))
    fold = str.lower if "nocaseglob" in options else str
    return [
        (name, kind)
        for name, kind in overlay.entries(real).items()
        if (hidden or not name.startswith(".")) and matches(fold(segment), fold(name))
    ]
