"""Predicting what an editing tool will leave on disk."""

import os

import msgspec

from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.core.text import decode
from covenant.hosts import patches
from covenant.hosts.calls import (
    DeleteArguments,
    FileArguments,
    MultiFileArguments,
    NotebookArguments,
    PatchArguments,
    ReplaceArguments,
    WriteArguments,
)
from covenant.hosts.events import HookEvent
from covenant.hosts.model import Quirk
from covenant.hosts.replacing import Unpredictable, replace, with_endings_of
from covenant.hosts.targets import reachable


class Edit(msgspec.Struct):
    """A side is None where there is no file."""

    path: str
    pre: str | None = None
    post: str | None = None
    known: bool = True  # If not, only the path means anything.
    whole: bool = True  # If not, the sides are those of one notebook cell.
    moves_to: str = ""


def predict(event: HookEvent) -> list[Edit]:
    arguments = event.call.arguments
    if isinstance(arguments, PatchArguments):
        return _patched(arguments.patch, event)
    if isinstance(arguments, MultiFileArguments):
        return [edit for part in _file_by_file(arguments, event.cwd) for edit in _predict_file(part, event)]
    if isinstance(arguments, FileArguments):
        return _predict_file(arguments, event)
    return []


def _file_by_file(arguments: MultiFileArguments, cwd: str) -> list[ReplaceArguments]:
    parts: dict[str, ReplaceArguments] = {}
    for step in arguments.edits:
        path = os.path.normpath(os.path.join(cwd, step.path))
        parts.setdefault(path, ReplaceArguments(step.path, [])).edits.append(step)
    return list(parts.values())


def _predict_file(arguments: FileArguments, event: HookEvent) -> list[Edit]:
    paths = _files(arguments.path, event)
    if len(paths) == 1:
        try:
            return [_edited(paths[0], arguments, event.call.quirks)]
        except Unpredictable:
            pass
    whole = not isinstance(arguments, NotebookArguments)
    return [Edit(path, known=False, whole=whole) for path in paths]


def _files(name: str, event: HookEvent) -> list[str]:
    paths = reachable(name, event.cwd, event.call.quirks)
    for path in paths:
        if os.path.isdir(path):
            raise Failure("target-is-folder", f"{path} is a folder, so it cannot be written as a file")
    return paths


def _read(path: str) -> str | None:
    """Raises Unpredictable for a file that is binary, too large or closed to us."""
    try:
        data = read_bytes(path)
    except (Failure, OSError):
        raise Unpredictable from None
    if data is None:
        return None
    text = decode(data)
    if text is None:
        raise Unpredictable
    return text


def _edited(path: str, arguments: FileArguments, quirks: frozenset[Quirk]) -> Edit:
    pre = _read(path)
    if isinstance(arguments, WriteArguments):
        # A byte order mark is no part of the text that a commit check will read.
        content = arguments.content.removeprefix("\ufeff")
        if Quirk.SPREAD_CRLF in quirks:
            content = with_endings_of(pre, content)
        return Edit(path, pre, content)
    if isinstance(arguments, DeleteArguments):
        return Edit(path, pre, None)
    if isinstance(arguments, ReplaceArguments):
        post = pre
        for step in arguments.edits:
            post = replace(post, step.old, step.new, bool(step.all), quirks)
        return Edit(path, pre, post)
    if isinstance(arguments, NotebookArguments):
        old = "" if arguments.mode == "insert" else _cell_source(pre or "", arguments.cell or "")
        new = "" if arguments.mode == "delete" else arguments.source
        return Edit(path, old, new, whole=False)
    raise Unpredictable


def _cell_source(notebook: str, name: str) -> str:
    """A cell is found by its id, else by its position, which is written `cell-N`."""
    try:
        cells = jsontext.loads(notebook)["cells"]
        named = [cell for cell in cells if cell.get("id") == name]
        cell = named[0] if named else cells[int(name.removeprefix("cell-"))]
        return "".join(cell.get("source", ""))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unpredictable from None


def _patched(patch: str, event: HookEvent) -> list[Edit]:
    """One edit for each file, however many of the patch's sections touch it."""
    edits: dict[str, Edit] = {}
    for section in patches.sections(patch):
        paths = []
        for name in section.paths:
            paths += _files(name, event)
        for path in paths:
            if path not in edits:
                edits[path] = _untouched(path)
        source, destination = edits[paths[0]], edits[paths[-1]]
        try:
            if len(paths) > len(section.paths) or not source.known:
                raise Unpredictable
            result = section.apply(source.post)
            source.post = None
            destination.post = result
        except Unpredictable:
            edits.update((path, Edit(path, known=False)) for path in paths)
        if len(section.paths) > 1:
            edits[paths[0]].moves_to = paths[-1]
    return list(edits.values())


def _untouched(path: str) -> Edit:
    try:
        text = _read(path)
    except Unpredictable:
        return Edit(path, known=False)
    return Edit(path, text, text)
