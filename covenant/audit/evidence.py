"""Whether a finding still stands. Only evidence closes one; a later pass is none, since old text is forgiven."""

import enum
import os
from collections.abc import Iterator
from contextlib import ExitStack

from msgspec import Struct
from msgspec.structs import replace

from covenant.audit.cases import PROTECTED_PATH, Case, identity
from covenant.audit.records import LogRecords
from covenant.audit.work_tree import WorkTreeNow
from covenant.core import scopes, watchdog
from covenant.core.credentials import MASK
from covenant.core.errors import Failure
from covenant.core.verdict import PROTECTION_LABELS, Event, Finding
from covenant.git.project import Project
from covenant.git.repository import find_repository
from covenant.hosts.settings import disarms
from covenant.judge.waivers import has_expired, names_in_waivers, waiver_fits
from covenant.policy.model import Rule, Waiver
from covenant.rules.relations import Covered


class Fate(enum.Enum):
    REPAIRED = enum.auto()
    EXCUSED = enum.auto()
    STANDS = enum.auto()
    UNKNOWN = enum.auto()


class Standing(Struct, frozen=True):
    """What has become of a case, and how that is known."""

    fate: Fate
    because: str = ""
    line: int | None = None
    path: str = ""  # Where the line is now, if it has moved.

    @property
    def is_open(self) -> bool:
        return self.fate in (Fate.STANDS, Fate.UNKNOWN)


_REPAIRED = Standing(Fate.REPAIRED)
_EXCUSED = Standing(Fate.EXCUSED)
_UNKNOWN = Standing(Fate.UNKNOWN, "nothing shows that it was repaired")
_NOW_BINARY = Standing(Fate.UNKNOWN, "the file is now binary, so no rule can read it")


