"""Answering a host in a form that it honours and that its model hears.

No reply ever says `allow`, which would skip the user's own permission prompt.
"""

import msgspec

from covenant.core import jsontext
from covenant.core.text import well_formed
from covenant.hosts.events import HookEvent
from covenant.hosts.model import EventKind, JsonObject, filled

# At the end of a turn, context would start another round.
_TAKES_CONTEXT = (EventKind.BEFORE, EventKind.AFTER, EventKind.START)
_CAN_REFUSE = (EventKind.BEFORE, EventKind.AFTER, EventKind.STOP, EventKind.SETTINGS)


class Reply(msgspec.Struct, frozen=True):
    exit_code: int
    stdout: str = ""
    stderr: str = ""


def reply(event: HookEvent, *, refusal: str = "", advice: str = "", notice: str = "") -> Reply:
    """`refusal` and `advice` are for the model, `notice` for the human, who also gets what an event cannot carry."""
    forms = event.sender.replies
    if refusal and event.kind in _CAN_REFUSE and not event.stop_repeated:
        reason = _join(refusal, advice)
        exit_code, form = forms.block_exit_code, forms.block
        if event.kind is EventKind.BEFORE:
            exit_code, form = 2, forms.denial
        elif event.kind is EventKind.STOP and forms.hold:
            form = forms.hold
        return Reply(exit_code, _document(event, (form, reason), (forms.notice, _join(notice))), reason + "\n")
    if event.kind in _TAKES_CONTEXT:
        return Reply(0, _document(event, (forms.context, _join(advice)), (forms.notice, _join(refusal, notice))))
    return Reply(0, _document(event, (forms.notice, _join(refusal, advice, notice))))


def ask(event: HookEvent, question: str) -> Reply:
    """The host puts the call to its user. Only for an event that `can_ask`."""
    assert event.sender.replies.ask is not None
    return Reply(0, _document(event, (event.sender.replies.ask, _join(question))))


def denial(reason: str) -> JsonObject:
    """With exit 2 and the reason on stderr, this stops a call on every host. Each reads a different pair of keys."""
    return {"decision": "deny", "reason": reason, "permissionDecision": "deny", "permissionDecisionReason": reason}


def _document(event: HookEvent, *parts: tuple[JsonObject, str]) -> str:
    """Each form that has a text, in one object."""
    forms = event.sender.replies
    fields: JsonObject = {}
    for form, text in parts:
        if text:
            fields |= filled(form, text=text[: forms.max_characters], event=event.name)
    if not fields:
        return forms.silence
    return jsontext.dumps(fields) + "\n"


def _join(*texts: str) -> str:
    """A lone surrogate would make a strict host discard the whole reply."""
    paragraphs = dict.fromkeys(text.strip("\n") for text in texts if text)
    return well_formed("\n\n".join(paragraphs))
