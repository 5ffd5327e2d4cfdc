"""Who answered a host's permission prompt, according to the host's own record."""

import contextlib
import json
import mmap
import os
from collections.abc import Iterator
from enum import Enum, auto

import msgspec

from covenant.core.errors import Failure
from covenant.core.files import digest
from covenant.hosts.calls import ToolCall, recognise
from covenant.hosts.catalog import senders
from covenant.hosts.events import HookEvent
from covenant.hosts.model import JsonObject, Sender, Trait


class Answer(Enum):
    PENDING = auto()  # The record does not say, or not yet.
    HUMAN_YES = auto()
    OTHER_YES = auto()  # Another hook or a setting let the call run.
    NO = auto()


class Question(msgspec.Struct, frozen=True, omit_defaults=True):
    """A call that the host has put to its user."""

    call_id: str
    host: str
    record: str | None  # The file in which the host writes down the answer.
    # A hook is not told the id that an event log has for its call. That is the next one there that does the same.
    mark: str = ""
    offset: int = 0


class _Request(msgspec.Struct, rename="camel"):
    tool_name: str = ""
    tool_args: object = None
    hook_message: str = ""


class _Outcome(msgspec.Struct):
    kind: str = ""


class _Permission(msgspec.Struct, rename="camel"):
    request_id: str
    permission_request: _Request | None = None
    result: _Outcome | None = None
    decision_source: str = ""


class _PermissionEntry(msgspec.Struct):
    type: str
    data: _Permission


def question_about(event: HookEvent, transcript: str | None) -> Question:
    """`transcript` is the file with the calls of the agent that makes this one, for a host that has such files."""
    log = event.record_path
    if not (event.sender.event_log and log):
        return Question(event.call_id, event.host, transcript)
    size = os.path.getsize(log) if os.path.isfile(log) else 0
    return Question(event.call_id, event.host, log, _mark(event.call), size)


def answer_to(question: Question) -> Answer:
    sender = senders()[question.host]
    if question.record and sender.event_log:
        return _in_event_log(question, sender)
    if question.record is None or Trait.HISTORY not in sender.traits:
        return Answer.PENDING
    for entry in _entries_naming(question.record, question.call_id):
        if entry.get("type") == "user" and _is_result_of(entry, question.call_id):
            return _in_transcript(entry)
    return Answer.PENDING


def _in_event_log(question: Question, sender: Sender) -> Answer:
    """Each hook that asks gets a prompt of its own, and only the one that showed our finding counts."""
    request_id = None
    for entry in _permission_entries(question):
        data = entry.data
        if entry.type == "permission.requested" and request_id is None:
            if data.permission_request and _is_about(data.permission_request, question, sender):
                request_id = data.request_id
        elif entry.type == "permission.completed" and data.request_id == request_id:
            if not (data.result and data.result.kind.startswith("approved")):
                return Answer.NO
            return Answer.HUMAN_YES if data.decision_source == "human_response" else Answer.OTHER_YES
    return Answer.PENDING


def _is_about(request: _Request, question: Question, sender: Sender) -> bool:
    if "pdks" not in request.hook_message:
        return False
    try:
        _, call = recognise(request.tool_name, request.tool_args, [sender])
    except Failure:
        return False
    return _mark(call) == question.mark


def _mark(call: ToolCall) -> str:
    return digest(json.dumps(msgspec.to_builtins([call.arguments, call.reading]), sort_keys=True))


def _permission_entries(question: Question) -> Iterator[_PermissionEntry]:
    with contextlib.suppress(OSError), open(question.record or "", "rb") as file:
        file.seek(question.offset)
        for line in file:
            if b'"permission.' in line:
                with contextlib.suppress(ValueError):
                    yield msgspec.convert(json.loads(line), _PermissionEntry)


def _in_transcript(result: JsonObject) -> Answer:
    if "toolDenialKind" in result:
        return Answer.NO
    decision = result.get("permissionDecision")
    if not isinstance(decision, dict) or decision.get("decision") != "accept":
        return Answer.OTHER_YES
    return Answer.HUMAN_YES if str(decision.get("source")).startswith("user_") else Answer.OTHER_YES


def _is_result_of(entry: JsonObject, call_id: str) -> bool:
    message = entry.get("message")
    blocks = message.get("content") if isinstance(message, dict) else None
    if not isinstance(blocks, list):
        return False
    return any(isinstance(block, dict) and block.get("tool_use_id") == call_id for block in blocks)


def _entries_naming(path: str, call_id: str) -> Iterator[JsonObject]:
    """The latest first. The file can have hundreds of megabytes."""
    wanted = json.dumps(call_id).encode()
    with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
        text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        found = text.rfind(wanted)
        while found >= 0:
            start, end = text.rfind(b"\n", 0, found) + 1, text.find(b"\n", found)
            with contextlib.suppress(ValueError):
                entry = json.loads(text[start : end if end >= 0 else None])
                if isinstance(entry, dict):
                    yield entry
            found = text.rfind(wanted, 0, start)
