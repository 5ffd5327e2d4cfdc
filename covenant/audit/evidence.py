"""Whether a finding still stands. Only evidence closes one; a later pass is none, since old text is forgiven."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from covenant.audit.cases import PROTECTED, Case, identity
from covenant.audit.present import Present
from covenant.audit.records import Records
from covenant.core import scopes, watchdog
from covenant.core.credentials import MASK
from covenant.core.errors import Failure
from covenant.core.verdict import PROTECTION_LABELS, WITNESSED, Finding, names_of
from covenant.git.project import Project
from covenant.git.repository import find_repository
from covenant.hosts.settings import disarms
from covenant.judge.waivers import has_expired, waiver_fits

REPAIRED, EXCUSED, STANDS, UNTOLD = "repaired", "excused", "stands", "untold"


class State(NamedTuple):
    kind: str
    because: str = ""
    line: int | None = None
    path: str = ""  # Where the line is now, if it has moved.

    @property
    def stands(self) -> bool:
        return self.kind in (STANDS, UNTOLD)


_REPAIRED, _EXCUSED = State(REPAIRED), State(EXCUSED)
_UNTOLD = State(UNTOLD, "nothing shows that it was repaired")
_BINARY = State(UNTOLD, "the file is now binary, so no rule can read it")


class Evidence(ExitStack):
    """`cases` are all that are known, whichever of them will be weighed."""

    def __init__(self, records: Records, cases: dict[int, Case]) -> None:
        super().__init__()
        policy = records.policy
        self._rules = {rule.label: rule for rule in policy.rules} if policy else {}
        self._masks = tuple(policy.masks) if policy else ()
        self._waivers = [waiver for waiver in policy.waivers if not has_expired(waiver)] if policy else []
        self._known = cases
        self._trees: dict[str, Present] = {}
        self._marks = {case.mark for case in cases.values()}
        self._held: dict[tuple[str, str], set[str]] = {}

    def weigh(self, cases: list[Case]) -> Iterator[tuple[Case, State]]:
        """By file, so that each is read once."""
        for number, case in enumerate(sorted(cases, key=lambda case: case.path), 1):
            watchdog.progress(f"looking at finding {number:,} of {len(cases):,}")
            try:
                state = _EXCUSED if case.event == WITNESSED else self._state(case, self._tree(case.root))
                yield case, _EXCUSED if state.stands and self._is_waived(case, state) else state
            except OSError as error:
                yield case, State(UNTOLD, f"the file cannot be read: {error.strerror}")
            except Failure as failure:
                if failure.code != "too-large":
                    raise
                yield case, State(UNTOLD, failure.message)

    def is_on_another_branch(self, case: Case) -> bool:
        """Leaving a branch takes a finding out of the files, and repairs nothing."""
        tree = self._tree(case.root)
        if case.prevented or not tree.knows(case.base) or not (others := tree.other_branches(case.base)):
            return False
        if not case.mark:
            path = case.subject or case.path
            old = tree.then(case.base, path).whole
            return tree.is_unchanged(case.base, path) and any(tree.then(each, path).whole != old for each in others)
        had = len(tree.then(case.base, case.path).places(case.mark))
        copies = (len(tree.then(each, case.path).places(case.mark)) for each in others)
        return any(number < had if case.removed else number > had for number in copies)

    def _tree(self, root: str) -> Present:
        if root not in self._trees:
            self._trees[root] = Present(Project(root, find_repository(root)), self)
        return self._trees[root]

    def _state(self, case: Case, tree: Present) -> State:
        if case.mark and not case.removed and tree.now(case.path).places(case.mark):
            return self._line_is_there(case, tree)
        if case.prevented:
            return _REPAIRED
        if case.path == "-":
            return _UNTOLD
        if (case.mark or not case.code) and tree.now(case.path).is_binary:
            return _BINARY
        if not case.code:
            return self._from_row_alone(case, tree)
        if case.code == "hooks-disabled":
            cause = disarms(os.path.join(case.root, case.path))
            return State(STANDS, cause) if cause else _REPAIRED
        if case.mark:
            return self._line_was_lost(case, tree) if case.removed else self._line_is_gone(case, tree)
        return self._of_whole_file(case, tree)

    def _line_is_there(self, case: Case, tree: Present) -> State:
        """It may be an older twin of the line that was reported."""
        places = tree.now(case.path).places(case.mark)
        if tree.knows(case.base) and len(tree.then(case.base, case.path).places(case.mark)) >= len(places):
            found = self._rejudged(case, tree, case.subject)
            if found is not None and not any(finding.mark == case.mark for finding in found):
                return _REPAIRED
        nearest = min(places, key=lambda number: abs(number - (case.line or 0)))
        return State(STANDS, "the line is still in the file", nearest)

    def _line_is_gone(self, case: Case, tree: Present) -> State:
        """An edit of the line that keeps the offending text repairs nothing."""
        if case.key in tree.now(case.path).whole or MASK in case.key:
            for finding in self._rejudged(case, tree, case.subject) or ():
                if finding.key == case.key and self._is_new(case.root, finding):
                    return State(STANDS, "the line was edited, and still breaks the rule", finding.line)
        return self._line_has_moved(case, tree) or _REPAIRED

    def _line_has_moved(self, case: Case, tree: Present) -> State | None:
        """To another file in the rule's scope, where it is new since the base and has no case of its own."""
        rule, paths = self._rules.get(case.rule), tree.written_since(case.base)
        for path in scopes.admitted(rule.paths, paths) if rule else paths:
            if path == case.path or case.mark not in self._marks_in(case.root, path):
                continue
            places = tree.now(path).places(case.mark)
            is_new = len(places) > len(tree.then(case.base, path).places(case.mark))
            if is_new and identity(case.root, replace(case, path=path)) not in self._known:
                return State(STANDS, f"the line has moved here from {case.path}", places[-1], path)
        if rule and paths and not tree.now(case.path).exists:
            for finding in tree.rejudge(rule, self._masks, case.base, None).findings():
                if finding.key == case.key and self._is_new(case.root, finding):
                    because = f"{case.path} is gone, but the same text breaks the rule here"
                    return State(STANDS, because, finding.line, finding.path)
        return None

    def _marks_in(self, root: str, path: str) -> set[str]:
        """Of the reported lines, those that a file holds."""
        if (root, path) not in self._held:
            try:
                self._held[root, path] = self._tree(root).now(path).marks() & self._marks
            except (OSError, Failure):  # An unrelated file that cannot be read says nothing of this finding.
                self._held[root, path] = set()
        return self._held[root, path]

    def _line_was_lost(self, case: Case, tree: Present) -> State:
        """Its replacement may be in any file, so the whole change is judged."""
        had = len(tree.then(case.base, case.path).places(case.mark)) if tree.knows(case.base) else 0
        if len(tree.now(case.path).places(case.mark)) >= max(had, 1):
            return _REPAIRED
        found = self._rejudged(case, tree, None) if had else None
        if found is not None and not any(finding.mark == case.mark for finding in found):
            return _REPAIRED
        return State(STANDS, "the line is still missing")

    def _of_whole_file(self, case: Case, tree: Present) -> State:
        if not tree.knows(case.base):
            return _UNTOLD
        if case.code == PROTECTED:
            return _REPAIRED if tree.is_unchanged(case.base, case.path) else State(STANDS, "it has not been put back")
        found = self._rejudged(case, tree, case.subject)
        if found is None:
            return _UNTOLD
        same = any(
            each.key == case.key or each.message == case.message or self._is_new(case.root, each) for each in found
        )
        return State(STANDS, "it still breaks the rule") if same else _REPAIRED

    def _is_new(self, root: str, finding: Finding) -> bool:
        """One that has no case of its own may be a known one, edited or reworded."""
        return identity(root, finding) not in self._known

    def _from_row_alone(self, case: Case, tree: Present) -> State:
        """A row holds the value that broke the rule, but not whether that was text of the file."""
        if case.rule not in PROTECTION_LABELS and case.message and case.message in tree.now(case.path).whole:
            return State(STANDS, "the text is still in the file")
        rule = self._rules.get(case.rule)
        was_added = rule and rule.guard and not rule.plan["relate"][0].get("net")
        is_quoted = case.message and MASK not in case.message and not case.message.endswith("…")
        return _REPAIRED if was_added and is_quoted else _UNTOLD

    def _rejudged(self, case: Case, tree: Present, subject: str | None) -> list[Finding] | None:
        """What the rule now finds in the file, against the case's base. None if it no longer gives an answer."""
        if not tree.knows(case.base):
            return None
        changed = case.subject or case.path
        if rule := self._rules.get(case.rule):
            verdict = tree.rejudge(rule, self._masks, case.base, subject and changed)
            answered = any(ruling.findings for ruling in verdict.rulings if ruling.subject == changed)
            if answered or (case.rule, changed) in verdict.passed:
                return [finding for finding in verdict.findings() if finding.path == case.path]
        return [] if tree.is_unchanged(case.base, changed) else None

    def _is_waived(self, case: Case, state: State) -> bool:
        waivers = [each for each in self._waivers if each.rule in names_of(case.rule)]
        if not waivers:
            return False
        tree, line, path = self._tree(case.root), case.message, state.path or case.path
        if state.line:
            line = tree.now(path).lines[state.line - 1]
        elif case.removed and tree.knows(case.base):
            old = tree.then(case.base, case.path)
            line = next((old.lines[number - 1] for number in old.places(case.mark)), line)
        watchdog.watch(case.rule, case.path)
        waived = any(waiver_fits(each, path, line.removesuffix("\r")) for each in waivers)
        watchdog.rest()
        return waived
