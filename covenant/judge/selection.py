"""Choosing the rules that have to run: those in scope whose required text is there."""

from collections.abc import Hashable, Iterable

from covenant.core import scopes, watchdog
from covenant.core.folding import Folding
from covenant.core.observation import Change
from covenant.core.patterns import Pattern, Screen, escape, pattern
from covenant.judge.rulebook import RuleInForce
from covenant.rules.sources.secrets import secrets_in
from covenant.syntax.languages import language_of

Screened = tuple[tuple[str, ...], list[RuleInForce]]  # The labels of the rules that plainly pass, and the other rules.


class RuleSet:
    """The rules that some files all have in scope."""

    def __init__(self, rules: list[RuleInForce]) -> None:
        self.rules = rules
        self.reads_text = any(each.rule.reads_text for each in rules)
        self._screens = [(each, *_compiled(each.rule.screen)) for each in rules if each.rule.screen]
        self._on_secrets = [each for each in rules if each.rule.needs_a_secret]
        self._screened = [each for each, *_ in self._screens] + self._on_secrets
        self._screened_labels = tuple(each.rule.label for each in self._screened)
        self._parsing = [each for each in rules if each.rule.reads_syntax]
        self._unscreened = [each for each in rules if not (each.rule.screen or each.rule.needs_a_secret)]

    def screen(self, change: Change) -> Screened:
        """A rule passes if its required text is in none of the lines that it reads."""
        runs = change.runs() if self._screened else None
        if runs is None:
            return (), self.rules
        suspected = []
        if self._parsing and language_of(change.path) is None:
            suspected += self._parsing  # These have to say that they skipped the file.
        if self._on_secrets:
            watchdog.watch(self._on_secrets[0].rule.label, change.path)
            if secrets_in(change):
                suspected += self._on_secrets
            watchdog.rest()
        differing = "".join([text for side in runs for _, text in side])
        return self._screen(differing, [side for side in change.sides() if isinstance(side, str)], suspected)

    def screen_command(self, command: str) -> Screened:
        if not self._screens:
            return (), self.rules
        from covenant.shell.runs import commands_run  # It loads every program's model, which only a command needs.

        return self._screen("\n".join(commands_run(command)), [])

    def _screen(self, differing: str, sides: list[str], suspected: Iterable[RuleInForce] = ()) -> Screened:
        suspects = set(suspected)
        for each, in_file, in_lines in self._screens:
            if in_file and not any(map(in_file.test, sides)):
                continue
            if in_lines is None or in_lines.test(differing):
                suspects.add(each)
        if not suspects:
            return self._screened_labels, self._unscreened
        cleared = tuple(each.rule.label for each in self._screened if each not in suspects)
        suspects.update(self._unscreened)
        return cleared, [each for each in self.rules if each in suspects]


def _compiled(screen: Screen) -> tuple[Pattern | None, Pattern | None]:
    """What a side of the file has to match, and what the differing lines have to."""
    if screen.whole_file:
        return screen.compiled(), None
    if screen.word:
        return pattern(escape(screen.word)), screen.compiled()
    return None, screen.compiled()


def rules_by_path(rules: list[RuleInForce], paths: list[str], folding: Folding) -> dict[str, RuleSet]:
    """For each path, its rules. Each distinct scope is tested once, and has a bit in a path's membership."""
    if not paths:
        return {}
    membership = dict.fromkeys(paths, 0)
    every_path = folding.fold("\0".join(paths))
    bits: dict[scopes.Scope, int] = {}
    candidates = []
    for each in rules:
        rule = each.rule
        if not rule.subject_kind.takes_files or folding.fold(rule.path_literal) not in every_path:
            continue
        scope = rule.paths
        if scope not in bits:
            bits[scope] = 1 << len(bits)
            watchdog.watch(rule.label)
            for path in scopes.admitted(rule.paths, paths, folding):
                membership[path] |= bits[scope]
        candidates.append((bits[scope], each))
    watchdog.rest()
    sets = {mask: RuleSet([each for bit, each in candidates if bit & mask]) for mask in set(membership.values())}
    return {path: sets[mask] for path, mask in membership.items()}


def only_moved(changes: list[Change], in_scope: dict[str, RuleSet]) -> set[Change]:
    """Pairs of a deleted and a created file with the same text, language and rules. Their matches are the same."""
    deleted: dict[Hashable, list[Change]] = {}
    for change in changes:
        if change.kind == "delete" and change.old_blob:
            deleted.setdefault((change.old_blob, language_of(change.path), in_scope[change.path]), []).append(change)
    moved = set()
    for change in changes if deleted else ():
        origins = deleted.get((change.new_blob, language_of(change.path), in_scope[change.path]))
        if change.kind == "create" and origins:
            moved |= {change, origins.pop()}
    return moved
