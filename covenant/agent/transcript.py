"""Claude Code's transcript, read from where the last hook call left off."""

import json
import os
import time
from datetime import datetime
from typing import Any, BinaryIO

from msgspec import Struct

from covenant.core import files, watchdog
from covenant.core.observation import History, Record, Reducer

_BATCH = 256
# A call with no result after this many later ones never gets one.
_PATIENCE_CALLS = 64
_CHECKPOINT_BYTES = 32 << 10
_KEPT_CHECKPOINTS = 256
_SEAM_BYTES = 256
_TAIL_BYTES = 4 << 20
# The client writes the current call 60 to 80 ms after the hook starts, and a sibling's result some 25 ms later.
_LAG_SECONDS, _SIBLING_SECONDS, _POLL_SECONDS = 0.5, 0.03, 0.01


class Transcript(History):
    """Human turns come from the session's file. A subagent's calls come from its own."""

    def __init__(self, path: str, agent_id: str | None, checkpoints: str) -> None:
        super().__init__(time.time() * 1000, {})
        self._path, self._agent_id, self._checkpoints = path, agent_id, checkpoints

    def calls_file(self) -> str:
        if not self._agent_id:
            return self._path
        if any(part in self._agent_id for part in ("/", "\\", "..", "\0")):
            return ""
        folder, name = subagents_folder(self._path), f"agent-{self._agent_id}.jsonl"
        runs = (f"{folder}/workflows/{run}/{name}" for run in files.names_in(f"{folder}/workflows"))
        return next(filter(os.path.exists, runs), f"{folder}/{name}")

    def fold(self, kind: str, name: str, reduce: Reducer) -> list[Any]:
        path = self.calls_file() if kind == "toolCalls" else self._path
        try:
            if not os.path.isfile(path):
                return []
            with open(path, "rb") as file:
                scanner = _Calls() if kind == "toolCalls" else _Turns()
                return _scan(file, scanner, reduce, f"{self._checkpoints}/{files.digest(f'{path} {kind} {name}')}")
        except OSError:
            return []

    def catch_up(self, call_id: str) -> None:
        """Wait briefly until the current call is in the file, and with it all that came before."""
        end = time.monotonic() + _LAG_SECONDS
        while time.monotonic() < end and not _latest_lines_with(self.calls_file(), call_id):
            time.sleep(_POLL_SECONDS)
        time.sleep(_SIBLING_SECONDS)
        self.now_ms = time.time() * 1000

    def sidecar(self) -> str | None:
        folder = subagents_folder(self._path)
        if not os.path.isdir(folder):
            return None
        names = [name for name in files.names_in(folder) if name.startswith("agent-") and name.endswith(".meta.json")]
        records = [_spawn_record(f"{folder}/{name}") for name in names]
        return json.dumps(list(filter(None, records)), separators=(",", ":"))


def subagents_folder(transcript: str) -> str:
    return f"{transcript.removesuffix('.jsonl')}/subagents"


def _spawn_record(path: str) -> Record | None:
    try:
        return _parse(files.read_bytes(path) or b"")
    except OSError:
        return None


