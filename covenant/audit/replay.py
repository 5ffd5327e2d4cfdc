"""`pdks replay`: past commits under today's policy. Nothing is recorded."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from covenant.audit.history import HistoryJudge
from covenant.audit.wording import listed_rules, location, page
from covenant.check.narrowing import only_rules
from covenant.core.text import count, shorten
from covenant.core.verdict import Event, Finding, Verdict, plain_name
from covenant.git.blobs import Blobs
from covenant.git.commits import PastCommit, is_cut_off, list_commits
from covenant.git.project import Project
from covenant.judge.masking import Mask
from covenant.report.text import distinct

_MESSAGE_CHARACTERS = 120
_WORDS = {Event.BLOCKED: "would block", Event.ADVISED: "would advise on", Event.WITNESSED: "would waive"}


class FirstFinding(Struct, frozen=True):
    path: str
    line: int | None
    message: str


class FlaggedCommit(Struct, frozen=True):
    commit: str
    subject: str
    findings: int
    first: FirstFinding


class RuleReplay(Struct):
    """What one rule made of the commits."""

    rule: str
    judged: int = 0
    skipped: int = 0
    blocked: list[FlaggedCommit] = []
    advised: list[FlaggedCommit] = []
    witnessed: list[FlaggedCommit] = []

    def flagged(self) -> dict[Event, list[FlaggedCommit]]:
        return {Event.BLOCKED: self.blocked, Event.ADVISED: self.advised, Event.WITNESSED: self.witnessed}


class Replay(Struct, frozen=True, kw_only=True):
    commits: int
    blocked: int
    advised: int
    rules: list[RuleReplay]
    agent_only: list[str]
    cut_off: list[str]


def replay(project: Project, span: str | None, limit: int | None, layer: str | None, only: Sequence[str]) -> Replay:
    policy = project.policy(layer)
    if only:
        [policy] = only_rules([policy], only)
    listed = list_commits(project.git, span, limit)
    cut_off = [commit.id for commit in listed if is_cut_off(project.git, commit)]
    commits = [commit for commit in listed if commit.id not in cut_off]
    rules = {rule.label: RuleReplay(rule.label) for rule in policy.rules if rule.judges_commits}
    mask = Mask()
    blocked = advised = 0
    with Blobs(project.git) as blobs:
        for commit, verdict in HistoryJudge(project, policy, blobs).verdicts(commits):
            if verdict.refusals():
                blocked += 1
            elif verdict.findings(Event.ADVISED):
                advised += 1
            _count_commit(rules, commit, verdict, mask)
    return Replay(
        commits=len(commits),
        blocked=blocked,
        advised=advised,
        rules=list(rules.values()),
        agent_only=[rule.label for rule in policy.rules if not rule.judges_commits],
        cut_off=cut_off,
    )


def _count_commit(rules: dict[str, RuleReplay], commit: PastCommit, verdict: Verdict, mask: Mask) -> None:
    groups: dict[tuple[str, Event], list[Finding]] = {}
    for finding in distinct(verdict.findings()):
        groups.setdefault((finding.rule, finding.event), []).append(finding)
    for (label, event), findings in groups.items():
        (subject,) = mask.hide([commit.subject])
        first = FirstFinding(findings[0].path, findings[0].line, findings[0].message)
        rule = rules.setdefault(label, RuleReplay(label))
        rule.flagged()[event].append(FlaggedCommit(commit.id, subject, len(findings), first))
    for label in {label for label, _ in (*verdict.passed, *groups)}:
        rules[label].judged += 1
    for label in {ruling.label for ruling in verdict.rulings if not ruling.findings}:
        rules[label].skipped += 1


def as_text(answer: Replay) -> str:
    lines: list[str] = []
    for rule in answer.rules:
        lines += _flagged_lines(rule)
    quiet = [rule for rule in answer.rules if not any(rule.flagged().values())]
    skipping = [f"{rule.rule} ({count(rule.skipped, 'commit')})" for rule in answer.rules if rule.skipped]
    notes = {
        "Found nothing": listed_rules(rule.rule for rule in quiet if rule.judged),
        "Applied to no commit": listed_rules(rule.rule for rule in quiet if not rule.judged and not rule.skipped),
        "Skipped, since the commits do not show what the rule needs": skipping,
        "Only for agents": listed_rules(answer.agent_only),
        "Not judged, as this shallow clone lacks the parent (`git fetch --unshallow`)": answer.cut_off,
    }
    lines += [f"{title}: {', '.join(names)}" for title, names in notes.items() if names]
    summary = f"{answer.blocked:,} would be blocked, and {answer.advised:,} more would get advice"
    return page([*lines, f"Replayed {count(answer.commits, 'commit')}: {summary}."])


def _flagged_lines(rule: RuleReplay) -> Iterator[str]:
    for event, commits in rule.flagged().items():
        if not commits:
            continue
        yield f"{plain_name(rule.rule)} {_WORDS[event]} {count(len(commits), 'commit')}:"
        for flagged in commits:
            first = flagged.first
            example = shorten(first.message, _MESSAGE_CHARACTERS)
            if first.path != "-":
                example = f"{location(first.path, first.line)}: {example}"
            if flagged.findings > 1:
                example += f" (and {flagged.findings - 1:,} more)"
            yield f"  {flagged.commit[:12]} {flagged.subject}"
            yield f"      {example}"
        yield ""
