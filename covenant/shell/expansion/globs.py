"""Pathname expansion."""

from covenant.shell.disk import FILE, FOLDER
from covenant.shell.expansion.patterns import is_wild, matches
from covenant.shell.overlay import Overlay, join


def glob(overlay: Overlay, cwd: str, pattern: str, options: frozenset[str]) -> list[str]:
    """The names that match, spelled as the pattern is. `options` are those of `shopt`."""
    *folders, last = pattern.split("/")
    prefixes = [""]
    for segment in folders:
        prefixes = [each for prefix in prefixes for each in _folders(overlay, cwd, prefix, segment, options)]
    found: set[str] = set()
    for prefix in prefixes:
        found.update(prefix + name for name, _ in _names(overlay, join(cwd, prefix), last, options))
    return sorted(name for name in found if name and overlay.kind(overlay.resolve(join(cwd, name), follow=False)))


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
