"""Predicting what an editing tool will leave on disk."""

from __future__ import annotations

import os

from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.core.text import decode
from covenant.hosts.replacing import Unpredictable, replace, with_endings_of
from covenant.hosts.targets import reachable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from covenant.hosts.calls import ToolCall
    from covenant.hosts.catalog import Json
    from covenant.hosts.events import HookEvent

    Sides = tuple[str | None, str | None]


class Edit:
    """A side is None where there is no file. Unless `known`, only the path means anything.

    `whole` is false where the sides are those of one notebook cell.
    """

    __slots__ = ("known", "path", "post", "pre", "whole")

    def __init__(self, path: str, pre: str | None, post: str | None, known: bool = True, whole: bool = True) -> None:
        self.path, self.pre, self.post, self.known, self.whole = path, pre, post, known, whole


def predict(event: HookEvent) -> list[Edit]:
    call = event.call
    if call.action != "edit":
        return []
    if call.format == "patch":
        return _patched(call, event.cwd)
    paths, whole = _files(call.args["path"], event.cwd, call), call.format != "notebook"
    try:
        if len(paths) == 1 and call.format in _PREDICTORS:
            return [Edit(paths[0], *_PREDICTORS[call.format](_read(paths[0]), call), whole=whole)]
    except Unpredictable:
        pass
    return [Edit(path, None, None, known=False, whole=whole) for path in paths]


def _files(path: str, cwd: str, call: ToolCall) -> list[str]:
    paths = reachable(path, cwd, call.quirks)
    if folder := next(filter(os.path.isdir, paths), None):
        raise Failure("target-is-folder", f"{folder} is a folder, so it cannot be written as a file")
    return paths


def _read(path: str) -> str | None:
    """Raises Unpredictable for a file that is binary, too large or closed to us."""
    try:
        data = read_bytes(path)
    except (Failure, OSError):
        raise Unpredictable from None
    text = None if data is None else decode(data)
    if data is not None and text is None:
        raise Unpredictable
    return text


def _written(pre: str | None, call: ToolCall) -> Sides:
    # A byte order mark is no part of the text that a commit check will read.
    post = call.args["content"].removeprefix("\ufeff")
    return pre, with_endings_of(pre, post) if "spread-crlf" in call.quirks else post


def _replaced(pre: str | None, call: ToolCall) -> Sides:
    post = pre
    for step in call.args.get("edits", [call.args]):
        post = replace(post, step["old"], step["new"], bool(step["all"]), call.quirks)
    return pre, post


def _cell_edited(notebook: str | None, call: ToolCall) -> Sides:
    mode, source = call.args["mode"], call.args["source"]
    if mode == "insert":
        return "", source
    try:
        old = "".join(_cell(jsontext.loads(notebook or "")["cells"], call.args["cell"] or "").get("source", ""))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unpredictable from None
    return old, "" if mode == "delete" else source


def _cell(cells: list[Json], name: str) -> Json:
    """By its id, else by its position, which is written `cell-N`."""
    named = [cell for cell in cells if cell.get("id") == name]
    return named[0] if named else cells[int(name.removeprefix("cell-"))]


_PREDICTORS: dict[str, Callable[[str | None, ToolCall], Sides]] = {
    "write": _written,
    "replace": _replaced,
    "batch": _replaced,
    "notebook": _cell_edited,
}


def _patched(call: ToolCall, cwd: str) -> list[Edit]:
    """One edit for each file, however many of the patch's sections touch it."""
    from covenant.hosts import patches

    edits: dict[str, Edit] = {}
    for section in patches.sections(call.args["patch"]):
        paths = [path for name in section.paths for path in _files(name, cwd, call)]
        touched = [edits.get(path) or edits.setdefault(path, _untouched(path)) for path in paths]
        try:
            if len(touched) > len(section.paths) or not touched[0].known:
                raise Unpredictable
            result = section.apply(touched[0].post)
            touched[0].post = None
            touched[-1].post = result
        except Unpredictable:
            edits.update((path, Edit(path, None, None, known=False)) for path in paths)
    return list(edits.values())


def _untouched(path: str) -> Edit:
    try:
        text = _read(path)
    except Unpredictable:
        return Edit(path, None, None, known=False)
    return Edit(path, text, text)
