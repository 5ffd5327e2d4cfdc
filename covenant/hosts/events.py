"""One hook event, in the same terms whichever host sent it."""

from __future__ import annotations

import os
from enum import StrEnum

from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.files import digest
from covenant.hosts import payloads
from covenant.hosts.calls import ToolCall, recognise
from covenant.hosts.catalog import DEFAULT_HOST, bad_payload, fits, fits_any, hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from covenant.hosts.catalog import Json

# Set by the delegator, for a host that names no project folder: a call's own folder may lie anywhere.
PROJECT_VARIABLE = "POLYDEUKES_PROJECT_DIR"


class EventKind(StrEnum):
    BEFORE = "before"
    AFTER = "after"
    STOP = "stop"
    START = "start"
    SETTINGS = "settings"
    OTHER = "other"


class HookEvent:
    """`kind` is before, after, stop, start, settings or other. `action` is edit, shell, foreign-shell, mcp or none.

    `call_id` joins the events before and after a call. One call that arrives twice has one `fingerprint` and two
    values of `route`.
    """

    def __init__(self, host: Json, name: str, fields: Json, call: ToolCall, registered: str, env: Mapping[str, str]):
        self.host: str = host["name"]
        self.traits: list[str] = host["traits"]
        self.name = name
        self.kind = _kind(name)
        self.route = f"{registered}/nested" if "parent_tool_use_id" in fields else registered
        self.session_id = _text(fields, "session_id") or ""
        self.project_dir = _project_dir(host, fields, env)
        self.cwd = _working_folder(_text(fields, "cwd") or self.project_dir, call.args.get("folder"))

        self.call = call
        self.tool = _text(fields, "tool_name") or ""
        self.action = call.action
        self.command: str | None = call.args.get("command")
        self.background = call.background
        self.mentions = _mentions(call, self.cwd)

        agent_type = _text(fields, "agent_type")
        self.actor = {"agentType": agent_type} if agent_type else {}
        self.agent_id = _text(fields, "agent_id")
        self.fingerprint = _fingerprint(self)
        self.call_id = _text(fields, "tool_use_id") or self.fingerprint
        if "repeats-hooks" in self.traits and "timestamp" in fields:
            # This host runs one command once for each file that registers it, so only the time tells two calls apart.
            self.fingerprint += _instant(fields["timestamp"])
            self.route += f"/{os.getpid()}"

        self.transcript_path = _path(fields, "transcript_path", self.cwd)
        self.has_history = "history" in self.traits and self.transcript_path is not None
        self.advises_before = "late-advice" not in self.traits

        tasks = fields.get("background_tasks")
        self.background_running = bool(tasks) if isinstance(tasks, list) else None
        self.stop_repeated = bool(fields["stop_hook_active"]) if "stop_hook_active" in fields else None
        self.settings_path = _path(fields, "file_path", self.cwd) if self.kind == "settings" else None


def read_event(raw: bytes, registered: str, env: Mapping[str, str]) -> HookEvent:
    """`registered` is the host whose registration ran the hook, which need not be the one that is calling."""
    payload = payloads.parse(raw)
    fields = payloads.respell(payload)
    sender = _sender(payload)
    host = sender or _presumed(registered)
    name, call = _event_name(host, fields), ToolCall("none", {})
    if _kind(name) in ("before", "after"):
        tool = _text(fields, "tool_name")
        if fields.get("tool_input_truncated"):
            raise bad_payload("was truncated by the host, so the call cannot be judged; make it in smaller parts")
        if not tool:
            raise bad_payload("names no tool")
        owner, call = recognise(tool, fields.get("tool_input"), [host, *hosts().values()])
        host = sender or owner
    return HookEvent(host, name, fields, call, registered, env)


def guess_event(raw: bytes, registered: str, env: Mapping[str, str]) -> HookEvent:
    """Enough of any payload, however broken, to answer it in the right form."""
    try:
        payload = payloads.parse(raw)
    except (Failure, MemoryError):
        payload = payloads.salvage(raw)
    fields = payloads.respell(payload)
    host = _sender(payload) or _presumed(registered)
    return HookEvent(host, _event_name(host, fields), fields, ToolCall("none", {}), registered, env)


def _sender(payload: Json) -> Json | None:
    return next((host for host in hosts().values() if fits_any(payload, host["signatures"])), None)


def _presumed(registered: str) -> Json:
    return hosts().get(registered) or hosts()[DEFAULT_HOST]


def _event_name(host: Json, fields: Json) -> str:
    """In the spelling that a reply uses. A payload that does not say is taken for the event that fails closed."""
    name = _text(fields, "hook_event_name")
    if name is None:
        unnamed = host.get("unnamed_events", {})
        return next((name for name in unnamed if fits(fields, unnamed[name])), "PreToolUse")
    return name.title().replace("_", "") if name.islower() else name


def _kind(name: str) -> EventKind:
    return EventKind(next((host["events"][name] for host in hosts().values() if name in host["events"]), "other"))


def _text(fields: Json, key: str) -> str | None:
    value = fields.get(key)
    return value if isinstance(value, str) and value and "\0" not in value else None


def _path(fields: Json, key: str, cwd: str) -> str | None:
    path = _text(fields, key)
    return path and os.path.join(cwd, os.path.expanduser(path) if path.startswith("~/") else path)


def _project_dir(host: Json, fields: Json, env: Mapping[str, str]) -> str | None:
    named = _text(fields, "workspaceRoot") or env.get(host.get("project_variable", "")) or env.get(PROJECT_VARIABLE)
    return os.path.normpath(named) if named and os.path.isabs(named) else None


def _working_folder(cwd: str | None, folder: str | None) -> str:
    try:
        return os.path.abspath(os.path.join(cwd or ".", folder or "."))
    except FileNotFoundError:  # The hook's own folder was deleted.
        return "/"


def _mentions(call: ToolCall, cwd: str) -> list[str]:
    if call.action not in ("mcp", "foreign-shell"):
        return []
    from covenant.hosts import mentions

    if call.action == "mcp":
        return mentions.in_arguments(call.args["input"], cwd)
    return mentions.in_powershell(call.args["command"], cwd)


def _instant(timestamp: object) -> str:
    """Milliseconds within the minute, from milliseconds since the epoch or from an ISO time."""
    return f"{timestamp % 60_000:05}" if isinstance(timestamp, int) else str(timestamp)[17:23].replace(".", "")


def _fingerprint(event: HookEvent) -> str:
    """Of what a call does, since a host may give one tool different names under different registrations."""
    call = event.call
    args = call.args["patch"].strip() if call.format == "patch" else call.args
    label = (event.tool or event.kind) if call.action in ("mcp", "none") else call.format
    return digest(jsontext.dumps([event.session_id, event.agent_id, event.cwd, label, args]))