class Evidence(ExitStack):
    """`cases` are all that are known, whichever of them will be weighed."""

    def __init__(self, records: LogRecords, cases: dict[int, Case]) -> None:
        super().__init__()
        self._rules: dict[str, Rule] = {}
        self._waivers: list[Waiver] = []
        if records.policy:
            self._rules = {rule.label: rule for rule in records.policy.rules}
            self._waivers = [waiver for waiver in records.policy.waivers if not has_expired(waiver)]
        self._known = cases
        self._reported_marks = {case.mark for case in cases.values()}
        self._trees: dict[str, WorkTreeNow] = {}
        self._marks_by_file: dict[tuple[str, str], set[str]] = {}

    def weigh(self, cases: list[Case]) -> Iterator[tuple[Case, Standing]]:
        """By file, so that each is read once."""
        for number, case in enumerate(sorted(cases, key=lambda case: case.path), 1):
            watchdog.progress(f"looking at finding {number:,} of {len(cases):,}")
            yield case, self._weigh(case)

    def is_on_another_branch(self, case: Case) -> bool:
        """Leaving a branch takes a finding out of the files, and repairs nothing."""
        tree = self._tree(case.root)
        if case.prevented or not tree.knows(case.base):
            return False
        branches = tree.other_branches(case.base)
        if not branches:
            return False
        if not case.mark:
            path = case.subject or case.path
            old_text = tree.then(case.base, path).text
            differs_elsewhere = any(tree.then(branch, path).text != old_text for branch in branches)
            return differs_elsewhere and tree.is_unchanged(case.base, path)
        at_base = tree.then(case.base, case.path).count(case.mark)
        elsewhere = [tree.then(branch, case.path).count(case.mark) for branch in branches]
        if case.removed:
            return min(elsewhere) < at_base
        return max(elsewhere) > at_base

    def _tree(self, root: str) -> WorkTreeNow:
        if root not in self._trees:
            self._trees[root] = WorkTreeNow(Project(root, find_repository(root)), cleanup=self)
        return self._trees[root]

    def _weigh(self, case: Case) -> Standing:
        if case.event == Event.WITNESSED:
            return _EXCUSED
        try:
            standing = self._standing(case, self._tree(case.root))
            if standing.is_open and self._is_waived(case, standing):
                return _EXCUSED
        except OSError as error:
            return Standing(Fate.UNKNOWN, f"the file cannot be read: {error.strerror}")
        except Failure as failure:
            if failure.code != "too-large":
                raise
            return Standing(Fate.UNKNOWN, failure.message)
        return standing

    def _standing(self, case: Case, tree: WorkTreeNow) -> Standing:
        if case.mark and not case.removed and tree.now(case.path).count(case.mark):
            return self._line_is_there(case, tree)
        if case.prevented:
            return _REPAIRED
        if case.path == "-":
            return _UNKNOWN
        if (case.mark or not case.code) and tree.now(case.path).is_binary:
            return _NOW_BINARY
        if not case.code:
            return self._from_row_alone(case, tree)
        if case.code == "hooks-disabled":
            cause = disarms(os.path.join(case.root, case.path))
            return Standing(Fate.STANDS, cause) if cause else _REPAIRED
        if not case.mark:
            return self._of_whole_file(case, tree)
        if case.removed:
            return self._line_was_lost(case, tree)
        return self._line_is_gone(case, tree)

    def _line_is_there(self, case: Case, tree: WorkTreeNow) -> Standing:
        """It may be an older twin of the line that was reported."""
        numbers = tree.now(case.path).line_numbers(case.mark)
        was_there = tree.knows(case.base) and tree.then(case.base, case.path).count(case.mark) >= len(numbers)
        if was_there and _clears(self._rejudged(case, tree), case):
            return _REPAIRED
        nearest = min(numbers, key=lambda number: abs(number - (case.line or 0)))
        return Standing(Fate.STANDS, "the line is still in the file", nearest)

    def _line_is_gone(self, case: Case, tree: WorkTreeNow) -> Standing:
        """An edit of the line that keeps the offending text repairs nothing."""
        if case.key in tree.now(case.path).text or MASK in case.key:
            for finding in self._rejudged(case, tree) or ():
                if finding.key == case.key and self._is_new(case.root, finding):
                    return Standing(Fate.STANDS, "the line was edited, and still breaks the rule", finding.line)
        return self._line_has_moved(case, tree) or _REPAIRED

    def _line_has_moved(self, case: Case, tree: WorkTreeNow) -> Standing | None:
        """To another file in the rule's scope, where it is new since the base and has no case of its own."""
        rule = self._rules.get(case.rule)
        written = tree.written_since(case.base)
        in_scope = scopes.admitted(rule.paths, written) if rule else written
        for path in in_scope:
            if path == case.path or case.mark not in self._marks_in(case.root, path):
                continue
            numbers = tree.now(path).line_numbers(case.mark)
            is_added = len(numbers) > tree.then(case.base, path).count(case.mark)
            if is_added and self._is_new(case.root, replace(case, path=path)):
                return Standing(Fate.STANDS, f"the line has moved here from {case.path}", numbers[-1], path)
        if rule and written and not tree.now(case.path).exists:
            for finding in tree.rejudge(rule, case.base, None).findings():
                if finding.key == case.key and self._is_new(case.root, finding):
                    because = f"{case.path} is gone, but the same text breaks the rule here"
                    return Standing(Fate.STANDS, because, finding.line, finding.path)
        return None

    def _marks_in(self, root: str, path: str) -> set[str]:
        """Of the reported lines, those that a file holds."""
        if (root, path) not in self._marks_by_file:
            try:
                marks = self._tree(root).now(path).marks() & self._reported_marks
            except (OSError, Failure):  # An unrelated file that cannot be read says nothing of this finding.
                marks = set()
            self._marks_by_file[root, path] = marks
        return self._marks_by_file[root, path]

    def _line_was_lost(self, case: Case, tree: WorkTreeNow) -> Standing:
        """Its replacement may be in any file, so the whole change is judged."""
        at_base = 0
        if tree.knows(case.base):
            at_base = tree.then(case.base, case.path).count(case.mark)
        if tree.now(case.path).count(case.mark) >= max(at_base, 1):
            return _REPAIRED
        if at_base and _clears(self._rejudged(case, tree, whole_change=True), case):
            return _REPAIRED
        return Standing(Fate.STANDS, "the line is still missing")

    def _of_whole_file(self, case: Case, tree: WorkTreeNow) -> Standing:
        if not tree.knows(case.base):
            return _UNKNOWN
        if case.code == PROTECTED_PATH:
            if tree.is_unchanged(case.base, case.path):
                return _REPAIRED
            return Standing(Fate.STANDS, "it has not been put back")
        findings = self._rejudged(case, tree)
        if findings is None:
            return _UNKNOWN
        for finding in findings:
            if finding.key == case.key or finding.message == case.message or self._is_new(case.root, finding):
                return Standing(Fate.STANDS, "it still breaks the rule")
        return _REPAIRED

    def _is_new(self, root: str, finding: Case | Finding) -> bool:
        """One that has no case of its own may be a known one, edited or reworded."""
        return identity(root, finding) not in self._known

    def _from_row_alone(self, case: Case, tree: WorkTreeNow) -> Standing:
        """A row holds the value that broke the rule, but not whether that was text of the file."""
        if case.rule not in PROTECTION_LABELS and case.message and case.message in tree.now(case.path).text:
            return Standing(Fate.STANDS, "the text is still in the file")
        rule = self._rules.get(case.rule)
        was_added = rule and rule.screen and rule.plan.relate[0].relation != Covered(net=True)
        is_verbatim = case.message and MASK not in case.message and not case.message.endswith("…")
        if was_added and is_verbatim:
            return _REPAIRED
        return _UNKNOWN

    def _rejudged(self, case: Case, tree: WorkTreeNow, *, whole_change: bool = False) -> list[Finding] | None:
        """What the rule now finds in the file, against the case's base. None if it no longer gives an answer."""
        if not tree.knows(case.base):
            return None
        changed = case.subject or case.path
        rule = self._rules.get(case.rule)
        if rule:
            verdict = tree.rejudge(rule, case.base, None if whole_change else changed)
            is_broken = any(ruling.findings for ruling in verdict.rulings if ruling.subject == changed)
            if is_broken or (case.rule, changed) in verdict.passed:
                return [finding for finding in verdict.findings() if finding.path == case.path]
        if tree.is_unchanged(case.base, changed):
            return []
        return None

    def _is_waived(self, case: Case, standing: Standing) -> bool:
        waivers = [waiver for waiver in self._waivers if waiver.rule in names_in_waivers(case.rule)]
        if not waivers:
            return False
        path = standing.path or case.path
        line = self._line_of(case, standing).removesuffix("\r")
        watchdog.watch(case.rule, case.path)
        waived = any(waiver_fits(waiver, path, line) for waiver in waivers)
        watchdog.rest()
        return waived

    def _line_of(self, case: Case, standing: Standing) -> str:
        """As the file has or had it, since a record's text may be masked or cut."""
        tree = self._tree(case.root)
        if standing.line:
            return tree.now(standing.path or case.path).lines[standing.line - 1]
        if case.removed and tree.knows(case.base):
            old = tree.then(case.base, case.path)
            numbers = old.line_numbers(case.mark)
            if numbers:
                return old.lines[numbers[0] - 1]
        return case.message


def _clears(findings: list[Finding] | None, case: Case) -> bool:
    """Whether the rule gave an answer, and the case's line is not in it."""
    return findings is not None and all(finding.mark != case.mark for finding in findings)
