"""Recognising a tool call: what it does, and its arguments under names that are the same for every host."""

from enum import StrEnum
from typing import Annotated, Literal

import msgspec

from covenant.core import jsontext
from covenant.hosts.mentions import file_arguments, only_reads, shows_content
from covenant.hosts.model import CallFormat, CallShape, JsonObject, Quirk, Sender, Trait, fits, fits_any
from covenant.hosts.patches import heredoc_patch
from covenant.hosts.payloads import bad_payload

_Path = Annotated[str, msgspec.Meta(min_length=1)]


class Action(StrEnum):
    """What a tool call does."""

    EDIT = "edit"
    SHELL = "shell"
    FOREIGN_SHELL = "foreign-shell"  # In a language that we do not analyse.
    MCP = "mcp"
    READ = "read"
    NONE = "none"


class FileArguments(msgspec.Struct, frozen=True):
    """By itself, an edit of which only the file is known."""

    path: _Path


class WriteArguments(FileArguments, frozen=True):
    content: str


class ReplaceStep(msgspec.Struct, frozen=True):
    old: str
    new: str
    all: bool | None = None


class ReplaceArguments(FileArguments, frozen=True):
    edits: list[ReplaceStep]


class DeleteArguments(FileArguments, frozen=True):
    pass


class FileReplaceStep(ReplaceStep, frozen=True, kw_only=True):
    path: _Path


class MultiFileArguments(msgspec.Struct, frozen=True):
    edits: list[FileReplaceStep]


class NotebookArguments(FileArguments, frozen=True):
    cell: str | None = None
    source: str | None = None
    mode: Literal["replace", "insert", "delete"] | None = None

    def __post_init__(self) -> None:
        if self.source is None and self.mode != "delete":
            raise ValueError("the cell has no source")


class PatchArguments(msgspec.Struct, frozen=True):
    patch: str
    folder: str | None = None


class ShellArguments(msgspec.Struct, frozen=True):
    command: str
    folder: str | None = None


class McpArguments(msgspec.Struct, frozen=True):
    input: object


ToolArguments = FileArguments | MultiFileArguments | PatchArguments | ShellArguments | McpArguments


class Reading(msgspec.Struct, frozen=True):
    """The files that a tool is given to read, as it names them."""

    paths: list[str]


class Searching(Reading, frozen=True):
    """A tool that looks through folders as ripgrep does. With no path it starts in the call's own folder."""

    pattern: str  # An empty one takes every line.
    globs: list[str]
    excluded: list[str]
    types: list[str]


class ToolCall(msgspec.Struct, frozen=True):
    action: Action = Action.NONE
    arguments: ToolArguments | None = None
    quirks: frozenset[Quirk] = frozenset()
    background: bool = False
    reading: Reading | None = None


_FORMATS: dict[CallFormat, tuple[Action, type[ToolArguments]]] = {
    CallFormat.WRITE: (Action.EDIT, WriteArguments),
    CallFormat.REPLACE: (Action.EDIT, ReplaceArguments),
    CallFormat.BATCH: (Action.EDIT, ReplaceArguments),
    CallFormat.MULTI_FILE: (Action.EDIT, MultiFileArguments),
    CallFormat.DELETE: (Action.EDIT, DeleteArguments),
    CallFormat.NOTEBOOK: (Action.EDIT, NotebookArguments),
    CallFormat.PATCH: (Action.EDIT, PatchArguments),
    CallFormat.OPAQUE: (Action.EDIT, FileArguments),
    CallFormat.SHELL: (Action.SHELL, ShellArguments),
    CallFormat.FOREIGN_SHELL: (Action.FOREIGN_SHELL, ShellArguments),
}


