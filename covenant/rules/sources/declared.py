"""The sources that a declaration can name, apart from the transcript."""

from covenant.core.observation import BINARY, UNKNOWN, NoText, Side
from covenant.rules.items import Item, Place, Skip
from covenant.rules.sources.base import Need, SideName, Source, one
from covenant.rules.subject import Subject


class PathSource(Source, frozen=True):
    needs = Need.FILE

    def look(self, subject: Subject) -> list[Item] | None:
        return one(subject.change and subject.change.path)


class SideSource(Source, frozen=True):
    """The file's whole text before or after the change."""

    needs = Need.FILE | Need.TEXT

    side: SideName

    def look(self, subject: Subject) -> list[Item] | None:
        if subject.change is None:
            return None
        pre, post = subject.change.sides()
        removed = self.side == "pre"
        text = pre if removed else post
        if text is BINARY and isinstance(post, str) and self.supply == "empty":
            return []
        if isinstance(text, NoText):
            raise Skip
        return one(text, Place(subject.name, removed, content=text))

    def for_scope(self, subject: Subject) -> list[Item]:
        if subject.change and subject.change.sides()[self.side == "post"] is BINARY:
            return []
        return super().for_scope(subject)


class StateSource(SideSource, frozen=True):
    """One side of a file that has both."""

    def look(self, subject: Subject) -> list[Item] | None:
        if subject.change and None in subject.change.sides():
            return None
        return super().look(subject)


class ChangesSource(Source, frozen=True):
    needs = Need.CHANGE_SET | Need.OTHER_PATHS

    def look(self, subject: Subject) -> list[Item] | None:
        if subject.observation.changed_paths is None:
            raise Skip
        return one(subject.observation.changed_paths)


class CommandSource(Source, frozen=True):
    needs = Need.COMMAND | Need.SESSION

    verbatim: bool = False  # If not, heredoc data that nothing runs is left out.

    def look(self, subject: Subject) -> list[Item] | None:
        if subject.change:
            return None
        command = subject.observation.command
        if command and "<<" in command and not self.verbatim:
            from covenant.shell.runs import without_heredoc_data  # It loads the model of every program.

            command = without_heredoc_data(command)
        return one(command)


class ActorSource(Source, frozen=True):
    needs = Need.SESSION

    def look(self, subject: Subject) -> list[Item] | None:
        return one(subject.observation.actor)


class BoundFileSource(Source, frozen=True):
    """A file of the project, as it is after the change."""

    path: str

    def look(self, subject: Subject) -> list[Item] | None:
        memo = subject.observation.memo
        if ("file", self.path) not in memo:
            memo["file", self.path] = subject.observation.read(self.path)
        text: Side = memo["file", self.path]
        if text is UNKNOWN:
            raise Skip
        if text is BINARY:
            return None
        return one(text, Place(self.path, removed=False, content=text))

    def for_scope(self, subject: Subject) -> list[Item]:
        return self.read(subject) or [Item("0", "")]

    def described(self) -> str:
        return f"the file {self.path}"


class SidecarSource(Source, frozen=True):
    needs = Need.SESSION | Need.HISTORY

    def look(self, subject: Subject) -> list[Item] | None:
        return one(subject.observation.sidecar())
