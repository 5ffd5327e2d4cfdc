"""Reading a session's history so that a long one costs no more than a short one.

The compiler moves into the source step those leading steps that can run on a batch of records at a time: `each`,
which look at one item alone, and `fold`, which gives the same answer on its own output followed by more items.
"""

from __future__ import annotations

from covenant.core import jsontext
from covenant.core.values import UNDEFINED
from covenant.rules.items import Item
from covenant.rules.steps import run_steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.core.observation import History, Record
    from covenant.rules.items import Step


def read_history(history: History, step: Step) -> list[Item]:
    if "each" not in step:
        whole = {kind: history.fold(kind, "all", list.__add__) for kind in ("userMessages", "toolCalls")}
        return [Item("0", {"observedAtMs": history.now_ms, **whole})]
    kind, each, fold = step["records"], step["each"], step["fold"]

    def reduce(kept: list[Any], records: list[Record]) -> list[Any]:
        if kept and fold == [{"op": "first"}]:
            return kept
        items = run_steps([*map(_item, kept), *run_steps([Item("0", {kind: records})], each)], fold)
        return [[item.key] if item.value is UNDEFINED else [item.key, item.value] for item in items]

    items = list(map(_item, history.fold(kind, jsontext.dumps([each, fold]), reduce)))
    if kind == "userMessages":
        for item in items:
            item.value["observedAtMs"] = history.now_ms
    return items


def _item(stored: list[Any]) -> Item:
    return Item(stored[0], stored[1] if len(stored) > 1 else UNDEFINED)
