"""Observations that another program hands in: a unified diff, or JSON."""

import os
import time
from typing import Any

from covenant.agent.calls import CallObservation
from covenant.agent.disk_tree import effects_of
from covenant.agent.work_trees import WorkTrees
from covenant.check.request import CheckRequest, Domain
from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.observation import UNKNOWN, History, Observation
from covenant.core.text import MAX_TEXT_BYTES, decode
from covenant.core.verdict import Stage
from covenant.git.patches import DiffObservation
from covenant.git.project import Project
from covenant.judge.protection import Protection
from covenant.policy.model import Policy

_KINDS: dict[type, str] = {dict: "an object", list: "an array", str: "a string"}
_PATH_ARGUMENTS = ("file_path", "path", "notebook_path")


def observe_input(project: Project, request: CheckRequest, policy: Policy) -> Observation:
    if len(request.stdin) > MAX_TEXT_BYTES:
        raise Failure("too-large", "standard input is above the limit of 64 MiB")
    if request.domain == Domain.DIFF:
        return DiffObservation(project, request.stdin)
    text = decode(request.stdin)
    if text is not None and not text.strip():
        raise Failure("bad-input", "standard input is empty; pipe in an observation as JSON, or add --staged")
    try:
        given = _Given(jsontext.loads(text or "\0"), "the input")
    except ValueError as error:
        raise Failure("bad-input", f"standard input is not JSON: {error}; for a diff add --diff") from None
    return _observe(project, given, policy, request)


class _Given:
    """An object of the input, whose members are checked as they are read."""

    def __init__(self, value: Any, where: str) -> None:
        if not isinstance(value, dict):
            raise Failure("bad-input", f"{where} must be an object")
        self.value, self._where = value, where

    def get(self, key: str, kind: type, default: Any = ...) -> Any:
        if key not in self.value and default is not ...:
            return default
        if not isinstance(self.value.get(key), kind):
            raise Failure("bad-input", f"`{key}` of {self._where} must be {_KINDS[kind]}")
        return self.value[key]

    def member(self, key: str) -> "_Given | None":
        return _Given(self.value[key], f"`{key}`") if key in self.value else None

    def members(self, key: str) -> list["_Given"]:
        return [_Given(each, f"`{key}[{number}]`") for number, each in enumerate(self.get(key, list))]


def _observe(project: Project, given: _Given, policy: Policy, request: CheckRequest) -> Observation:
    work_trees = WorkTrees(project)
    protection = Protection(project.rulebook([policy], Stage.BEFORE), project.root)
    observation = CallObservation(work_trees, protection, project.root)
    calls, tools, session, actor = given.members("toolCalls"), *map(given.member, ("tools", "session", "actor"))
    for key in ("subagentSpawns", "userMessages"):
        given.members(key)
    for call in calls:
        _add_call(observation, call, tools)
    observation.actor = actor.value if actor else None
    if session:
        observation.history = _history(session, request.unattended)
        channels = session.member("channels")
        sidecar = channels.get("sidecar", str, None) if channels else None
        observation.read_sidecar = lambda: sidecar
    transcript = session.get("evidencePath", str, None) if session else None
    observation.always_protected = work_trees.always_protected(project.log_path(policy, request.log_path), transcript)
    return observation


def _add_call(observation: CallObservation, call: _Given, tools: _Given | None) -> None:
    name, args = call.get("name", str), call.member("args") or _Given({}, "`args`")
    cwd = os.path.join(observation.root, call.get("cwd", str, ""))
    if change := call.member("fileChange"):
        kind, path = change.get("kind", str), change.get("path", str)
        if kind not in ("create", "modify", "delete") or not path or "\0" in path:
            raise Failure("bad-input", "a `fileChange` needs a path, and the kind create, modify or delete")
        pre = None if kind == "create" else change.get("pre", str, UNKNOWN if kind == "delete" else ...)
        post = None if kind == "delete" else change.get("post", str)
        observation.add_edit(os.path.join(observation.root, path), pre, post, kind=kind)
    elif tools and name in tools.get("mutating", list):
        paths = [args.get(key, str) for key in _PATH_ARGUMENTS if key in args.value]
        if not paths:
            raise Failure("bad-input", f"the call to {name} changes files, but has no `fileChange` and names no path")
        for path in paths:
            observation.add_edit(os.path.join(cwd, path), UNKNOWN, UNKNOWN)
    if tools and name in tools.get("shell", list):
        keys = [key for key in tools.get("commandArgs", list) if isinstance(key, str) and key in args.value]
        if not keys:
            raise Failure("bad-input", f"the shell call to {name} has none of the arguments in `commandArgs`")
        for key in keys:
            observation.add_command(args.get(key, str), effects_of(args.get(key, str), os.path.normpath(cwd)))


def _history(session: _Given, unattended: bool) -> History:
    turns = [
        {"index": index, "text": turn.get("text", str)} | _dated(turn.value.get("timestampMs"))
        for index, turn in enumerate(session.members("userMessages"))
    ]
    calls = [
        {"index": index, "name": call.get("name", str), "args": call.get("args", dict, {})}
        | {"succeeded": call.value.get("succeeded") is True}
        for index, call in enumerate(session.members("toolCalls"))
    ]
    return History(time.time() * 1000, {"userMessages": [] if unattended else turns, "toolCalls": calls})


def _dated(moment: object) -> dict[str, Any]:
    return {"timestampMs": moment} if isinstance(moment, (int, float)) else {}