def _latest_lines_with(path: str, call_id: str) -> list[bytes]:
    try:
        with open(path, "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
            wanted = f'"{call_id}"'.encode(errors="replace")
            return [line for line in file if wanted in line]
    except OSError:
        return []


def was_denied(path: str, call_id: str) -> bool:
    for record in map(_parse, _latest_lines_with(path, call_id)):
        results = _blocks(_mapping(record.get("message")).get("content"), "tool_result")
        if "toolDenialKind" in record and any(result.get("tool_use_id") == call_id for result in results):
            return True
    return False


def _parse(line: bytes) -> Record:
    try:
        return _mapping(json.loads(line.decode(errors="replace")))
    except (ValueError, RecursionError):
        return {}


def _mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def _blocks(content: object, kind: str) -> list[Record]:
    return [block for block in content if _mapping(block).get("type") == kind] if isinstance(content, list) else []


class _Turns:
    def __init__(self) -> None:
        self.count = 0
        self.records: list[Record] = []

    def settled(self) -> bool:
        """Whether no later line can change a record that has been read."""
        return True

    def add(self, record: Record) -> None:
        self.records.append({"index": self.count, **record})
        self.count += 1

    def read(self, line: bytes) -> None:
        record = _parse(line) if b'"human"' in line else {}
        queued = _mapping(record.get("attachment"))
        if record.get("type") == "user":
            holder, content = record, _mapping(record.get("message")).get("content")
        elif record.get("type") == "attachment" and queued.get("type") == "queued_command":
            holder, content = queued, queued.get("prompt")
        else:
            return
        texts = [content] if isinstance(content, str) else [str(each.get("text")) for each in _blocks(content, "text")]
        if texts and _mapping(holder.get("origin")).get("kind") == "human":
            self.add({"text": "\n".join(texts), **_dated(holder.get("timestamp") or record.get("timestamp"))})


def _dated(stamp: Any) -> Record:
    try:
        return {"timestampMs": round(datetime.fromisoformat(stamp).timestamp() * 1000)}
    except (TypeError, ValueError, OverflowError):
        return {}


class _Calls(_Turns):
    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[str, Record] = {}

    def settled(self) -> bool:
        return not self._waiting

    def read(self, line: bytes) -> None:
        record = _parse(line) if b'"tool_use"' in line or b'"tool_result"' in line else {}
        content = _mapping(record.get("message")).get("content")
        for use in _blocks(content, "tool_use") if record.get("type") == "assistant" else ():
            self.add({"name": use.get("name"), "args": _mapping(use.get("input")), "succeeded": False})
            if isinstance(record.get("cwd"), str):
                self.records[-1]["cwd"] = record["cwd"]
            recent = {key: call for key, call in self._waiting.items() if self.count - call["index"] < _PATIENCE_CALLS}
            self._waiting = recent | {str(use.get("id")): self.records[-1]}
        for result in _blocks(content, "tool_result") if record.get("type") == "user" else ():
            call = self._waiting.pop(str(result.get("tool_use_id")), None)
            if call:
                call["succeeded"] = result.get("is_error") is not True


class _Checkpoint(Struct):
    offset: int = 0
    seam: str = ""
    count: int = 0
    kept: list[Any] = []  # What a rule's reducer has made of the records so far.


def _seam(file: BinaryIO, offset: int) -> str:
    """Recognises the file up to an offset. A transcript is only appended to, so this need not read it all."""
    start = max(offset - _SEAM_BYTES, 0)
    return f"{os.fstat(file.fileno()).st_ino} {files.digest(os.pread(file.fileno(), offset - start, start))}"


def _scan(file: BinaryIO, scanner: _Turns, reduce: Reducer, checkpoint: str) -> list[Any]:
    saved = files.load_state(checkpoint, _Checkpoint)
    if saved is None or saved.seam != _seam(file, saved.offset):
        saved = _Checkpoint()
    kept, scanner.count = saved.kept, saved.count
    position = safe = file.seek(saved.offset)
    ready = 0  # How many of the scanner's records lie before `safe`.
    for line in file:
        scanner.read(line)
        position += len(line)
        if scanner.settled() and line.endswith(b"\n"):
            safe, ready = position, len(scanner.records)
            if ready >= _BATCH:
                kept, scanner.records, ready = reduce(kept, scanner.records), [], 0
                watchdog.tick()
    kept, rest = reduce(kept, scanner.records[:ready]), scanner.records[ready:]
    if safe - saved.offset >= _CHECKPOINT_BYTES:
        files.save_state(checkpoint, _Checkpoint(safe, _seam(file, safe), scanner.count - len(rest), kept))
        files.prune(os.path.dirname(checkpoint), _KEPT_CHECKPOINTS)
    return reduce(kept, rest)
