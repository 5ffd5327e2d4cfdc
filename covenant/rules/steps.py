"""The table of steps, and running a list of them."""

from __future__ import annotations

from covenant.core import watchdog
from covenant.rules import text_steps, value_steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from covenant.rules.items import Item, Step

STEPS: dict[str, Callable[[list[Item], Step], Iterable[Item]]] = {
    "lines": text_steps.lines,
    "matches": text_steps.matches,
    "keyByPattern": text_steps.key_by_pattern,
    "allMatches": text_steps.all_matches,
    "userTexts": text_steps.user_texts,
    "json": value_steps.parse_json,
    "select": value_steps.select,
    "field": value_steps.field,
    "items": value_steps.elements,
    "keyBy": value_steps.key_by,
    "filter": value_steps.keep_where,
    "afterLast": value_steps.after_last,
    "flattenKeys": value_steps.flatten_keys,
    "sort": value_steps.sort,
    "first": lambda items, step: items[:1],
    "drop": lambda items, step: items[int(step["n"]) :],
    "toolUses": value_steps.tool_uses,
    "ageMs": value_steps.age_ms,
    "agentType": value_steps.agent_type,
    # Only short rules compile to these.
    "occurrences": text_steps.occurrences,
    "commandsRun": text_steps.commands_run,
    "pathsIn": value_steps.paths_in,
}


def run_steps(items: list[Item], steps: list[Step]) -> list[Item]:
    for step in steps:
        watchdog.tick()
        items = list(STEPS[step["op"]](items, step))
    return items
