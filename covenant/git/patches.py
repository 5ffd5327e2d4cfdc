"""A unified diff as an observation. A modification's two sides are its removed and its added lines."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Iterator
from typing import Any

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from covenant.core.errors import Failure
from covenant.core.observation import BINARY, UNKNOWN, Change, Side, Target, side_of
from covenant.core.text import decode
from covenant.git.observations import ACTIONS, DiskObservation
from covenant.git.project import Project

_NO_FILE = "/dev/null"
_QUOTED = r'"(?:\\.|[^"\\])*"'


class DiffObservation(DiskObservation):
    """Paths count from the repository's top, as git writes them."""

    def __init__(self, project: Project, diff: bytes) -> None:
        super().__init__(project, "git")
        top = project.repository.top if project.repository else project.root
        for section in _sections(diff):
            for change in _changes(section):
                change.path = project.relative(os.path.normpath(os.path.join(top, change.path)))
                self.targets.append(Target("self-mod", [change.path], ACTIONS[change.kind]))
                self.changes += [change] if change.path[0] != "/" else []
        self.changed_paths = [change.path for change in self.changes]


def _sections(diff: bytes) -> list[str]:
    """One text for each `diff --git`. A diff can mix encodings, so a byte stays a character for now."""
    if diff.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        diff = (decode(diff) or "?").encode()
    text = diff.decode("latin-1")
    if re.search(r"(?m)^diff --(cc|combined) ", text):
        raise Failure("bad-input", "this is a merge's combined diff; give a diff against one parent")
    preamble, *sections = re.split(r"(?m)^(?=diff --git )", text)
    if sections and not re.search(r"(?m)^(\+\+\+|@@) ", preamble):
        return sections  # What comes first is a commit's message.
    return [preamble, *sections] if preamble.strip() else sections


def _changes(section: str) -> Iterator[Change]:
    header = section[: found.start()] if (found := re.search(r"(?m)^--- ", section)) else section
    is_git = section.startswith("diff --git ")
    body = section[len(header) :] if is_git else section
    try:
        patched = list(PatchSet(io.StringIO(body, newline="\n")))
    except (UnidiffParseError, UnboundLocalError) as error:
        raise Failure("bad-input", f"standard input is not a valid unified diff: {str(error).strip()[:80]}") from None
    if not all(len(each) or each.is_binary_file for each in patched) or not (patched or (is_git and not body)):
        raise Failure("bad-input", "standard input is not a unified diff, or is cut short")
    if is_git and not patched:
        yield from _without_lines(header.replace("\r\n", "\n"))
    for each in patched:
        old, new = _names(each.source_file, each.target_file, is_git)
        is_copy = "\ncopy from " in header
        if each.is_binary_file:
            yield from _between(old, new, BINARY, BINARY)
        else:
            yield from _with_lines(None if is_copy else old, new, each, moves=is_git)


def _without_lines(header: str) -> Iterator[Change]:
    """A rename, a copy, a mode change, an empty file or a binary."""
    named = dict(re.findall(r"(?m)^(?:rename|copy) (from|to) (.*)$", header))
    if len(named) == 2:
        old, new = _unquoted(named["from"]), _unquoted(named["to"])
        yield from _between(None if "\ncopy from " in header else old, new, UNKNOWN, UNKNOWN)
        return
    pair = header.partition("\n")[0].removeprefix("diff --git ")
    path = _names(pair[: len(pair) // 2], pair[len(pair) // 2 + 1 :], True)[1]
    text: Side = BINARY if re.search(r"(?m)^(Binary files|GIT binary patch)", header) else ""
    yield from _between(
        None if "\nnew file mode" in header else path, None if "\ndeleted file" in header else path, text, text
    )


def _between(old: str | None, new: str | None, pre: Side, post: Side) -> Iterator[Change]:
    """A rename is a deletion and a creation."""
    if not (old or new):
        raise Failure("bad-input", "the diff has a file with no name")
    for path in filter(None, dict.fromkeys((old, new))):
        change = Change.between(path, pre if path == old else None, post if path == new else None)
        change.whole = change.kind == "delete" or (old is None and post is not UNKNOWN)
        yield change


def _with_lines(old: str | None, new: str | None, patched: Any, *, moves: bool) -> Iterator[Change]:
    lines = [line for hunk in patched for line in hunk]
    sides = {"pre": [line for line in lines if line.is_removed], "post": [line for line in lines if line.is_added]}
    pre, post = (side_of("".join(line.value for line in side).encode("latin-1")) for side in sides.values())
    # Outside git's format two names are two copies of one file, as in `diff -u a.orig a`.
    for change in _between(old if moves or not (old and new) else new, new, pre, post):
        numbers = [line.source_line_no for line in sides["pre"]], [line.target_line_no for line in sides["post"]]
        change.line_numbers = dict(zip(sides, numbers, strict=True))
        yield change


def _names(source: str, target: str, is_git: bool) -> tuple[str | None, str | None]:
    """Without the prefixes, if the diff has them: a/ and b/, or git's mnemonic ones."""
    old, new = (None if name == _NO_FILE else name for name in map(_unquoted, (source, target)))
    marks = (r"[aicwo1]/", r"[bicwo2]/") if is_git else (r"a/", r"b/")
    prefixed = old != new and all(
        name is None or re.match(mark, name) for name, mark in zip((old, new), marks, strict=True)
    )
    return (old and old[2:], new and new[2:]) if prefixed else (old, new)


def _unquoted(name: str) -> str:
    name = name.rstrip("\r")
    if re.fullmatch(_QUOTED, name):
        name = re.sub(r"\\([0-3][0-7]{2}|.)", lambda found: _unescaped(found[1]), name[1:-1])
    if "\0" in name:
        raise Failure("bad-input", "the diff has a file name with a NUL")
    return os.fsdecode(name.encode("latin-1", "replace"))


def _unescaped(escape: str) -> str:
    """Git quotes a name as C does."""
    return (
        chr(int(escape, 8))
        if len(escape) == 3
        else dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True)).get(escape, escape)
    )
