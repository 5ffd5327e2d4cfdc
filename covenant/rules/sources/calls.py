"""What an agent's call does, beyond the text that it writes and the words of its command."""

import itertools

from covenant.core import scopes
from covenant.core.observation import FileRead
from covenant.core.scopes import Clause, Scope
from covenant.core.text import count
from covenant.rules.items import Item, Place, Skip
from covenant.rules.placeholders import fill, has_placeholders, spell
from covenant.rules.sources.base import Need, Source, one
from covenant.rules.subject import Subject

_LISTED_FILES = 12


class ToolSource(Source, frozen=True):
    needs = Need.COMMAND | Need.SESSION

    def look(self, subject: Subject) -> list[Item] | None:
        return one(subject.observation.tool)


class ReadsSource(Source, frozen=True):
    """An item for each file in the scope that the call would read, with the tool or program that does it."""

    needs = Need.COMMAND | Need.SESSION

    scope: Scope
    home_scope: Scope = ()  # For paths that start with `~/`.
    home_places: tuple[str, ...] = ()  # The files and folders that hold all of that scope.

    def look(self, subject: Subject) -> list[Item]:
        observation = subject.observation
        at_home = observation.reads_at_home(self.home_places)
        in_scope: list[FileRead] = []
        for scope, reads in ((self.scope, observation.reads()), (self.home_scope, at_home)):
            names = {name for read in reads for name in (read.path, read.new_path) if name}
            admitted = set(observation.admitted(scope, list(names)))
            in_scope += [read for read in reads if read.path in admitted and read.new_path not in admitted]
        shown = (read for read in in_scope if read.is_shown())
        readers = {read.path: read.by for read in itertools.islice(shown, _LISTED_FILES)}
        return [Item(path, by, Place(path, removed=False)) for path, by in readers.items()]


class UnreadSource(Source, frozen=True):
    """An item if the session has read none of the files that go with the changed one."""

    needs = Need.FILE | Need.SESSION | Need.HISTORY

    clause: Clause
    listed: str

    def look(self, subject: Subject) -> list[Item]:
        observation = subject.observation
        if "read earlier" not in observation.memo:
            observation.memo["read earlier"] = observation.read_earlier()
        read = observation.memo["read earlier"]
        if read is None:
            raise Skip("supply-pass")
        wanted = fill(self.clause, subject.name)
        if not wanted or scopes.admitted((wanted,), read, observation.folding):
            return []
        if has_placeholders(self.listed) and not observation.has_file_in(wanted):
            return []  # A package without such a file could never be worked on.
        return [Item("0", spell(self.listed, subject.name))]


class HandEditSource(Source, frozen=True):
    """An item if the agent itself writes the file, other than through the command that generates it."""

    needs = Need.FILE | Need.SESSION

    generated: Clause
    generator: str = ""

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None or change.kind == "delete":
            return []
        if subject.observation.edits_by_hand(change.path, self.generator, self.generated):
            return [Item("0", change.path)]
        return []


class LostWorkSource(Source, frozen=True):
    """One item that lists the files, so that the human is asked once."""

    needs = Need.COMMAND | Need.SESSION

    def look(self, subject: Subject) -> list[Item]:
        lost = subject.observation.lost_work()
        if not lost:
            return []
        listed = ", ".join(lost[:_LISTED_FILES])
        if len(lost) > _LISTED_FILES:
            listed += f" and {count(len(lost) - _LISTED_FILES, 'more file')}"
        return [Item("0", listed)]


class DefaultBranchSource(Source, frozen=True):
    """An item for each remote's default branch that the call would harm, with how."""

    needs = Need.COMMAND | Need.SESSION

    def look(self, subject: Subject) -> list[Item]:
        return [Item(branch, how) for branch, how in subject.observation.harmed_default_branches().items()]