def recognise(tool: str, given: object, candidates: list[Sender]) -> tuple[Sender, ToolCall]:
    """The first of the candidate hosts that has such a call, and the call."""
    is_writing_tool = is_reading_tool = False
    for host in candidates:
        for name in host.aliases.get(tool, [tool]):
            for shape in host.tools.get(name, ()):
                is_reading_tool |= shape.format.only_reads
                is_writing_tool |= not shape.format.only_reads
                call = _read(shape, _decoded(host, given))
                if call is None:
                    continue
                if Trait.PATCH_HEREDOC in host.traits:
                    call = _as_patch(call)
                return host, call
    if is_writing_tool:
        raise bad_payload(f"gives {tool} arguments that this version of pdks does not recognise")
    if is_reading_tool:  # Refusing it would stop all reading, under any policy, on the day that a host renames a key.
        return candidates[0], ToolCall(Action.READ, reading=Reading(file_arguments(_decoded(candidates[0], given))))
    return candidates[0], _other_call(tool, given, candidates)


def _decoded(host: Sender, given: object) -> object:
    """A host with text arguments sends either JSON in a string, or a free-form tool's whole input."""
    if not isinstance(given, str) or Trait.TEXT_ARGUMENTS not in host.traits:
        return given
    try:
        return jsontext.loads(given)
    except ValueError:
        return {"input": given}


def _read(shape: CallShape, given: object) -> ToolCall | None:
    if not isinstance(given, dict) or not fits(given, shape.when):
        return None
    if shape.format is CallFormat.NONE:
        return ToolCall()
    if shape.format is CallFormat.UNFORESEEN:
        return ToolCall(Action.MCP, McpArguments({}))
    if shape.format.only_reads:
        return _reading_call(shape, given)
    fields = _renamed(given, shape)
    steps = fields.get("edits")
    if shape.format is CallFormat.REPLACE:
        fields["edits"] = [_renamed(given, shape)]
    elif isinstance(steps, list):
        fields["edits"] = [_renamed(step, shape) for step in steps]
    action, kind = _FORMATS[shape.format]
    try:
        arguments = msgspec.convert(fields, kind)
    except (msgspec.ValidationError, UnicodeError):
        return None
    return ToolCall(action, arguments, shape.quirks, fits_any(given, shape.background))


def _reading_call(shape: CallShape, given: JsonObject) -> ToolCall | None:
    """A shape without `args` takes whichever arguments are named like a file."""
    fields = _renamed(given, shape)

    def texts(name: str) -> list[str]:
        value = fields.get(name)
        members = value if isinstance(value, list) else [value]
        return [member for member in members if isinstance(member, str) and member]

    reading = Reading(texts("path") + texts("paths"))
    if not shape.args:
        reading = Reading(file_arguments(given))
    elif not fields and file_arguments(given):
        return None
    elif shape.format is CallFormat.SEARCH:
        reading = Searching(reading.paths, "".join(texts("pattern")), texts("glob"), texts("exclude"), texts("type"))
    else:  # A search that prints only names is still given the file that its glob spells out.
        reading = Reading(reading.paths + texts("glob"))
    return ToolCall(Action.READ, quirks=shape.quirks, reading=reading)


def _renamed(given: object, shape: CallShape) -> JsonObject:
    if not isinstance(given, dict):
        return {}
    return {ours: given[theirs] for ours, theirs in shape.args.items() if theirs in given}


def _as_patch(call: ToolCall) -> ToolCall:
    """A command that is nothing but `apply_patch` and a heredoc is that edit, which the host then announces again."""
    if call.action is not Action.SHELL or not isinstance(call.arguments, ShellArguments):
        return call
    found = heredoc_patch(call.arguments.command)
    if found is None:
        return call
    return ToolCall(Action.EDIT, PatchArguments(*found))


def mcp_name(tool: str, host: Sender) -> str:
    """The tool's name less its server's, or nothing if the host does not name MCP tools that way."""
    if not tool.startswith(host.mcp.prefix):
        return ""
    name = tool.removeprefix(host.mcp.prefix)
    if host.mcp.separator:
        return name.partition(host.mcp.separator)[2]
    return name


def _other_call(tool: str, given: object, candidates: list[Sender]) -> ToolCall:
    for host in candidates:
        name = mcp_name(tool, host)
        if not name:
            continue
        arguments = _decoded(host, given)
        reading = None
        if shows_content(name):
            reading = Reading(file_arguments(arguments))
        if only_reads(name):  # A name proves nothing, so it spares the arguments a check, but not the result.
            arguments = {}
        return ToolCall(Action.MCP, McpArguments(arguments), reading=reading)
    return ToolCall()
