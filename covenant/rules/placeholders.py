"""`{dir}`, `{stem}` and `{1}` to `{9}` in a gitignore pattern: parts of the path of the file that is judged.

Such patterns are compiled like any other, and filled in afterwards, so that a file's name is never read as a glob.
"""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from covenant.core.patterns import escape
from covenant.core.scopes import Clause

PLACEHOLDERS = ("dir", "stem", *"123456789")
_NAME = "|".join(PLACEHOLDERS)
_AS_TYPED = re.compile(rf"\{{({_NAME})\}}(/?)")
_AS_COMPILED = re.compile(rf"\\\{{({_NAME})\\\}}")
_ANY_FOLDER = "^(?:.+/)?"


def has_placeholders(text: str) -> bool:
    return _AS_TYPED.search(text) is not None


def parts_of(path: str) -> dict[str, str]:
    """What each placeholder stands for."""
    segments = {str(number): segment for number, segment in enumerate(path.split("/"), 1)}
    return {"dir": path.rpartition("/")[0], "stem": PurePosixPath(path).stem, **segments}


def fill(clause: Clause, path: str) -> Clause:
    """Without the patterns that name a folder or segment which this path lacks. Empty if nothing could match."""
    parts = parts_of(path)
    own_name = str(path.count("/") + 1)
    rows = []
    for row in clause:
        source = row.source
        if not parts.keys() >= set(_AS_COMPILED.findall(source)) or rf"\{{{own_name}\}}/" in source:
            continue
        if not parts["dir"]:
            source = _without_folder(source)
        rows.append(replace(row, source=_AS_COMPILED.sub(lambda found: escape(parts[found[1]]), source)))
    return tuple(rows) if any(row.admits for row in rows) else ()


def _without_folder(source: str) -> str:
    """For a file at the root, `{dir}` goes together with one of its slashes."""
    source = source.replace(_ANY_FOLDER + r"\{dir\}", r"^\{dir\}")
    source = source.replace(r"^\{dir\}(?:/.+)?/", _ANY_FOLDER)
    source = source.replace(r"^\{dir\}/", "^")
    return source.replace(r"/\{dir\}", "")


def spell(text: str, path: str) -> str:
    """The patterns as typed, filled in for a message."""
    parts = parts_of(path)

    def filled(found: re.Match[str]) -> str:
        part = parts.get(found[1])
        if part is None:
            return found[0]
        return part and part + found[2]

    return _AS_TYPED.sub(filled, text)


def literal_part(clause: Clause, path: str) -> str:
    """Text that every path holds which the filled patterns admit."""
    parts = parts_of(path)
    named = [set(_AS_COMPILED.findall(row.source)) for row in clause if row.admits]
    return max((parts.get(name, "") for name in set.intersection(*named)), key=len, default="")
