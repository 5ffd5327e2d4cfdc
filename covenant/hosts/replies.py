"""Answering a host in a form that it honours and that its model hears.

No reply ever says `allow`, which would skip the user's own permission prompt.
"""

from __future__ import annotations

from covenant.core import jsontext
from covenant.core.text import well_formed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.hosts.catalog import Json
    from covenant.hosts.events import HookEvent

# At the end of a turn, context would start another round.
_TAKES_CONTEXT = ("before", "after", "start")
_CAN_REFUSE = ("before", "after", "stop", "settings")


class Reply:
    __slots__ = ("exit_code", "stderr", "stdout")

    def __init__(self, exit_code: int, stdout: str = "", stderr: str = "") -> None:
        self.exit_code, self.stdout, self.stderr = exit_code, stdout, stderr


def reply(event: HookEvent, *, refusal: str = "", advice: str = "", notice: str = "") -> Reply:
    """`refusal` and `advice` are for the model, `notice` for the human, who also gets what an event cannot carry."""
    if refusal and event.kind in _CAN_REFUSE and not event.stop_repeated:
        reason = _join(refusal, advice)
        return Reply(2, _document(_refusal(event, reason), notice), reason + "\n")
    if event.kind in _TAKES_CONTEXT:
        return Reply(0, _document(_context(event, _join(advice)), refusal, notice))
    return Reply(0, _document({}, refusal, advice, notice))


def denial(reason: str) -> Json:
    """With exit 2 and the reason on stderr, this stops a call on every host. Each reads a different pair of keys."""
    return {"decision": "deny", "reason": reason, "permissionDecision": "deny", "permissionDecisionReason": reason}


def _refusal(event: HookEvent, reason: str) -> Json:
    if event.kind != "before":
        return {"decision": "block", "reason": reason}
    if "nested-denial" in event.traits:  # Given any other form, the host quotes the whole hook command to its model.
        return _nested(event, {"permissionDecision": "deny", "permissionDecisionReason": reason})
    return denial(reason)


def _context(event: HookEvent, advice: str) -> Json:
    if not advice:
        return {}
    context = {"additionalContext": advice}
    return _nested(event, context) | (context if "flat-context" in event.traits else {})


def _nested(event: HookEvent, fields: Json) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}


def _document(fields: Json, *notices: str) -> str:
    if notice := _join(*notices):
        fields = {**fields, "systemMessage": notice}
    return jsontext.dumps(fields) + "\n" if fields else ""


def _join(*texts: str) -> str:
    """A lone surrogate would make a strict host discard the whole reply."""
    return well_formed("\n\n".join(dict.fromkeys(text.strip("\n") for text in texts if text)))
