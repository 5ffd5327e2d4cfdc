"""A unified diff as an observation. A modification's two sides are its removed and its added lines."""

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
from covenant.core.text import decode, with_lf
from covenant.core.verdict import Stage
from covenant.git.observations import ACTIONS, DiskObservation
from covenant.git.project import Project

_NO_FILE = "/dev/null"
_NO_CONTENT = ("0000", "e69d", "473a")  # No blob, and the empty one in SHA-1 and SHA-256.
_QUOTED = r'"(?:\\.|[^"\\])*"'


class DiffObservation(DiskObservation):
    """Paths count from the repository's top, as git writes them."""

    def __init__(self, project: Project, diff: bytes) -> None:
        super().__init__(project, Stage.GIT)
        self.base = "HEAD"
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
    if re.search(r"(?m)^Only in .*: ", text):
        raise Failure("bad-input", "this diff leaves out added or deleted files; make it with `diff -N`")
    if re.search(r"(?m)^Submodule .* [0-9a-f]{7,}\.\.\.?[0-9a-f]{7,}", text):
        raise Failure("bad-input", "this diff only summarises a submodule; make it with `--submodule=short`")
    text = re.sub(r"(?ms)^(From|commit) [0-9a-f]{40}.*?(?=^diff |^--- |\Z)", "", text)  # A commit's message.
    preamble, *sections = re.split(r"(?m)^(?=diff --git )", text)
    if sections and not re.search(r"(?m)^(\+\+\+|@@) ", preamble):
        return sections
    return [preamble, *sections] if preamble.strip() else sections


def _changes(section: str) -> Iterator[Change]:
    start = found.start() if (found := re.search(r"(?m)^--- ", section)) else len(section)
    if not section.startswith("diff --git "):
        for each in _parse(section):
            names = (None if name == _NO_FILE else _unquoted(name) for name in (each.source_file, each.target_file))
            old, new = _without_prefixes(*names)
            old, new = (
                None if _is_epoch(each.source_timestamp) else old,
                None if _is_epoch(each.target_timestamp) else new,
            )
            # Two names are two copies of one file here, as in `diff -u a.orig a`.
            yield from _with_lines(new if old and new else old, new, each)
        return
    header = with_lf(section[:start])
    old, new = _names_in_header(header)
    if start < len(section) or re.search(r"(?m)^(@@|\+)", header):
        for each in _parse(section[start:]):
            made, gone = each.source_file == _NO_FILE, each.target_file == _NO_FILE
            yield from _with_lines(None if made else old, None if gone else new, each)
    elif re.search(r"(?m)^(Binary files|GIT binary patch)", header):
        yield from _between(old, new, BINARY, BINARY)
    elif _lacks_its_lines(header):
        raise Failure("bad-input", "the diff shows no lines for a file that has changed, or is cut short")
    else:  # An empty file or a change of mode. Of a plain rename or copy the text is not shown.
        text = UNKNOWN if re.search(r"(?m)^(rename|copy) ", header) else ""
        yield from _between(old, new, text, text)


def _lacks_its_lines(header: str) -> bool:
    if index := re.search(r"(?m)^index \w+\.\.(\w*)", header):
        return not index[1].startswith(_NO_CONTENT)
    return not re.search(r"(?m)^(new mode|(new|deleted) file mode|rename to|copy to) ", header)


def _parse(text: str) -> list[Any]:
    """No line of the diff is quoted in an error, since it could hold a secret."""
    try:
        patched = list(PatchSet(io.StringIO(text, newline="\n")))
    except (UnidiffParseError, UnboundLocalError) as error:
        raise Failure("bad-input", f"standard input is not a valid diff: {str(error).partition(':')[0]}") from None
    if not patched or not all(len(each) or each.is_binary_file for each in patched):
        raise Failure("bad-input", "standard input is not a unified diff, or is cut short")
    if len(re.findall(r"(?m)^\+", text)) > sum(each.added + bool(len(each)) for each in patched):
        raise Failure("bad-input", "the diff has added lines that no hunk's header counts")
    return patched


def _is_epoch(timestamp: str | None) -> bool:
    """`diff -N` gives this date to a file that does not exist."""
    return bool(re.match(r"(1970-01-01|1969-12-31) \d\d:\d\d:00(\.0+)? ", timestamp or ""))


def _names_in_header(header: str) -> tuple[str | None, str | None]:
    """The file before and after, by git's extended header."""
    named = dict(re.findall(r"(?m)^(?:rename|copy) (from|to) (.*)$", header))
    if len(named) == 2:
        return None if "\ncopy from " in header else _unquoted(named["from"]), _unquoted(named["to"])
    words = header.partition("\n")[0].split(" ")[2:]
    halves = " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])
    old, new = _without_prefixes(*map(_unquoted, halves))
    return None if "\nnew file mode" in header else old, None if "\ndeleted file mode" in header else new


def _without_prefixes(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """The first folder is a prefix if it is a/ and b/, or if it is all that the two names differ in."""
    usual = all(name is None or name.startswith(prefix) for name, prefix in ((old, "a/"), (new, "b/")))
    rests = old and old.partition("/")[2], new and new.partition("/")[2]
    return rests if usual or (old != new and rests[0] and rests[0] == rests[1]) else (old, new)


def _between(old: str | None, new: str | None, pre: Side, post: Side) -> Iterator[Change]:
    """A rename is a deletion and a creation."""
    if not (old or new):
        raise Failure("bad-input", "the diff has a file with no name")
    for path in filter(None, dict.fromkeys((old, new))):
        change = Change.between(path, pre if path == old else None, post if path == new else None)
        change.whole = change.kind == "delete" or (old is None and post is not UNKNOWN)
        yield change


def _with_lines(old: str | None, new: str | None, patched: Any) -> Iterator[Change]:
    if patched.is_binary_file:
        yield from _between(old, new, BINARY, BINARY)
        return
    lines = [line for hunk in patched for line in hunk]
    sides = {"pre": [line for line in lines if line.is_removed], "post": [line for line in lines if line.is_added]}
    pre, post = (side_of("".join(line.value for line in side).encode("latin-1")) for side in sides.values())
    for change in _between(old, new, pre, post):
        numbers = [line.source_line_no for line in sides["pre"]], [line.target_line_no for line in sides["post"]]
        change.line_numbers = dict(zip(sides, numbers, strict=True))
        yield change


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
