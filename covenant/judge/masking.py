"""What a finding may quote: no secret, no whole file, and no more of a line than can be read."""

import functools
import re
from collections.abc import Iterator, Sequence

import msgspec

from covenant.core.credentials import MASK, Span, TextKind, cover, credential_spans, is_credential, kind_of_file
from covenant.core.marks import line_mark
from covenant.core.patterns import pattern
from covenant.core.text import shorten
from covenant.polydeukes.values import UNDEFINED, display
from covenant.rules.items import Item
from covenant.rules.sources.secrets import Secret
from covenant.secrets.search import spans_to_mask

WHOLE_FILE = "[the whole file]"
_SHOWN_CHARACTERS = 500
# A long line is searched only in the blocks that are shown, each with a margin that holds a secret's context.
_BLOCK, _MARGIN = 4096, 2048
_REMEMBERED_LINES = 256
_KEY_BODIES = [
    r"(?<=PRIVATE KEY(?: BLOCK)?-----)(?!\s*$)[^]*?(?=-----END|$)",
    # A line of base64 with little around it, such as one of a key's body: a long one, or a padded last one.
    r"(?m:(?<=^(?:[ \t\"'+#*>-]|//|[br][\"']){0,80})(?=[A-Za-z0-9+/]{0,76}[a-z])(?=[A-Za-z0-9+/]{0,76}[A-Z])"
    r"(?:(?=[A-Za-z+/]{0,76}\d)(?:(?:[A-Za-z0-9+/]{4}){10,19}|[A-Za-z0-9+/]{70})|[A-Za-z0-9+/]{15,75}=|[A-Za-z0-9+/]{6,74}==)"
    r"(?=(?:\\n)?[\"',;) +\\\r]*$))",
    # The same within code or markup: as a string or a word of its own, or between the `\n`s of a string.
    r"(?<=[\s\"'`>]|\\n)(?=[A-Za-z0-9+/]{40})(?=[A-Z0-9+/]{0,76}[a-z])(?=[a-z0-9+/]{0,76}[A-Z])(?=[A-Za-z+/]{0,76}\d)"
    r"(?:(?:[A-Za-z0-9+/]{4}){10,14}|[A-Za-z0-9+/]{60,5000})(?=[\s\"'`<\\]|$)",
    r"(?<=[\s\"'`>]|\\n)(?:[A-Za-z0-9+/]{4}){10,1250}(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)(?=[\s\"'`<\\]|$)",
    r"(?<=[\"'`>]|\\n)(?:[A-Za-z0-9+/]{4}){1,9}(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)(?=[\"'`<\\])",
    # The secret half of an AWS key, which has no prefix and often no name.
    r"(?<![A-Za-z0-9+/])(?=[A-Za-z0-9+/]{40}(?![\w+/=]))(?=[A-Z0-9+/]*[a-z])"
    r"(?=(?:[a-z0-9+/]*[A-Z]){6})(?=[A-Za-z/]*[\d+]|(?:[a-z/]*[A-Z]){13})[A-Za-z0-9+/]{40}",
]
_IN_EVERY_KEY_BODY = r"PRIVATE KEY|[A-Za-z0-9+/]{6}(?:=|[A-Za-z0-9+/]{34})"
_NAME_IN_FRONT = r"""(?<![^\s"'{(\[,;?&$])([A-Za-z_][\w.-]{0,63})(?:["']?\]? *(?::=|=>|=)|["']:|: ) *\\?["'`]?$"""
# Words in one case or in camel case, with at most one short number among them, as in `S3_KEY`.
_PLAIN_NAME = r"[A-Z_.-]*\d{0,2}[A-Z_.-]*|(?:[a-z_.-]|[A-Z]{1,4}[a-z])*+\d{0,2}(?:[a-z_.-]|[A-Z][a-z]{2})*+"


class Quote(msgspec.Struct, frozen=True):
    """The parts of a finding that come from the judged text, as they may be shown and recorded."""

    key: str
    value: str
    before: str
    text: str


def secret_format_spans(text: str) -> Iterator[Span]:
    """Where the text holds something that is a secret by its form alone."""
    yield from spans_to_mask(text)
    if not re.search(_IN_EVERY_KEY_BODY, text):
        return
    for source in _KEY_BODIES:
        for match in pattern(source).all(text):
            yield match.offset, match.offset + len(match.text)


