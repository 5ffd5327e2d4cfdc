"""A word expands to pieces of text, each with what may still happen to it."""

from typing import Protocol

from covenant.shell.machine import Shell
from covenant.shell.state import ShellState, Value
from covenant.shell.syntax.nodes import Word

QUOTED = 0  # Stays as it is.
BARE = 1  # May be a glob.
SPLITTABLE = 2  # Is split at blanks, and may then be a glob.
GAP = 3  # Parts the elements of `"$@"`.

Piece = tuple[str, int]


class Expanding(Protocol):
    """What parameters and arithmetic need of `Expander`, since they hold words and words hold them."""

    shell: Shell
    state: ShellState

    def pieces(self, word: Word) -> list[Piece]: ...

    def fields(self, words: list[Word]) -> list[str]: ...

    def text(self, word: Word) -> str: ...

    def pattern(self, word: Word) -> str: ...

    def value(self, name: str) -> Value: ...

    def scalar(self, name: str) -> str: ...
