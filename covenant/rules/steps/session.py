"""Steps over an agent's session: its calls, its human's turns and its subagents."""

from collections.abc import Iterator

from msgspec import field

from covenant.core import watchdog
from covenant.core.patterns import pattern
from covenant.polydeukes.values import is_number, string_form
from covenant.rules.items import Item
from covenant.rules.steps.base import Step
from covenant.rules.steps.text import PatternStep
from covenant.rules.steps.values import JsonObject, objects, spread


def _records(session: JsonObject, kind: str) -> Iterator[tuple[int, JsonObject]]:
    """The objects in one list of a transcript, which may as well be any JSON, each with its position."""
    listed = session.get(kind)
    if isinstance(listed, list):
        for position, record in enumerate(listed):
            if isinstance(record, dict):
                yield position, record


class ToolUsesStep(Step, frozen=True, tag="toolUses"):
    names: tuple[str, ...] | None = None
    subagent_type: str | None = None

    def run(self, items: list[Item]) -> Iterator[Item]:
        for _, session in objects(items):
            for position, record in _records(session, "toolCalls"):
                call = {"index": position, "name": None, "args": {}, **record}
                if self._wants(call):
                    yield Item(str(call["index"]), call)

    def _wants(self, call: JsonObject) -> bool:
        if self.names is not None and call["name"] not in self.names:
            return False
        if self.subagent_type is None:
            return True
        arguments = call["args"]
        return isinstance(arguments, dict) and arguments.get("subagent_type") == self.subagent_type


class UserTextsStep(PatternStep, frozen=True, tag="userTexts"):
    def run(self, items: list[Item]) -> Iterator[Item]:
        regex = self.compiled()
        for _, session in objects(items):
            for position, record in _records(session, "userMessages"):
                if regex.test(string_form(record.get("text"))):
                    turn = {"index": position, **record, "observedAtMs": session.get("observedAtMs")}
                    yield Item(str(turn["index"]), turn)


class AgeMsStep(Step, frozen=True, tag="ageMs"):
    def run(self, items: list[Item]) -> Iterator[Item]:
        for item, turn in objects(items):
            then = turn.get("timestampMs")
            now = turn.get("observedAtMs")
            if is_number(then) and is_number(now) and then <= now:
                yield Item(item.key, {**turn, "ageMs": now - then}, item.place)


class AgentTypeStep(Step, frozen=True, tag="agentType"):
    wanted: str = field(name="is")

    def run(self, items: list[Item]) -> Iterator[Item]:
        for item in items:
            records = item.value if isinstance(item.value, list) else [item.value]
            for spawn, members in objects(spread(records, item.place)):
                if members.get("agentType") == self.wanted:
                    yield spawn


class CommandsRunStep(Step, frozen=True, tag="commandsRun"):
    """Each command that a command line would run."""

    per_item = True

    unless: str | None = None

    def run(self, items: list[Item]) -> Iterator[Item]:
        from covenant.shell.runs import commands_run  # It loads the model of every program.

        is_excused = pattern(self.unless).test if self.unless else None
        for item in items:
            watchdog.tick()
            for command in commands_run(string_form(item.value), is_excused):
                yield Item(item.key, command)
