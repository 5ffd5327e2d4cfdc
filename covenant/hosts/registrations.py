"""Finding our own hooks among those of a host's settings."""

import re

import msgspec

from covenant.hosts.model import Host, JsonObject

# The delegator gives up after this long, and the host has to wait for its answer.
DELEGATOR_SECONDS = 25

_OURS = re.compile(r"covenant-pretooluse(?![.\w-])|\b(pdks|polydeukes) hook\b")


class RegisteredHook(msgspec.Struct, frozen=True):
    """One handler, and the group that holds its matcher. In a flat layout they are the same object."""

    host: Host
    group: JsonObject
    handler: JsonObject

    @property
    def command(self) -> str:
        return str(self.handler.get(self.host.registration.command_key, ""))

    @property
    def is_alone(self) -> bool:
        """Whether no hook of the user's shares its matcher."""
        return self.group.get("hooks", [self.handler]) == [self.handler]

    @property
    def reaches_every_tool(self) -> bool:
        return self.matches("a tool that no matcher names")

    def matches(self, tool: str) -> bool:
        matcher = self.group.get("matcher") or "*"
        if not isinstance(matcher, str):
            return False
        if re.fullmatch(r"[\w|, ]+", matcher):
            return tool in re.split(r"[|, ]+", matcher)
        try:
            return matcher == "*" or bool(re.search(matcher, tool))
        except re.error:
            return False

    def weakness(self) -> str | None:
        """Why the host would let a call through without waiting for the verdict."""
        unit = self.host.registration.timeout
        timeout = self.handler.get(unit.key)
        if isinstance(timeout, int | float) and timeout <= DELEGATOR_SECONDS * unit.per_second:
            return f"its {unit.key} of {timeout} ends before the hook's own deadline"
        for key in ("async", "asyncRewake", "if"):
            if self.handler.get(key):
                return f"it has `{key}` set"
        return None


def our_hooks(host: Host, document: JsonObject, event: str) -> list[RegisteredHook]:
    events = document.get("hooks")
    if not isinstance(events, dict):
        return []
    hooks = []
    for group in _objects(events.get(event)):
        hooks += [RegisteredHook(host, group, handler) for handler in _objects(group.get("hooks", [group]))]
    return [hook for hook in hooks if _OURS.search(hook.command)]


def gap(host: Host, document: JsonObject) -> str | None:
    """Why these settings would let a writing call go unjudged."""
    event = host.before_event
    hooks = our_hooks(host, document, event)
    if not hooks:
        return f"does not register the pdks hook for {event}"
    sound = [hook for hook in hooks if not hook.weakness()]
    if not sound:
        return f"registers a {event} hook that cannot block: {hooks[0].weakness()}"
    missed = [tool for tool in host.writing_tools if not any(hook.matches(tool) for hook in sound)]
    if missed:
        return f"has a {event} matcher that leaves out {', '.join(missed)}"
    return None


def _objects(value: object) -> list[JsonObject]:
    if not isinstance(value, list):
        return []
    return [member for member in value if isinstance(member, dict)]
