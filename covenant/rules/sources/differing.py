"""The lines that a change adds or removes."""

from covenant.rules.items import Item, Place, Skip
from covenant.rules.sources.base import Need, SideName, Source
from covenant.rules.subject import Subject


class DifferingSource(Source, frozen=True):
    """The runs of lines that only one side has, or with `whole` all of that side."""

    needs = Need.FILE | Need.TEXT

    side: SideName
    whole: bool = False

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None:
            return []
        runs = change.runs()
        if runs is None:
            raise Skip
        removed = self.side == "pre"
        index = 0 if removed else 1
        if not self.whole:
            return [Item("0", text, Place(change.path, removed, first)) for first, text in runs[index]]
        text = change.sides()[index]
        if isinstance(text, str):
            return [Item("0", text, Place(change.path, removed))]
        return []
