"""Sources: what a pipeline can open with, read from one world."""

from __future__ import annotations

from covenant.core.errors import Failure
from covenant.core.observation import BINARY, UNKNOWN, NoText
from covenant.rules.items import Item, Place, Skip, Unjudgeable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from covenant.core.observation import Change, Observation, Side
    from covenant.rules.items import Step


class World:
    """One changed file, or the shell call if `change` is None."""

    __slots__ = ("change", "observation", "subject")

    def __init__(self, observation: Observation, change: Change | None) -> None:
        self.observation = observation
        self.change = change
        self.subject = change.path if change else "-"


def read_source(world: World, step: Step) -> list[Item]:
    """The source's items. Where it is absent, the step's `supply` decides."""
    items = SOURCES[step["kind"]](world, step)
    if items is not None:
        return items
    if step["supply"] == "pass":
        raise Skip("supply-pass")
    if step["supply"] == "empty":
        return []
    what = f"the file {step['path']}" if "path" in step else f"the source '{step['name']}'"
    raise Unjudgeable("source-missing", f"cannot be judged: {what} is absent here, and `supply` does not allow that")


def _one(value: Any, place: Place | None = None) -> list[Item] | None:
    return None if value is None else [Item("0", value, place)]


def _side(world: World, step: Step) -> list[Item] | None:
    if world.change is None:
        return None
    pre, post = world.change.sides()
    removed = step["side"] == "pre"
    text = pre if removed else post
    if step["kind"] == "state" and (pre is None or post is None):
        return None
    if text is BINARY and isinstance(post, str) and step["supply"] == "empty":
        return []
    if isinstance(text, NoText):
        raise Skip
    return _one(text, Place(world.subject, removed, content=text))


def _differing(world: World, step: Step) -> list[Item]:
    """The runs of lines that only one side has, or with `whole` all of that side."""
    runs = world.change.runs() if world.change else ([], [])
    if runs is None:
        raise Skip
    removed = step["side"] == "pre"
    if step.get("whole") and world.change:
        side = world.change.sides()[0 if removed else 1]
        return [Item("0", side, Place(world.subject, removed))] if isinstance(side, str) else []
    return [Item("0", text, Place(world.subject, removed, first)) for first, text in runs[0 if removed else 1]]


def _changes(world: World, step: Step) -> list[Item] | None:
    if world.observation.changed_paths is None:
        raise Skip
    return _one(world.observation.changed_paths)


def _command(world: World, step: Step) -> list[Item] | None:
    command = None if world.change else world.observation.command
    if command and "<<" in command and not step.get("verbatim"):
        from covenant.shell.runs import without_heredoc_data

        command = without_heredoc_data(command)
    return _one(command)


def _file(world: World, step: Step) -> list[Item] | None:
    path, memo = step["path"], world.observation.memo
    if ("file", path) not in memo:
        memo["file", path] = world.observation.read(path)
    text: Side = memo["file", path]
    if text is UNKNOWN:
        raise Skip
    return None if text is BINARY else _one(text, Place(path, False, content=text))


def _transcript(world: World, step: Step) -> list[Item] | None:
    from covenant.rules.history import read_history

    history = world.observation.history
    return None if history is None else read_history(history, step)


def _existing(world: World, step: Step) -> list[Item]:
    """What happens to the file, unless it is new, or new to the branch that is named."""
    change = world.change
    if change is None or change.kind == "create" or world.observation.made_this_turn(change.path):
        return []
    try:
        if "branch" in step and not world.observation.in_branch(step["branch"], change.path):
            return []
    except Failure as failure:
        raise Unjudgeable(failure.code, failure.message) from None
    return [Item("0", "deleted or moved" if change.kind == "delete" else "changed")]


def _missing_keys(world: World, step: Step) -> list[Item]:
    from covenant.rules.same_keys import missing_keys

    if world.observation.changed_paths is None:
        raise Skip  # The files are edited one call at a time, so they differ in between.
    memo, name = world.observation.memo, ("keys", id(step))
    if name in memo:
        return list(memo[name])  # One is enough to break the rule again, and the rest have been reported.
    missing = missing_keys(world.observation, step["scope"])
    memo[name] = missing[:1]
    return missing


def _untested(world: World, step: Step) -> list[Item]:
    reasons = world.observation.untested(step["language"], step["command"], step["scope"])
    if reasons is None:
        raise Skip
    return [Item("0", reason) for reason in reasons]


SOURCES: dict[str, Callable[[World, Step], list[Item] | None]] = {
    "path": lambda world, step: _one(world.change and world.change.path),
    "side": _side,
    "state": _side,
    "changes": _changes,
    "command": _command,
    "actor": lambda world, step: _one(world.observation.actor),
    "file": _file,
    "transcript": _transcript,
    "sidecar": lambda world, step: _one(world.observation.sidecar()),
    # Only the compiler writes these.
    "differing": _differing,
    "existing": _existing,
    "missingKeys": _missing_keys,
    "untested": _untested,
}
