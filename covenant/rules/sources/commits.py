"""What a commit is besides its files: its message, and the branch that it goes to."""

import re
from collections.abc import Iterator

from covenant.core.observation import CommitMessage
from covenant.core.patterns import pattern
from covenant.rules.items import Item, Place, Skip
from covenant.rules.sources.base import Need, Source
from covenant.rules.subject import Subject
from covenant.shell.values import UNKNOWN

_BY_GIT = re.compile(
    r"""Merge\ (?:branch(?:es)?|remote-tracking\ branch(?:es)?|tags?|commits?)\ '
      | Merge\ (?:pull\ request\ \#\d | [0-9a-f]{7,}\ into\  | \S+[:/]\S*(?:\ into\ \S+)?$)
      | Re(?:vert|apply)\ "
      | (?:fixup|squash|amend)!\ """,
    re.VERBOSE | re.MULTILINE,
)
_TRAILER = re.compile(r"([A-Za-z][\w-]*)(?:: | #)")


class MessageFaultsSource(Source, frozen=True):
    """An item for each thing that is wrong with a message. The key says which commit, the value what is wrong."""

    needs = Need.COMMIT

    require: str | None = None
    forbid: str | None = None

    def look(self, subject: Subject) -> list[Item]:
        items = []
        for message in subject.observation.messages():
            whose = f"the message of {message.commit[:12]}" if message.commit else "the commit message"
            for fault, line in self._faults(message):
                items.append(Item(whose, f"{fault}: {line}", Place("-", False, text=line)))
        return items

    def _faults(self, message: CommitMessage) -> Iterator[tuple[str, str]]:
        text = message.text.removeprefix("\ufeff")  # Git keeps the mark that an editor put there.
        lines = text.splitlines() or [""]
        if not message.is_whole:
            yield from self._certain_faults(lines)
            return
        if self.require and not _BY_GIT.match(lines[0]) and not _has_match(self.require, text, lines):
            yield f"does not match /{self.require}/", lines[0]
        if self.forbid:
            forbidden = pattern(self.forbid)
            matching = [line for line in lines if forbidden.test(line)]
            if not matching and forbidden.test(text):
                matching = [lines[0]]
            for line in matching:
                yield f"matches /{self.forbid}/", line

    def _certain_faults(self, lines: list[str]) -> Iterator[tuple[str, str]]:
        """What is required may be in a part that is not known, and what is forbidden must lie outside all of those."""
        if not self.forbid:
            return
        forbidden = pattern(self.forbid)
        for line in filter(None, lines):
            if any(UNKNOWN not in line or (each.text and UNKNOWN not in each.text) for each in forbidden.all(line)):
                yield f"matches /{self.forbid}/", line.replace(UNKNOWN, "…")


def _has_match(source: str, text: str, lines: list[str]) -> bool:
    """`^` and `$` are about the first line, unless the pattern spells out a trailer such as `Signed-off-by:`."""
    trailers = [line for line in lines[1:] if _is_trailer_named_in(source, line)]
    return any(map(pattern(source).test, [text, lines[0], *trailers]))


def _is_trailer_named_in(source: str, line: str) -> bool:
    trailer = _TRAILER.match(line)
    return trailer is not None and not trailer[1].islower() and trailer[1].lower() in source.lower()


class BranchFaultsSource(Source, frozen=True):
    """An item for each branch whose name is not allowed."""

    needs = Need.COMMIT

    require: str | None = None
    forbid: str | None = None

    def look(self, subject: Subject) -> list[Item]:
        branches = subject.observation.branches()
        if branches is None:
            raise Skip
        items = []
        for branch in dict.fromkeys(branches):
            if self.require and not pattern(self.require).test(branch):
                items.append(Item(branch, f"does not match /{self.require}/"))
            elif self.forbid and pattern(self.forbid).test(branch):
                items.append(Item(branch, f"matches /{self.forbid}/"))
        return items
