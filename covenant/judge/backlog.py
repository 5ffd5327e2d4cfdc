"""Rules that wait for a syntax tree. Their files are held back and parsed in batches, while the judge goes on."""

from collections.abc import Iterator
from contextlib import ExitStack

from msgspec import Struct, field

from covenant.judge.rulebook import RuleInForce
from covenant.rules.subject import Subject
from covenant.syntax.search import Search, carrying_out

# Small enough that ast-grep and the judge work side by side, and that the texts take little memory.
_BATCH_CHARACTERS = 2 << 20
_BATCH_TEXTS = 250

Held = tuple[list[RuleInForce], Subject]


class _Batch(Struct):
    held: list[Held] = []
    searches: list[Search] = []
    characters: int = 0
    parsing: ExitStack = field(default_factory=ExitStack)


class Backlog(ExitStack):
    """Its block stops any ast-grep that an error leaves running."""

    def __init__(self) -> None:
        super().__init__()
        self._filling = _Batch()
        self._running = _Batch()

    def add(self, rules: list[RuleInForce], subject: Subject) -> None:
        searches = subject.questions.take_searches()
        self._filling.held.append((rules, subject))
        self._filling.searches += searches
        self._filling.characters += sum(len(search.text) for search in searches)

    def ready(self) -> Iterator[Held]:
        """Some files to judge again, if enough wait. One can come back, if it then needs its other side too."""
        while self._filling.characters >= _BATCH_CHARACTERS or len(self._filling.searches) >= _BATCH_TEXTS:
            yield from self._turn_over()

    def rest(self) -> Iterator[Held]:
        while self._filling.held or self._running.held:
            yield from self._turn_over()

    def _turn_over(self) -> list[Held]:
        """Start the next batch, and then wait for the one before it."""
        earlier, self._running, self._filling = self._running, self._filling, _Batch()
        self.enter_context(self._running.parsing)
        self._running.parsing.enter_context(carrying_out(self._running.searches))
        earlier.parsing.close()
        return earlier.held
