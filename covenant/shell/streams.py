"""What flows through a pipe or into a file."""

from __future__ import annotations

from covenant.shell.values import MAX_TEXT, OR, UNKNOWN, Exhausted, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_CHUNKS = 100_000


class _Deferred:
    """Output that is worked out only if something reads it: most listings go to the terminal."""

    __slots__ = ("_produce", "_text")

    def __init__(self, produce: Callable[[], str]) -> None:
        self._produce = produce
        self._text: str | None = None

    def __str__(self) -> str:
        if self._text is None:
            self._text = UNKNOWN
            try:
                self._text = self._produce()
            except (Exhausted, RecursionError):
                pass
        return self._text


class Stream:
    __slots__ = ("_chunks", "_unread", "position")

    def __init__(self, content: str | Callable[[], str] = "") -> None:
        self._chunks: list[str | _Deferred] = []
        self._unread: str | None = None
        self.position = 0
        self.add(content)

    def add(self, content: str | Callable[[], str] | Stream) -> None:
        """A `str` is text that stands in the command; a function gives what a program would print."""
        if isinstance(content, Stream):
            self._chunks += [content.text()] if content.position else content._chunks
        elif content:
            self._chunks.append(content if isinstance(content, str) else _Deferred(content))
        if len(self._chunks) > _MAX_CHUNKS:
            self._chunks = [UNKNOWN]
        self._unread = None

    def _whole(self) -> str:
        if self._unread is None:
            texts = [str(chunk) for chunk in self._chunks]
            self._unread = "".join(texts) if sum(map(len, texts)) <= MAX_TEXT else UNKNOWN
        return self._unread

    def text(self) -> str:
        """All that `read` has not taken."""
        return self._whole()[self.position :]

    def literal(self) -> str | None:
        """The text, if all of it stands in the command."""
        if all(isinstance(chunk, str) for chunk in self._chunks) and known(text := self.text()):
            return text
        return None

    def take(self, separator: str) -> str | None:
        """The next record, or None at the end. An unknown last record may stand for many, so it is never used up."""
        text, start = self._whole(), self.position
        end = text.find(separator, start)
        self.position = len(text) if end < 0 else end + 1
        record = text[start : len(text) if end < 0 else end].replace(OR, "")
        if record == UNKNOWN and self.position == len(text):
            self.position = start
        return record if record or end >= 0 else None
