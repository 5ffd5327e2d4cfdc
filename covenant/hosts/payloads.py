"""From the bytes on a hook's stdin to fields with one spelling."""

import re

from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.text import MAX_TEXT_BYTES
from covenant.hosts.model import EventKind, JsonObject, Sender

MAX_DEPTH = 200
_SALVAGED_BYTES = 1 << 16


def bad_payload(cause: str) -> Failure:
    return Failure("bad-payload", f"the hook's payload {cause}")


def parse(raw: bytes) -> JsonObject:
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
    if raw.count(b"{") + raw.count(b"[") > MAX_DEPTH and _is_too_deep(payload):
        raise bad_payload(f"is nested past {MAX_DEPTH} levels")
    return payload


def _is_too_deep(payload: JsonObject) -> bool:
    level: list[JsonObject | list[object]] = [payload]
    for _ in range(MAX_DEPTH):
        members: list[object] = []
        for holder in level:
            members += holder.values() if isinstance(holder, dict) else holder
        level = [member for member in members if isinstance(member, dict | list)]
    return bool(level)


def salvage(raw: bytes, hosts: list[Sender]) -> JsonObject:
    """What names the event, from a payload that does not parse. Hosts send it ahead of a tool's own arguments."""
    head = raw[:_SALVAGED_BYTES].decode(errors="replace").partition('"tool')[0]
    keys = {"hook_event_name"}
    for host in hosts:
        keys.update(spelling for spelling, name in host.spellings.items() if name == "hook_event_name")
        for event, signature in host.unnamed_events.items():
            if host.events[event] is EventKind.STOP:  # Taken for a call, it would be refused and hold the turn.
                keys.update(signature)
    found: JsonObject = {}
    for key in keys:
        if field := re.search(rf'"{re.escape(key)}"\s*:\s*"([^"]*)"', head):
            found[key] = field[1]
    return found


def respell(payload: JsonObject, host: Sender) -> JsonObject:
    """The fields under Claude Code's names, beside the host's own."""
    respelt = {host.spellings[key]: value for key, value in payload.items() if key in host.spellings}
    return respelt | payload
