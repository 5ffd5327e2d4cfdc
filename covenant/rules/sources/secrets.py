"""The secrets in the lines that a change adds or removes, and in its commit messages."""

import functools
from collections.abc import Iterator

from msgspec.structs import replace

from covenant.core.credentials import Span
from covenant.core.diff import Run
from covenant.core.observation import Change, CommitMessage
from covenant.rules.items import Item, Place, Skip
from covenant.rules.sources.base import Need, SideName, Source
from covenant.rules.subject import Subject
from covenant.secrets.search import Suspect, confirmed, suspects
from covenant.secrets.selection import SecretKind

_STRIDE = 1024  # Counting the lines in this much text is quicker than finding each.
_Found = dict[tuple[SideName, SecretKind], list[Item]]


class Secret(Item, frozen=True, kw_only=True):
    """Its key and its value are the secret itself, so only that same secret can cover it."""

    format: str
    column: int

    def particulars(self) -> str:
        return self.key  # Every private key starts with the same line.


class SecretsSource(Source, frozen=True, kw_only=True):
    needs = Need.FILE | Need.TEXT

    side: SideName
    kind: SecretKind

    def look(self, subject: Subject) -> list[Item]:
        if subject.change:
            found = secrets_in(subject.change)
        else:
            found = _in_messages(tuple(subject.observation.messages()))
        return list(found.get((self.side, self.kind), ()))


# One search serves both sides and every kind, since subjects are judged one after the other.
@functools.lru_cache(1)
def _in_messages(messages: tuple[CommitMessage, ...]) -> _Found:
    items: _Found = {}
    for message in messages:
        secrets = confirmed(suspects(message.text), "")
        for kind, item in _placed(secrets, message.text, Place("-", removed=False)):
            assert item.place is not None
            in_no_file = Place("-", removed=False, text=item.place.text)
            described = f"{item.format}, in the commit message"
            items.setdefault(("post", kind), []).append(replace(item, place=in_no_file, format=described))
    return items


@functools.lru_cache(1)
def secrets_in(change: Change) -> _Found:
    runs = change.runs()
    if runs is None:
        raise Skip
    pre, post = (side if isinstance(side, str) else "" for side in change.sides())
    added = suspects(post, change.path, _spans(post, runs[1]))
    if not added and not runs[0]:
        return {}
    removed = suspects(pre, change.path, _spans(pre, runs[0]))
    # The library is asked only about what is new. A removed look-alike covers nothing but itself.
    old_values = {each.value for each in removed}
    added = confirmed([each for each in added if each.value not in old_values], change.path)

    items: _Found = {}
    for kind, item in _placed(removed, pre, Place(change.path, removed=True)):
        items.setdefault(("pre", kind), []).append(item)
    for kind, item in _placed(added, post, Place(change.path, removed=False)):
        items.setdefault(("post", kind), []).append(item)
    return items


def _spans(text: str, runs: list[Run]) -> list[Span]:
    spans = []
    line, offset = 1, 0
    for first, lines in runs:
        offset = _lines_further(text, offset, first - line)
        line = first
        spans.append((offset, offset + len(lines)))
    return spans


def _lines_further(text: str, offset: int, lines: int) -> int:
    while offset < len(text):
        in_stride = text.count("\n", offset, offset + _STRIDE)
        if in_stride >= lines:
            break
        lines -= in_stride
        offset += _STRIDE
    for _ in range(lines):
        offset = text.index("\n", offset) + 1
    return offset


def _placed(found: list[Suspect], text: str, file: Place) -> Iterator[tuple[SecretKind, Secret]]:
    place, line_start, line_end = file, 0, -1
    for each in found:
        start = each.span[0]
        if start > line_end:
            lines_down = text.count("\n", line_start, start)
            line_start = text.rfind("\n", 0, start) + 1
            line_end = text.find("\n", start)
            if line_end < 0:
                line_end = len(text)
            place = place.below(lines_down, text[line_start:line_end])
        yield each.kind, Secret(each.value, each.value, place, format=each.format, column=start - line_start)
