"""One hook event, in the same terms whichever host sent it."""

import os
from collections.abc import Mapping

import msgspec

from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.files import digest
from covenant.hosts import mentions, payloads
from covenant.hosts.calls import Action, McpArguments, PatchArguments, ShellArguments, ToolCall, mcp_name, recognise
from covenant.hosts.catalog import DEFAULT_HOST, senders
from covenant.hosts.model import EventKind as EventKind
from covenant.hosts.model import Host, JsonObject, Sender, Trait, fits, fits_any
from covenant.hosts.payloads import bad_payload

# Set by the delegator, for a host that names no project folder: a call's own folder may lie anywhere.
PROJECT_VARIABLE = "POLYDEUKES_PROJECT_DIR"


class HookEvent(msgspec.Struct, frozen=True, kw_only=True):
    sender: Sender
    name: str  # In the spelling that a reply uses.
    kind: EventKind
    session_id: str
    agent_id: str | None
    actor: dict[str, str]
    project_dir: str | None
    cwd: str
    transcript_path: str | None

    tool: str
    call: ToolCall
    call_id: str  # Joins the events before and after a call.
    fingerprint: str  # One call that arrives twice has one fingerprint,
    route: str  # and two routes.

    background_running: bool | None  # None where the host does not say.
    stop_repeated: bool | None
    settings_path: str | None
    can_ask: bool  # Whether the host puts this call to its user when it is answered `ask`.
    parent_is_unsure: bool  # A subagent names only the agent that started it, and that can be a subagent too.

    @property
    def host(self) -> str:
        return self.sender.name

    @property
    def action(self) -> Action:
        return self.call.action

    @property
    def background(self) -> bool:
        return self.call.background

    @property
    def command(self) -> str | None:
        if isinstance(self.call.arguments, ShellArguments):
            return self.call.arguments.command
        return None

    @property
    def mentions(self) -> list[str]:
        """The paths that a call names, where what it does with them cannot be known."""
        arguments = self.call.arguments
        if isinstance(arguments, McpArguments):
            return mentions.in_arguments(arguments.input, self.cwd)
        if isinstance(arguments, ShellArguments) and self.action is Action.FOREIGN_SHELL:
            return mentions.in_powershell(arguments.command, self.cwd)
        return []

    @property
    def has_history(self) -> bool:
        return Trait.HISTORY in self.sender.traits and self.transcript_path is not None

    @property
    def is_unclosed(self) -> bool:
        """Whether no event will say that the call has ended."""
        return self.name in self.sender.unclosed_events

    @property
    def record_path(self) -> str | None:
        """The host's own record of the session, which no agent may write."""
        sender = self.sender
        if not (isinstance(sender, Host) and sender.event_log and self.session_id):
            return self.transcript_path
        name = sender.event_log.replace("@SESSION@", self.session_id)
        return next(iter(sender.settings.relocated(name)), os.path.expanduser(name))

    @property
    def advises_before(self) -> bool:
        return Trait.LATE_ADVICE not in self.sender.traits


def read_event(raw: bytes, registered: str, env: Mapping[str, str]) -> HookEvent:
    """`registered` is the host whose registration ran the hook, which need not be the one that is calling."""
    payload = payloads.parse(raw)
    sender = _sender(payload)
    host = sender or _presumed(registered)
    fields = payloads.respell(payload, host)
    name = _event_name(host, fields)
    if _kind(host, name, fields) not in (EventKind.BEFORE, EventKind.AFTER):
        return _event(host, name, fields, ToolCall(), registered, env)
    tool = _text(fields, "tool_name")
    if not tool:
        raise bad_payload("names no tool")
    if fields.get("tool_input_truncated") and _has_judged_arguments(tool):
        raise bad_payload("was truncated by the host, so the call cannot be judged; make it in smaller parts")
    owner, call = recognise(tool, fields.get("tool_input"), [host, *senders().values()])
    return _event(sender or owner, name, fields, call, registered, env)


def guess_event(raw: bytes, registered: str, env: Mapping[str, str]) -> HookEvent:
    """Enough of any payload, however broken, to answer it in the right form."""
    try:
        payload = payloads.parse(raw)
    except (Failure, MemoryError):
        payload = payloads.salvage(raw, list(senders().values()))
    host = _sender(payload) or _presumed(registered)
    fields = payloads.respell(payload, host)
    return _event(host, _event_name(host, fields), fields, ToolCall(), registered, env)


