"""Which of the findings on a turn's whole change are certainly the agent's.

Others write to the same files between its calls. So a finding is the agent's only if one of its calls was blamed for
that rule, and the line is one that its calls added or removed.
"""

import functools
import os
from collections import Counter

from msgspec.structs import replace

from covenant.agent.observations import ResultObservation, blob_change
from covenant.agent.snapshots import Store
from covenant.agent.turn import Blame, TurnStep, line_key, net_lines, without_layout
from covenant.core.errors import Failure
from covenant.core.files import short_name
from covenant.core.marks import line_mark
from covenant.core.observation import Change, side_of
from covenant.core.verdict import Finding, Ruling, Verdict
from covenant.git.trees import DiffEntry


class OwnLines:
    def __init__(
        self, store: Store, steps: list[TurnStep], seen: ResultObservation, judged_after_calls: set[str]
    ) -> None:
        self._store, self._judged_after_calls = store, judged_after_calls
        self._project = store.project
        self._steps = [step for step in steps if step.root == store.project.root]
        self._changes = {change.path: change for change in seen.changes}
        self._blamed: dict[tuple[str, str], list[Blame]] = {}
        for blame in (blame for step in self._steps for blame in step.blamed):
            self._blamed.setdefault((blame.rule, blame.path), []).append(blame)
        self._blamed_rules = {rule for rule, _ in self._blamed}
        self._blamed_lines = {(each.rule, each.path, each.mark) for blames in self._blamed.values() for each in blames}
        self._travelled = {(each.rule, each.path, each.mark) for step in self._steps for each in step.travelled}
        self._displaced = {
            (rule, mark)
            for rule, path, mark in self._blamed_lines | self._travelled
            if mark and not os.path.lexists(f"{self._project.root}/{path}")
        }
        self._has_unjudged_call = any(step.is_unjudged for step in self._steps)
        self._entries: dict[str, list[DiffEntry]] = {}
        for step in self._steps:
            unsure = set(step.unsure)
            for entry in [each for each in step.changes if each.path not in unsure] + step.aside:
                self._entries.setdefault(self._project.from_git(entry.path), []).append(entry)
        # Findings come file by file, so only the latest file's lines are kept.
        self._by_calls = functools.lru_cache(2)(self._net_of_calls)
        self._in_turn = functools.lru_cache(2)(self._lines_of_turn)
        self._in_head = functools.lru_cache(2)(self._marks_in_head)

    def sort(self, verdict: Verdict) -> tuple[tuple[Ruling, ...], list[Finding]]:
        """The rulings on the agent's own work, and the other findings that the human may not know of."""
        own, doubtful = [], []
        for ruling in verdict.rulings:
            certain = []
            for finding in ruling.findings:
                if self._is_certain(finding, ruling.subject):
                    certain.append(finding)
                elif not (finding.opened_by or self._is_committed(finding)):
                    doubtful.append(finding)
            if certain or not ruling.findings:
                own.append(replace(ruling, findings=tuple(certain)))
        return tuple(own), doubtful

    def _is_certain(self, finding: Finding, subject: str) -> bool:
        identity = finding.rule, finding.path, finding.mark
        if identity in self._travelled:
            return True
        if (finding.rule, finding.mark) in self._displaced:
            return True  # Its file has been renamed.
        needs_blame = finding.rule in self._judged_after_calls and not self._has_unjudged_call
        key = self._in_turn(subject)[1].get(finding.mark) if finding.path == subject else None
        if key is None:  # It is about the file, and not about one of the lines that changed.
            was_blamed = (finding.rule, finding.path) in self._blamed
            return (was_blamed or not needs_blame) and self._has_own_change(subject)
        sign = -1 if finding.removed else 1
        is_by_calls = sign * self._by_calls(subject)[key] > 0
        if is_by_calls and sign * self._put_back[key] < 0:
            return True  # It was forgiven as a move, which it no longer is.
        if needs_blame and finding.rule not in self._blamed_rules:
            return False
        if is_by_calls:
            return identity in self._blamed_lines or sign * self._by_all_calls[key] > 0
        return self._was_laid_out_anew(finding, sign)

    def _is_committed(self, finding: Finding) -> bool:
        return bool(finding.mark) and (finding.mark in self._in_head(finding.path)) != finding.removed

    def _was_laid_out_anew(self, finding: Finding, sign: int) -> bool:
        """A formatter that runs between calls can split a line that was blamed."""
        text = without_layout(finding.text)
        for blame in self._blamed.get((finding.rule, finding.path), ()):
            key = short_name(blame.text)
            is_gone = sign * self._by_calls(finding.path)[key] > 0 and not self._in_turn(finding.path)[0][key]
            if is_gone and text in blame.text:
                return True
        return False

    def _has_own_change(self, path: str) -> bool:
        """An edit can be refused at the host's prompt, and somebody else can change the file instead."""
        own = {key: count for key, count in self._by_calls(path).items() if count}
        if not own:
            return path in self._entries or any(self._project.prefix + path in step.edits for step in self._steps)
        now = self._in_turn(path)[0]
        return not now or any(now[key] * count > 0 for key, count in own.items())

    def _net_of_calls(self, path: str) -> Counter[str]:
        net: Counter[str] = Counter()
        for entry in self._entries.get(path, ()):
            net.update(_readable_net(blob_change(self._store, entry)))
        for step in self._steps:
            edit = step.edits.get(self._project.prefix + path)
            net.update(edit.lines if edit else {})
        return net

    @functools.cached_property
    def _by_all_calls(self) -> Counter[str]:
        """A line that a call only moved from another file counts 0 here."""
        net: Counter[str] = Counter()
        for path in self._entries.keys() | self._changes.keys():
            net.update(self._net_of_calls(path))
        return net

    @functools.cached_property
    def _put_back(self) -> Counter[str]:
        """The net lines of calls that git has undone for another call, as `git checkout FILE` does."""
        net: Counter[str] = Counter()
        steps = [step for step in self._steps if not step.moved_head]  # A pull may bring a teammate's equal line.
        for path in {self._project.from_git(path) for step in steps for path in step.by_git}:
            by_calls = self._net_of_calls(path)
            standing = self._in_turn(path)[0] if by_calls and path in self._changes else Counter()
            net.update({key: count for key, count in by_calls.items() if not standing[key]})
        return net

    def _lines_of_turn(self, path: str) -> tuple[Counter[str], dict[str, str]]:
        """The net lines of the file's whole change, and for the mark of each changed line its key."""
        change = self._changes[path]
        net = _readable_net(change)
        runs = change.runs() if net else None
        lines = (line for side in runs or () for _, text in side for line in text.split("\n"))
        keys = {line_mark(line): line_key(line) for line in lines}
        change.release()
        return net, keys

    def _marks_in_head(self, path: str) -> set[str]:
        if self._project.repository is None or "\n" in path:
            return set()
        text = side_of(self._project.git.start("cat-file", "blob", f"HEAD:{self._project.prefix}{path}").finish())
        return set(map(line_mark, text.split("\n"))) if isinstance(text, str) else set()


def _readable_net(change: Change) -> Counter[str]:
    try:
        return net_lines(change)
    except Failure:
        return Counter()
