"""What is wrong with a file as a whole: its place, its size, or text that it lacks."""

from covenant.core.observation import UNKNOWN, Change
from covenant.core.patterns import pattern
from covenant.core.scopes import Scope
from covenant.core.text import with_lf
from covenant.rules.items import Item, Place, Skip
from covenant.rules.lines import LineCursor, numbered_lines
from covenant.rules.renames import earlier_self
from covenant.rules.sources.base import Need, Source
from covenant.rules.subject import Subject


class CreatedSource(Source, frozen=True):
    """One item if the path is new. The file is not read."""

    needs = Need.FILE

    def look(self, subject: Subject) -> list[Item]:
        change, observation = subject.change, subject.observation
        if change is None or change.kind != "create":
            return []
        if "deleted earlier" not in observation.memo:  # An agent can replace a file in two calls.
            observation.memo["deleted earlier"] = {each.path for each in observation.inherited if each.kind == "delete"}
        if change.path in observation.memo["deleted earlier"]:
            return []
        return [Item("0", "")]


class ExcessSource(Source, frozen=True):
    """One item, valued by the file's size, if that is above the limit and was not before."""

    needs = Need.FILE

    limit: int
    scope: Scope

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None or change.kind == "delete":
            return []
        size = change.size(after=True)
        if size is None:
            raise Skip
        if size <= self.limit:
            return []
        earlier = earlier_self(subject.observation, change, self.scope)
        old_size = earlier.size(after=False) if earlier else 0
        if old_size is None:
            raise Skip
        if old_size > self.limit:
            return []
        return [Item("0", f"{size:,}")]


class LackSource(Source, frozen=True):
    """One item if the file lacks a match that it has to have, valued by how that came about."""

    needs = Need.FILE | Need.TEXT

    required: str
    scope: Scope
    when: str | None = None  # A file owed nothing while no line of it matched this.

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None or change.kind == "delete" or change.is_link:
            return []
        post = change.sides()[1]
        if not isinstance(post, str):
            raise Skip
        if _first_match(self.required, post):
            return []
        faults = self._faults(change, earlier_self(subject.observation, change, self.scope))
        if faults and not change.whole:
            raise Skip  # The match may be in the part that is not shown.
        return faults

    def _faults(self, change: Change, earlier: Change | None) -> list[Item]:
        pre = earlier.sides()[0] if earlier else None
        if pre is UNKNOWN:
            raise Skip
        if not isinstance(pre, str):
            return [Item("0", "lacks a match")]
        lost = _first_match(self.required, pre)
        if lost and earlier is change:
            return [Item("0", "loses its last match", Place(change.path, removed=True).below(*lost))]
        if lost or (self.when and not _first_match(self.when, pre)):
            return [Item("0", "lacks a match")]
        return []


def _first_match(source: str, text: str) -> tuple[int, str] | None:
    """A line, with its offset from the first. A pattern may match one line, as in `forbid`, or span several."""
    regex = pattern(source)
    text = with_lf(text.removeprefix("\ufeff"))
    match = regex.first(text)
    if match:
        cursor = LineCursor(text)
        cursor.move_to(match.offset)
        return cursor.number, cursor.line
    if source.startswith("(?m:") or not any(anchor in source for anchor in "^$"):
        return None
    return next(((number, line) for number, line in numbered_lines(text, None) if regex.test(line)), None)
