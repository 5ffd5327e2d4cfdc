"""`pdks replay`: past commits under today's policy. Nothing is recorded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from covenant.audit.commits import Commit, is_cut_off, list_commits, read_changes
from covenant.audit.wording import Data, page, place
from covenant.check.policies import leave_out_adoption
from covenant.core import scopes, watchdog
from covenant.core.errors import Failure
from covenant.core.observation import Change, Side, side_of
from covenant.core.text import count, shorten
from covenant.core.verdict import ADVISED, BLOCKED, SKIPPED, WITNESSED, Finding, Stage, Verdict
from covenant.git.blobs import Blobs, fetch_missing
from covenant.git.committed import CommittedPolicy
from covenant.git.domains import Comparison, of_merge
from covenant.git.observations import DiskObservation, GitObservation
from covenant.git.project import Project
from covenant.git.trees import blobs_of
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.masking import Mask
from covenant.policy.discovery import CONFIG_NAMES
from covenant.policy.model import Policy
from covenant.report.text import distinct

_BATCH = 2000  # Commits whose changes are in memory together.
_WORDS: dict[str, str] = {BLOCKED: "would block", ADVISED: "would advise on", WITNESSED: "would waive"}


class _Past(GitObservation):
    """One commit of many, which all read through the same processes."""

    def expect(self, changes: Sequence[Change]) -> None:
        """They were announced with the whole batch."""

    def read(self, path: str) -> Side:
        name = f"{self._comparison.post.commit}:{self.project.prefix}{path}"
        return super().read(path) if "\n" in name else side_of(self._blobs.find(name))

    def _tip(self, branch: str) -> str:
        """The branch as the commit knew it: the newest commit of its first-parent line that the parent holds."""
        tip, base, git = super()._tip(branch), self._comparison.base, self.project.git
        if tip != base or not git.commit(base):
            return tip
        today = DiskObservation._tip(self, branch)
        later = git.ask("rev-list", "--first-parent", "--parents", today, f"^{base}", "--")
        if not later:
            return today
        parents = later.rpartition("\n")[2].split()[1:]
        return parents[0] if parents else git.empty_tree()


class _Replay:
    def __init__(self, project: Project, policy: Policy, blobs: Blobs) -> None:
        self._project, self._policy, self._blobs = project, policy, blobs
        self._rulebook = project.rulebook([policy], Stage.GIT)
        self._configs = {project.prefix + name for name in CONFIG_NAMES}

    def verdicts(self, commits: list[Commit]) -> Iterator[tuple[Commit, Verdict]]:
        for start in range(0, len(commits), _BATCH):
            watchdog.stage(f"reading commit {start + 1:,} of {len(commits):,}")
            batch = commits[start : start + _BATCH]
            read_changes(self._project.git, batch)
            self._announce([of_merge(commit.comparisons) for commit in batch])
            for number, commit in enumerate(batch, start + 1):
                watchdog.stage(f"replaying commit {number:,} of {len(commits):,}")
                yield commit, self._judge_commit(commit)
                commit.comparisons.clear()

    def _announce(self, comparisons: list[Comparison]) -> None:
        """Let git read ahead the blobs that content rules will ask for."""
        entries = [(self._project.from_git(entry.path), entry) for each in comparisons for entry in each.entries]
        paths, read = [path for path in dict(entries) if path[0] != "/"], set()
        rules = (each.rule for each in self._rulebook.rules if each.rule.reads_text)
        for rule in {str(rule.paths): rule for rule in rules}.values():
            watchdog.watch(rule.label)
            read.update(scopes.admitted(rule.paths, paths))
        watchdog.rest()
        old, new = blobs_of([entry for path, entry in entries if path in read])
        ends = [end for each in comparisons for end in (each.base, each.post.commit) if end]
        fetch_missing(self._project.git, ends, {*old, *new})
        self._blobs.expect(old, new)

    def _judge_commit(self, commit: Commit) -> Verdict:
        """A merge answers only for what it adds to every parent."""
        try:
            return self._judge(commit.comparisons[0])
        except Failure as failure:
            if failure.code != "too-large":
                raise
            return Verdict.failed(failure)

    def _judge(self, comparison: Comparison) -> Verdict:
        observation = _Past(self._project, comparison, self._blobs)
        adds_config = any(entry.status == "A" and entry.path in self._configs for entry in comparison.entries)
        if adds_config and not CommittedPolicy(self._project, self._blobs, comparison.base).exists():
            leave_out_adoption(observation, self._project, self._policy)
        return decide(judge(self._rulebook, observation))


def replay(project: Project, span: str | None, limit: int | None, layer: str | None) -> Data:
    policy, listed = project.policy(layer), list_commits(project.git, span, limit)
    cut_off = [commit.id for commit in listed if is_cut_off(project.git, commit)]
    rules = {rule.label: _tally(rule.label) for rule in policy.rules if Stage.GIT in rule.levels}
    totals: Counter[str] = Counter()
    mask = Mask(policy.masks)
    with Blobs(project.git) as blobs:
        for commit, verdict in _Replay(project, policy, blobs).verdicts([c for c in listed if c.id not in cut_off]):
            totals[BLOCKED if verdict.exit_code else ADVISED if verdict.findings(ADVISED) else ""] += 1
            if verdict.findings():
                commit.subject = mask.hide([commit.subject])[0]
            _enter(rules, commit, verdict)
    return {
        "commits": totals.total(),
        BLOCKED: totals[BLOCKED],
        ADVISED: totals[ADVISED],
        "rules": list(rules.values()),
        "agent_only": [rule.label for rule in policy.rules if Stage.GIT not in rule.levels],
        "cut_off": cut_off,
    }


def _tally(rule: str) -> Data:
    return {"rule": rule, "judged": 0, SKIPPED: 0, **{event: [] for event in _WORDS}}


def _enter(rules: dict[str, Data], commit: Commit, verdict: Verdict) -> None:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in distinct(verdict.findings()):
        groups.setdefault((finding.rule, finding.event), []).append(finding)
    for (rule, event), (first, *others) in groups.items():
        example = {"path": first.path, "line": first.line, "message": first.message}
        entry = {"commit": commit.id, "subject": commit.subject, "findings": 1 + len(others), "first": example}
        rules.setdefault(rule, _tally(rule))[event].append(entry)
    for rule in {label for label, _ in (*verdict.passed, *groups)}:
        rules[rule]["judged"] += 1
    for rule in {ruling.label for ruling in verdict.rulings if not ruling.findings}:
        rules[rule][SKIPPED] += 1


def as_text(answer: Data) -> str:
    lines = [line for rule in answer["rules"] for event in _WORDS if rule[event] for line in _commits(rule, event)]
    quiet = [rule for rule in answer["rules"] if not any(rule[event] for event in _WORDS)]
    notes = {
        "Found nothing": [rule["rule"] for rule in quiet if rule["judged"]],
        "Applied to no commit": [rule["rule"] for rule in quiet if not (rule["judged"] or rule[SKIPPED])],
        "Skipped, for want of evidence": [
            f"{rule['rule']} ({count(rule[SKIPPED], 'commit')})" for rule in answer["rules"] if rule[SKIPPED]
        ],
        "Only for agents": answer["agent_only"],
        "Not judged, as this shallow clone lacks the parent (`git fetch --unshallow`)": answer["cut_off"],
    }
    lines += [f"{title}: {', '.join(names)}" for title, names in notes.items() if names]
    summary = f"{answer[BLOCKED]:,} would be blocked, and {answer[ADVISED]:,} more would get advice"
    return page([*lines, f"Replayed {count(answer['commits'], 'commit')}: {summary}."])


def _commits(rule: Data, event: str) -> Iterator[str]:
    yield f"{rule['rule']} {_WORDS[event]} {count(len(rule[event]), 'commit')}:"
    for entry in rule[event]:
        more = f" (and {entry['findings'] - 1:,} more)" if entry["findings"] > 1 else ""
        yield f"  {entry['commit'][:12]} {entry['subject']}"
        yield f"      {place(entry['first'])}: {shorten(entry['first']['message'], 120)}{more}"
    yield ""
