"""Reading a session's history so that a long one costs no more than a short one."""

from typing import Literal

import msgspec

from covenant.core import jsontext
from covenant.core.observation import History, Record
from covenant.polydeukes.values import UNDEFINED
from covenant.rules.items import Item
from covenant.rules.sources.base import Need, Source
from covenant.rules.steps import AnyStep, run_steps
from covenant.rules.steps.values import FirstStep
from covenant.rules.subject import Subject

RecordKind = Literal["toolCalls", "userMessages"]
StoredItem = list[object]  # The key, then the value unless that is undefined.


class TranscriptSource(Source, frozen=True):
    """The compiler moves in here those leading steps that can run on a batch of `records` at a time."""

    needs = Need.SESSION | Need.HISTORY

    records: RecordKind | None = None
    each: tuple[AnyStep, ...] = ()  # They look at one item alone.
    fold: tuple[AnyStep, ...] = ()  # It gives the same answer on its own output followed by more items.

    def look(self, subject: Subject) -> list[Item] | None:
        history = subject.observation.history
        if history is None:
            return None
        if self.records is None:
            return [_whole(history)]
        name = jsontext.dumps(msgspec.to_builtins([self.each, self.fold]))
        items = [_restored(stored) for stored in history.fold(self.records, name, self._reduce)]
        for item in items:
            if self.records == "userMessages" and isinstance(item.value, dict):
                item.value["observedAtMs"] = history.now_ms
        return items

    def _reduce(self, kept: list[StoredItem], batch: list[Record]) -> list[StoredItem]:
        if kept and self.fold == (FirstStep(),):
            return kept
        earlier = [_restored(stored) for stored in kept]
        fresh = run_steps([Item("0", {self.records: batch})], self.each)
        return [_stored(item) for item in run_steps(earlier + fresh, self.fold)]


def _whole(history: History) -> Item:
    session: dict[str, object] = {"observedAtMs": history.now_ms}
    for kind in ("userMessages", "toolCalls"):
        session[kind] = history.fold(kind, "all", list.__add__)
    return Item("0", session)


def _stored(item: Item) -> StoredItem:
    if item.value is UNDEFINED:
        return [item.key]
    return [item.key, item.value]


def _restored(stored: StoredItem) -> Item:
    key, value = (*stored, UNDEFINED)[:2]
    return Item(str(key), value)
