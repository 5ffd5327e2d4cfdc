"""Finding our own hooks among those of a host's settings."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.hosts.catalog import Json

# The delegator gives up after this long, and the host has to wait for its answer.
DELEGATOR_SECONDS = 25

_OURS = re.compile(r"covenant-pretooluse(?![.\w-])|\b(pdks|polydeukes) hook\b")


class RegisteredHook:
    """One handler, and the group that holds its matcher. In a flat layout they are the same object."""

    def __init__(self, host: Json, group: Json, handler: Json) -> None:
        self.host, self.group, self.handler = host, group, handler

    @property
    def command(self) -> str:
        return str(self.handler.get(command_key(self.host), ""))

    def matches(self, tool: str) -> bool:
        matcher = self.group.get("matcher") or "*"
        try:
            if re.fullmatch(r"[\w|, ]+", matcher):
                return tool in re.split(r"[|, ]+", matcher)
            return matcher == "*" or bool(re.search(matcher, tool))
        except (re.error, TypeError):
            return False

    def weakness(self) -> str | None:
        """Why the host would let a call through without waiting for the verdict."""
        unit = self.host["registration"]["timeout"]
        timeout = self.handler.get(unit["key"])
        if isinstance(timeout, (int, float)) and timeout <= DELEGATOR_SECONDS * unit["per_second"]:
            return f"its {unit['key']} of {timeout} ends before the hook's own deadline"
        return next((f"it has `{key}` set" for key in ("async", "asyncRewake", "if") if self.handler.get(key)), None)


def command_key(host: Json) -> str:
    return str(host["registration"].get("command_key", "command"))


def before_event(host: Json) -> str:
    return str(next(name for name, kind in host["events"].items() if kind == "before"))


def our_hooks(host: Json, document: Json, event: str) -> list[RegisteredHook]:
    events = document.get("hooks")
    groups = _objects(events.get(event) if isinstance(events, dict) else None)
    hooks = [
        RegisteredHook(host, group, handler) for group in groups for handler in _objects(group.get("hooks", [group]))
    ]
    return [hook for hook in hooks if _OURS.search(hook.command)]


def gap(host: Json, document: Json) -> str | None:
    """Why these settings would let a writing call go unjudged."""
    event = before_event(host)
    hooks = our_hooks(host, document, event)
    if not hooks:
        return f"does not register the pdks hook for {event}"
    sound = [hook for hook in hooks if not hook.weakness()]
    if not sound:
        return f"registers a {event} hook that cannot block: {hooks[0].weakness()}"
    missed = [tool for tool in host["tools"] if not any(hook.matches(tool) for hook in sound)]
    return f"has a {event} matcher that leaves out {', '.join(missed)}" if missed else None


def _objects(value: object) -> list[Json]:
    return [member for member in value if isinstance(member, dict)] if isinstance(value, list) else []
