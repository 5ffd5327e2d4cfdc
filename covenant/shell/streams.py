"""What flows through a pipe or into a file."""

from collections.abc import Callable
from contextlib import suppress

from covenant.shell.values import MAX_TEXT, OR, UNKNOWN, Exhausted, known

_MAX_CHUNKS = 100_000


class _Deferred:
    """Output that is worked out only if something reads it: most listings go to the terminal."""

    def __init__(self, produce: Callable[[], str]) -> None:
        self._produce = produce
        self._text: str | None = None

    def __str__(self) -> str:
        if self._text is None:
            self._text = UNKNOWN
            with suppress(Exhausted, RecursionError):
                self._text = self._produce()
        return self._text


class Stream:
    def __init__(self, content: str | Callable[[], str] = "", copy_of: str = "", inherited: bool = False) -> None:
        self._chunks: list[str | _Deferred] = []
        self._joined: str | None = None
        self.position = 0  # How much `read` has taken.
        self.generated = False  # Some of it comes from a program that makes its own output.
        self.inherited = inherited  # It is the standard input of the line itself.
        self.add(content)
        self.copy_of = copy_of  # The file or blob whose content is all that it holds.

    def add(self, content: "str | Callable[[], str] | Stream") -> None:
        """A `str` is text that stands in the command; a function gives what a program would print."""
        self.copy_of = ""
        self._joined = None
        if isinstance(content, Stream):
            self.generated |= content.generated
            if content.position:
                self._chunks.append(content.text())
                return
            if not self._chunks:
                self.copy_of = content.copy_of
            self._chunks += content._chunks
        elif callable(content):
            self._chunks.append(_Deferred(content))
        elif content:
            self._chunks.append(content)
        if len(self._chunks) > _MAX_CHUNKS:
            self._chunks = [UNKNOWN]

    def is_empty(self) -> bool:
        return not self._chunks

    def _whole(self) -> str:
        if self._joined is None:
            texts = [str(chunk) for chunk in self._chunks]
            if sum(map(len, texts)) > MAX_TEXT:
                texts = [UNKNOWN]
            self._joined = "".join(texts)
        return self._joined

    def text(self) -> str:
        """All that `read` has not taken."""
        return self._whole()[self.position :]

    def literal(self) -> str | None:
        """The text, if all of it stands in the command."""
        if all(isinstance(chunk, str) for chunk in self._chunks) and known(self.text()):
            return self.text()
        return None

    def typed_part(self) -> str:
        """The text that stands in the command, with UNKNOWN for the rest."""
        typed = [chunk if isinstance(chunk, str) else UNKNOWN for chunk in self._chunks]
        if self.position or sum(map(len, typed)) > MAX_TEXT:
            return UNKNOWN
        return "".join(typed).replace(OR, "")

    def take(self, separator: str) -> str | None:
        """The next record, or None at the end. An unknown last record may stand for many, so it is never used up."""
        text, start = self._whole(), self.position
        end = text.find(separator, start)
        terminated = end >= 0
        if not terminated:
            end = len(text)
        record = text[start:end].replace(OR, "")
        following = min(end + 1, len(text))
        if record != UNKNOWN or following < len(text):
            self.position = following
        if record or terminated:
            return record
        return None