class Mask:
    def __init__(self) -> None:
        # Remembered, since one minified line can be the place of thousands of findings.
        self._passage = functools.lru_cache(_REMEMBERED_LINES)(_Passage)
        self.mark = functools.lru_cache(_REMEMBERED_LINES)(line_mark)

    def quote(self, item: Item, before: object, line: str) -> Quote:
        """For the item that broke a rule. `before` is the value that it replaced, and `line` the one it stands on."""
        key, place = item.shown_key(), item.place
        kind = kind_of_file(place.path) if place else TextKind.OTHER
        if isinstance(item, Secret):
            named = self._passage(line, kind).name_in_front_of(item.column)
            return Quote(item.format, named, "", named)
        if place and place.name and is_credential(place.name, display(item.value), kind):
            return Quote(MASK if key in display(item.value) else self.hide([key])[0], MASK, MASK, "")
        if place and item.value is place.content and item.value is not UNDEFINED:
            fields = [_first_line(key), line.strip() or WHOLE_FILE, WHOLE_FILE]
        else:
            fields = [key, display(item.value), display(before)]
        if place and place.line:
            fields = [_first_line(field) for field in fields]
        return Quote(*self.hide([*fields, line], kind))

    def hide(self, texts: Sequence[str], kind: TextKind = TextKind.OTHER) -> list[str]:
        """Texts from one place, masked and cut. One that is part of another is masked as it would be there."""
        longest_first = [self._passage(text, kind) for text in sorted(texts, key=len, reverse=True)]
        return [_shown(text, longest_first) for text in texts]


class _Passage:
    """A line or a value, and the secrets in those parts of it that have been asked for."""

    def __init__(self, text: str, kind: TextKind) -> None:
        self._text, self._kind = text, kind
        self._blocks: dict[int, list[Span]] = {}
        self._last_found = 0

    def find(self, part: str) -> int:
        """Matches are asked for in order, so the search goes on from the last one."""
        if self._text.startswith(part):
            return 0
        start = self._text.find(part, 0, _BLOCK)
        if start >= 0:
            return start
        start = self._text.find(part, self._last_found)
        if start < 0:
            start = self._text.find(part)
        self._last_found = max(start, 0)
        return start

    def secrets_in(self, start: int, length: int) -> list[Span]:
        """Counted from `start`."""
        end = start + length
        spans = [span for block in range(start // _BLOCK, end // _BLOCK + 1) for span in self._block(block)]
        return [(first - start, last - start) for first, last in spans if first < end and last > start]

    def name_in_front_of(self, start: int) -> str:
        """`NAME = [masked]`. The rest of the line may hold the secret's other half, so none of it is kept."""
        name = re.compile(_NAME_IN_FRONT).search(self._text, max(start - 100, 0), start)
        if name is None or not re.fullmatch(_PLAIN_NAME, name[1]) or self.secrets_in(name.start(1), len(name[1])):
            return MASK
        return f"{name[1]} = {MASK}"

    def _block(self, number: int) -> list[Span]:
        if number not in self._blocks:
            start = max(number * _BLOCK - _MARGIN, 0)
            window = self._text[start : (number + 1) * _BLOCK + _MARGIN]
            spans = [*secret_format_spans(window), *credential_spans(window, self._kind)]
            self._blocks[number] = [(start + first, start + last) for first, last in spans if first < last]
        return self._blocks[number]


def _shown(text: str, passages: list[_Passage]) -> str:
    head = text[: 2 * _SHOWN_CHARACTERS]  # More than is shown, since a mask is shorter than most secrets.
    if not head:
        return ""
    places = ((passage, passage.find(head)) for passage in passages)
    passage, start = next(place for place in places if place[1] >= 0)
    masked = cover(head, passage.secrets_in(start, len(head)))
    if len(head) < len(text):
        masked += "…"
    return shorten(masked, _SHOWN_CHARACTERS)


def _first_line(text: str) -> str:
    """A match over several lines can be all of a file."""
    end = text.find("\n", 0, 2 * _SHOWN_CHARACTERS)
    return text if end < 0 else text[:end]