def _event(
    host: Sender, name: str, fields: JsonObject, call: ToolCall, registered: str, env: Mapping[str, str]
) -> HookEvent:
    kind = _kind(host, name, fields)
    tool = _text(fields, "tool_name") or ""
    session_id = _text(fields, "parent_agent_id") or _text(fields, "session_id") or ""
    agent_id = _text(fields, "agent_id")
    agent_type = _text(fields, "agent_type")
    project_dir = _project_dir(host, fields, env)
    cwd = _working_folder(_first_root(fields) or project_dir, _text(fields, "cwd"), call)

    fingerprint = digest(jsontext.dumps([session_id, agent_id, cwd, _essence(call, tool or kind)]))
    call_id = _text(fields, "tool_use_id") or fingerprint
    route = registered
    if "parent_tool_use_id" in fields:
        route += "/nested"
    occasion = _instant(fields["timestamp"]) if "timestamp" in fields else _text(fields, "tool_use_id")
    if Trait.REPEATS_HOOKS in host.traits and occasion:
        # This host runs one command once for each file that registers it, so the route cannot tell two calls apart.
        fingerprint += occasion
        route += f"/{os.getpid()}"

    # A host that was only guessed from a tool's name could be one that runs the call when it is answered `ask`.
    is_certain = host.name == registered or fits_any(fields, host.signatures)
    is_tool_call = name.lower() == host.before_event.lower()
    tasks = fields.get("background_tasks")
    return HookEvent(
        sender=host,
        name=name,
        kind=kind,
        session_id=session_id,
        agent_id=agent_id,
        actor={"agentType": agent_type} if agent_type else {},
        project_dir=project_dir,
        cwd=cwd,
        transcript_path=_path(fields, "transcript_path", cwd),
        tool=tool,
        call=call,
        call_id=call_id,
        fingerprint=fingerprint,
        route=route,
        background_running=bool(tasks) if isinstance(tasks, list) else None,
        stop_repeated=bool(fields["stop_hook_active"]) if "stop_hook_active" in fields else None,
        settings_path=_path(fields, "file_path", cwd) if kind is EventKind.SETTINGS else None,
        can_ask=is_certain and is_tool_call and host.replies.ask is not None,
        parent_is_unsure=bool(agent_id and _text(fields, "parent_agent_id")),
    )


def _has_judged_arguments(tool: str) -> bool:
    return any(tool in host.tools or mcp_name(tool, host) for host in senders().values())


def _sender(payload: JsonObject) -> Sender | None:
    return next((host for host in senders().values() if fits_any(payload, host.signatures)), None)


def _presumed(registered: str) -> Sender:
    return senders().get(registered) or senders()[DEFAULT_HOST]


def _event_name(host: Sender, fields: JsonObject) -> str:
    """A payload that does not say is taken for the event that fails closed."""
    name = _text(fields, "hook_event_name")
    if name is None:
        fitting = (name for name, signature in host.unnamed_events.items() if fits(fields, signature))
        return next(fitting, "PreToolUse")
    if name.islower() and name not in host.events:
        return name.title().replace("_", "")
    return name


def _kind(sender: Sender, name: str, fields: JsonObject) -> EventKind:
    """Any host's name for an event counts, since hosts run each other's registrations."""
    for kind, signatures in sender.exceptions.items():
        if fits_any(fields, signatures):
            return kind
    for host in senders().values():
        if name in host.events:
            return host.events[name]
    return EventKind.OTHER


def _text(fields: JsonObject, key: str) -> str | None:
    value = fields.get(key)
    if isinstance(value, str) and value and "\0" not in value:
        return value
    return None


def _path(fields: JsonObject, key: str, cwd: str) -> str | None:
    path = _text(fields, key)
    if path is None:
        return None
    if path.startswith("~/"):
        path = os.path.expanduser(path)
    return os.path.join(cwd, path)


def _project_dir(host: Sender, fields: JsonObject, env: Mapping[str, str]) -> str | None:
    named = _text(fields, "workspace_root") or env.get(host.project_variable or "") or env.get(PROJECT_VARIABLE)
    named = named or _first_root(fields)
    if named and os.path.isabs(named):
        return os.path.normpath(named)
    return None


def _first_root(fields: JsonObject) -> str | None:
    roots = fields.get("workspace_roots")
    if isinstance(roots, list) and roots:
        return _text({"root": roots[0]}, "root")
    return None


def _working_folder(workspace: str | None, cwd: str | None, call: ToolCall) -> str:
    """A host can give the call's own folder as the payload's too."""
    folder = None
    if isinstance(call.arguments, ShellArguments | PatchArguments) and call.arguments.folder != cwd:
        folder = call.arguments.folder
    try:
        return os.path.abspath(os.path.join(workspace or ".", cwd or ".", folder or "."))
    except FileNotFoundError:  # The hook's own folder was deleted.
        return "/"


def _instant(timestamp: object) -> str:
    """Milliseconds within the minute, from milliseconds since the epoch or from an ISO time."""
    if isinstance(timestamp, int):
        return f"{timestamp % 60_000:05}"
    return str(timestamp)[17:23].replace(".", "")


def _essence(call: ToolCall, name: str) -> object:
    """What a call does, since a host may give one tool different names under different registrations."""
    if call.action is Action.READ:
        return [call.action, msgspec.to_builtins(call.reading)]
    if call.arguments is None:
        return name
    if isinstance(call.arguments, McpArguments):
        return [name, call.arguments.input, msgspec.to_builtins(call.reading)]
    if isinstance(call.arguments, PatchArguments):
        return [call.action, call.arguments.patch.strip()]
    return [call.action, msgspec.to_builtins(call.arguments)]
