"""Recognising a tool call: what it does, and its arguments under names that are the same for every host."""

from __future__ import annotations

from enum import StrEnum

from covenant.core import jsontext
from covenant.hosts.catalog import bad_payload, fits, fits_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.hosts.catalog import Json


class Action(StrEnum):
    """What a tool call does."""

    EDIT = "edit"
    SHELL = "shell"
    FOREIGN_SHELL = "foreign-shell"  # In a language that we do not analyse.
    MCP = "mcp"
    NONE = "none"


_ABSENT = type(None)
_STEP: Json = {"old": str, "new": str, "all": (bool, _ABSENT)}
_STEP_NAMES = {"old": "old_string", "new": "new_string", "all": "replace_all"}

# Each format's action, and the types of its arguments.
_FORMATS: dict[str, tuple[Action, Json]] = {
    "write": (Action.EDIT, {"path": str, "content": str}),
    "replace": (Action.EDIT, {"path": str, **_STEP}),
    "batch": (Action.EDIT, {"path": str, "edits": list}),
    "notebook": (Action.EDIT, {"path": str, "cell": (str, _ABSENT), "source": (str, _ABSENT), "mode": (str, _ABSENT)}),
    "patch": (Action.EDIT, {"patch": str}),
    "opaque": (Action.EDIT, {"path": str}),
    "shell": (Action.SHELL, {"command": str, "folder": (str, _ABSENT)}),
    "foreign-shell": (Action.FOREIGN_SHELL, {"command": str}),
    "mcp": (Action.MCP, {}),
    "none": (Action.NONE, {}),
}


class ToolCall:
    __slots__ = ("action", "args", "background", "format", "quirks")

    def __init__(self, format: str, args: Json, quirks: list[str] | None = None, background: bool = False) -> None:
        self.format = format
        self.action = _FORMATS[format][0]
        self.args = args
        self.quirks = quirks or []
        self.background = background


def recognise(tool: str, given: object, candidates: list[Json]) -> tuple[Json, ToolCall]:
    """The first of the candidate hosts that has such a call, and the call."""
    named = False
    for host in candidates:
        for name in host.get("aliases", {}).get(tool, [tool]):
            for shape in host["tools"].get(name, ()):
                named = True
                if call := _read(shape, _arguments(host, given)):
                    return host, _as_patch(call) if "patch-heredoc" in host["traits"] else call
    if named:
        raise bad_payload(f"gives {tool} arguments that this version of pdks does not recognise")
    return candidates[0], _other_call(tool, given, candidates)


def _arguments(host: Json, given: object) -> object:
    """A host with text arguments sends either JSON in a string, or a free-form tool's whole input."""
    if not isinstance(given, str) or "text-arguments" not in host["traits"]:
        return given
    try:
        return jsontext.loads(given)
    except ValueError:
        return {"input": given}


def _read(shape: Json, given: object) -> ToolCall | None:
    if not isinstance(given, dict) or not fits(given, shape.get("when", {})):
        return None
    format = shape["format"]
    args = _typed(given, shape.get("args", {}), _FORMATS[format][1])
    if args is None or args.get("path") == "":
        return None
    if format == "batch":
        args["edits"] = [_typed(step, _STEP_NAMES, _STEP) for step in args["edits"]]
        if None in args["edits"]:
            return None
    if format == "notebook" and not _is_cell_edit(args):
        return None
    return ToolCall(format, args, shape.get("quirks"), fits_any(given, shape.get("background", [])))


def _typed(given: object, names: dict[str, str], types: Json) -> Json | None:
    if not isinstance(given, dict):
        return None
    args = {key: given.get(names[key]) if key in names else None for key in types}
    return args if all(isinstance(args[key], types[key]) for key in types) else None


def _is_cell_edit(args: Json) -> bool:
    return args["mode"] == "delete" or (args["mode"] in (None, "replace", "insert") and args["source"] is not None)


def _as_patch(call: ToolCall) -> ToolCall:
    """A command that is nothing but `apply_patch` and a heredoc is that edit, which the host then announces again."""
    if call.format != "shell" or "apply_patch" not in call.args["command"]:
        return call
    from covenant.hosts.patches import heredoc_patch

    args = heredoc_patch(call.args["command"])
    return ToolCall("patch", args) if args else call


def _other_call(tool: str, given: object, candidates: list[Json]) -> ToolCall:
    for host in candidates:
        prefix, separator = host["mcp"]["prefix"], host["mcp"]["separator"]
        if tool.startswith(prefix) and (name := tool[len(prefix) :].partition(separator)[2]):
            from covenant.hosts.mentions import only_reads

            # A name proves nothing, so it spares the arguments a check, but not the result.
            return ToolCall("mcp", {"input": {} if only_reads(name) else _arguments(host, given)})
    return ToolCall("none", {})
