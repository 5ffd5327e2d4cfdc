"""Who answered a host's permission prompt, according to the host's own record."""

import contextlib
import json
import mmap
from collections.abc import Iterator
from enum import Enum, auto

from covenant.hosts.catalog import hosts
from covenant.hosts.model import JsonObject, Trait


class Answer(Enum):
    PENDING = auto()  # The record does not say, or not yet.
    HUMAN_YES = auto()
    OTHER_YES = auto()  # Another hook or a setting let the call run.
    NO = auto()


def answer_to(host: str, record: str | None, call_id: str) -> Answer:
    if record is None or Trait.HISTORY not in hosts()[host].traits:
        return Answer.PENDING
    for entry in _entries_naming(record, call_id):
        if entry.get("type") == "user" and _is_result_of(entry, call_id):
            return _in_transcript(entry)
    return Answer.PENDING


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
