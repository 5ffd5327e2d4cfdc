"""Rules that wait for a syntax tree. Their files are held back, and parsed together."""

from collections.abc import Iterator

from covenant.core.observation import Change
from covenant.judge.rulebook import RuleInForce
from covenant.syntax.batch import SearchBatch


class Backlog:
    def __init__(self) -> None:
        self.searches = SearchBatch()
        self._waiting: dict[Change, list[RuleInForce]] = {}

    def __contains__(self, change: Change) -> bool:
        return change in self._waiting

    def add(self, change: Change, rule: RuleInForce) -> None:
        self._waiting.setdefault(change, []).append(rule)

    def answered(self) -> Iterator[tuple[list[RuleInForce], Change]]:
        """Each file with its rules, to be judged again. One can come back, if it then needs its other side too."""
        while self._waiting:
            self.searches.run()
            ready, self._waiting = self._waiting, {}
            for change, rules in ready.items():
                yield rules, change
                if change not in self._waiting:
                    change.release()
        self.searches = SearchBatch()
