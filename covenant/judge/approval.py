"""What a judgment costs. Levels, a rule's own witness, waivers and approvals are applied here, and nowhere else."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from covenant.core import watchdog
from covenant.core.verdict import (
    INLINE_WAIVER,
    SEVERITY,
    Event,
    Finding,
    Level,
    Passes,
    PassGroup,
    Ruling,
    Verdict,
    gravest,
)
from covenant.judge.findings import Charge, charges, error_finding, trespass_finding
from covenant.judge.inline_waivers import WaiverComments
from covenant.judge.judge import Breach, Judgment, from_root
from covenant.judge.masking import Mask
from covenant.judge.waivers import has_expired

# A finding at the level ask refuses, until `settle_asks` is told who is asking.
_EVENTS = {Level.ADVISE: Event.ADVISED, Level.ASK: Event.BLOCKED, Level.BLOCK: Event.BLOCKED}


def decide(judgment: Judgment) -> Verdict:
    rulings, passes = [], list(judgment.passes)
    for trespass in judgment.trespasses:
        finding = _at_level(trespass_finding(trespass, judgment), trespass.level)
        rulings.append(Ruling(trespass.label, trespass.entry, (finding,)))
    rulings += judgment.skips

    mask = Mask()
    lacks_evidence = False
    for breach in judgment.breaches:
        label = breach.rule.rule.label
        subject = from_root(judgment.root, breach.rule.folder, breach.subject)
        watchdog.watch(label, subject)
        findings = _findings(breach, judgment, mask)
        if findings or breach.outcome.skip:
            rulings.append(Ruling(label, subject, tuple(findings), breach.outcome.skip))
        else:
            passes.append(((label,), subject))
        lacks_evidence |= bool(findings) and breach.rule.rule.reads_history
    watchdog.rest()

    labels = {each.rule.label for each in judgment.rulebook.rules}
    has_waiver_comments = any(each.code == INLINE_WAIVER for ruling in rulings for each in ruling.findings)
    if has_waiver_comments or len(labels) < len(judgment.rulebook.rules):
        rulings, passes = _one_row_each(rulings, passes, labels)
    return Verdict(tuple(rulings), Passes.of(passes), lacks_evidence)


def approve(verdict: Verdict, by: str) -> Verdict:
    """A human lets every refusal through."""
    return approve_each(verdict, dict.fromkeys(verdict.refusals(), by))


def approve_each(verdict: Verdict, approvers: Mapping[Finding, str | None]) -> Verdict:
    """Those refusals are let through that have an approver."""

    def approved(finding: Finding) -> Finding:
        by = approvers.get(finding)
        return _opened(finding, by) if by else finding

    return verdict.with_findings(approved)


def settle_asks(verdict: Verdict, event: Event, covers: Callable[[Finding], bool] = lambda finding: True) -> Verdict:
    """What is refused at the level ask is ASKED where a host can prompt, and ADVISED for a human.

    An inline waiver is such a refusal only for an agent. A human's simply counts.
    """

    def settled(finding: Finding) -> Finding:
        if not (finding.refuses and finding.level == Level.ASK and covers(finding)):
            return finding
        if finding.code == INLINE_WAIVER and event == Event.ADVISED:
            return _opened(finding, f"the comment at {finding.location}")
        return replace(finding, event=event)

    return verdict.with_findings(settled)


def _opened(finding: Finding, by: str) -> Finding:
    return replace(finding, event=Event.WITNESSED, opened_by=by)


def _at_level(finding: Finding, level: Level) -> Finding:
    return replace(finding, level=level, event=_EVENTS[level])


def _findings(breach: Breach, judgment: Judgment, mask: Mask) -> list[Finding]:
    """A rule that cannot be judged blocks at any level, and only a human can open that."""
    if breach.outcome.error:
        return [error_finding(breach.outcome.error, breach, judgment, mask)]
    findings = []
    comments = WaiverComments(breach.change)
    for charge in charges(breach, judgment, mask):
        finding = _under_terms(charge, breach, judgment)
        if finding.event != Event.WITNESSED and finding.line and not finding.removed and charge.path == breach.subject:
            finding = _under_comment(finding, comments, charge.line, breach)
        if breach.outcome.vouched and finding.refuses:
            finding = _opened(finding, "the rule's own witness")
        if finding.note:
            finding = replace(finding, note=mask.hide([finding.note])[0])
        findings += [finding] * charge.times
    return findings


def _under_terms(charge: Charge, breach: Breach, judgment: Judgment) -> Finding:
    """The finding stands at the gravest level among the policies that have the rule and do not waive it."""
    folder = breach.rule.folder
    standing, granted, note = [], None, ""
    for terms in breach.rule.terms:
        fitting = terms.waivers.fitting(charge.path, charge.line, judgment.rulebook.folding)
        live = [waiver for waiver in fitting if not has_expired(waiver)]
        if live:
            granted = live[0]
            continue
        standing.append(terms.level)
        if fitting:
            note = f"the waiver at {folder}{fitting[0].defined_at} expired on {fitting[0].expires}"
    if granted and not standing:
        waived = replace(charge.finding, level=breach.rule.level, note=granted.reason)
        return _opened(waived, f"the waiver at {folder}{granted.defined_at}")
    if granted:
        note = f"the waiver at {folder}{granted.defined_at} is new, and counts once a human has approved it"
    return _at_level(replace(charge.finding, note=note), gravest(standing))


def _under_comment(finding: Finding, comments: WaiverComments, line: str, breach: Breach) -> Finding:
    """Who wrote a comment cannot be told, so whatever it waives in an agent's change is put to a human."""
    allowed = [terms.allows_comments for terms in breach.rule.terms]
    comment = comments.for_line(finding.line or 0, line, finding.rule) if any(allowed) else None
    if comment is None:
        return replace(finding, waivable=all(allowed))
    if not comment.reason:
        return replace(finding, note="the comment gives no reason after `--`, so it waives nothing")
    if not all(allowed):
        return replace(finding, note="`inlineWaivers` is new, and counts once a human has approved it")
    return _at_level(replace(finding, code=INLINE_WAIVER, note=comment.reason), Level.ASK)


def _one_row_each(
    rulings: list[Ruling], passes: list[PassGroup], labels: set[str]
) -> tuple[list[Ruling], list[PassGroup]]:
    """Where several policies have a rule of one id, a subject still gets one row, and each finding shows once."""
    merged: dict[tuple[str, str], Ruling] = {}
    for ruling in rulings:
        if ruling.label in labels:
            row = ruling.label, ruling.subject
            merged[row] = _merged(merged[row], ruling) if row in merged else ruling
    passed: dict[str, dict[str, None]] = {}
    for group, subject in passes:
        passed.setdefault(subject, {}).update((label, None) for label in group if (label, subject) not in merged)
    others = [ruling for ruling in rulings if ruling.label not in labels]
    return [*others, *merged.values()], [(tuple(group), subject) for subject, group in passed.items()]


def _merged(one: Ruling, other: Ruling) -> Ruling:
    mildest_first = sorted(one.findings + other.findings, key=lambda finding: SEVERITY[finding.event])
    distinct = {(each.path, each.line, each.message): each for each in mildest_first}
    return replace(one, findings=tuple(sorted(distinct.values(), key=lambda finding: finding.line or 0)))
