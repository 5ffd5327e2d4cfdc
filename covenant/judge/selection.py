"""Choosing the rules that have to run: those in scope whose required text is there."""

from __future__ import annotations

from covenant.core import scopes, watchdog
from covenant.core.errors import Failure
from covenant.core.patterns import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.core.observation import Change
    from covenant.judge.assembly import Registration


class RuleSet:
    """The rules that some files all have in scope."""

    def __init__(self, registrations: list[Registration]) -> None:
        self.registrations = registrations
        self.reads_text = any(each.rule.reads_text for each in registrations)
        self._guards = [
            (each, pattern(*guard).test, "m" in guard[1]) for each in registrations if (guard := each.rule.guard)
        ]
        self._labels = tuple(each.rule.label for each, _, _ in self._guards)
        self._unguarded = [each for each in registrations if not each.rule.guard]

    def sift(self, change: Change) -> tuple[tuple[str, ...], list[Registration]]:
        """The labels of the rules whose required text is in none of the lines that they read, and the other rules."""
        try:
            runs = change.runs() if self._guards else None
        except Failure as failure:
            raise for_rule(failure, self._guards[0][0]) from None
        if runs is None:
            return (), self.registrations
        return self._sift(
            "".join([text for side in runs for _, text in side]),
            [side for side in change.sides() if isinstance(side, str)],
        )

    def sift_command(self, command: str) -> tuple[tuple[str, ...], list[Registration]]:
        if not self._guards:
            return (), self.registrations
        from covenant.shell.runs import commands_run

        return self._sift("\n".join(commands_run(command)), [])

    def _sift(self, text: str, sides: list[str]) -> tuple[tuple[str, ...], list[Registration]]:
        suspects = [each for each, test, whole in self._guards if (any(map(test, sides)) if whole else test(text))]
        if not suspects:
            return self._labels, self._unguarded
        cleared = tuple(each.rule.label for each, _, _ in self._guards if each not in suspects)
        return cleared, [each for each in self.registrations if not each.rule.guard or each in suspects]


def rules_by_path(registrations: list[Registration], paths: list[str]) -> dict[str, RuleSet]:
    """For each path, its rules. Each distinct scope is tested once, and has a bit in a path's membership."""
    membership, every_path = dict.fromkeys(paths, 0), "\0".join(paths)
    are_short = max(map(len, paths), default=0) <= scopes.SHORT_PATH
    bits: dict[str, int] = {}
    candidates = []
    for registration in registrations if paths else ():
        rule = registration.rule
        if rule.world == "call" or rule.path_literal not in every_path:
            continue
        if (scope := str(rule.paths)) not in bits:
            bits[scope] = bit = 1 << len(bits)
            if not (rule.scope_is_tame and are_short):
                watchdog.watch(rule.label)
            for path in scopes.admitted(rule.paths, paths):
                membership[path] |= bit
        candidates.append((bits[scope], registration))
    sets = {mask: RuleSet([each for bit, each in candidates if bit & mask]) for mask in set(membership.values())}
    return {path: sets[mask] for path, mask in membership.items()}


def for_rule(failure: Failure, registration: Registration) -> Failure:
    if failure.code != "too-large":
        return failure
    return Failure(failure.code, f"{failure.message} (rule {registration.rule.label}); leave it out of that scope")
