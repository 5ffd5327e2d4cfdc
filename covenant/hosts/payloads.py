"""From the bytes on a hook's stdin to fields with one spelling."""

from __future__ import annotations

from covenant.core import jsontext
from covenant.core.text import MAX_TEXT_BYTES
from covenant.hosts.catalog import bad_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.hosts.catalog import Json

MAX_DEPTH = 200

_SPELLINGS = {
    "hookEventName": "hook_event_name",
    "sessionId": "session_id",
    "transcriptPath": "transcript_path",
    "toolName": "tool_name",
    "toolInput": "tool_input",
    "toolArgs": "tool_input",
    "toolUseId": "tool_use_id",
    "toolInputTruncated": "tool_input_truncated",
    "subagentType": "agent_type",
    "stopHookActive": "stop_hook_active",
    "backgroundTasks": "background_tasks",
}


def parse(raw: bytes) -> Json:
    if len(raw) > MAX_TEXT_BYTES:
        raise bad_payload("is above 64 MiB")
    if not raw or raw.isspace():
        raise bad_payload("is empty")
    try:
        payload = jsontext.loads(raw.decode().removeprefix("\ufeff"))
    except ValueError as error:
        raise bad_payload(f"is malformed or cut short: {error}") from None
    if not isinstance(payload, dict):
        raise bad_payload("is not a JSON object")
    if raw.count(b"{") + raw.count(b"[") > MAX_DEPTH and _too_deep(payload):
        raise bad_payload(f"is nested past {MAX_DEPTH} levels")
    return payload


def _too_deep(payload: Json) -> bool:
    level: list[Json | list[object]] = [payload]
    for _ in range(MAX_DEPTH):
        members = (member for value in level for member in (value.values() if isinstance(value, dict) else value))
        level = [member for member in members if isinstance(member, (dict, list))]
    return bool(level)


def salvage(raw: bytes) -> Json:
    """The event's name from a payload that does not parse. Hosts send it ahead of a tool's own arguments."""
    head = raw[: 1 << 16].decode(errors="replace").partition('"tool')[0]
    found = {}
    for key in ("hook_event_name", "hookEventName", "stopReason"):
        gap, _, rest = head.partition(f'"{key}"')[2].partition('"')
        value, closed, _ = rest.partition('"')
        if gap.strip() == ":" and closed:
            found[key] = value
    return found


def respell(payload: Json) -> Json:
    """The fields under Claude Code's names."""
    return {_SPELLINGS[key]: value for key, value in payload.items() if key in _SPELLINGS} | payload
